slurmctld_dropindir = $(systemdunitdir)/slurmctld.service.d
slurmd_dropindir = $(systemdunitdir)/slurmd.service.d
slurmctld_dropin_DATA = etc/zz-gpu-chunk.conf
slurmd_dropin_DATA = etc/zz-gpu-chunk.conf

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = etc/completion/gpu-chunk
dist_doc_DATA = etc/gpu-chunk.rules.yml etc/gpu-health-check.example etc/gres.conf.example
man_MANS = man/gpu-chunk.1 man/gpu-chunk.conf.5

FILLED_IN = etc/zz-gpu-chunk.conf $(man_MANS)
CLEANFILES += $(FILLED_IN)
EXTRA_DIST += etc/zz-gpu-chunk.conf.in man/gpu-chunk.1.in man/gpu-chunk.conf.5.in

FILL_IN = $(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) -e 's|@VERSION[@]|$(VERSION)|g' \
	-e 's|@plugindir[@]|$(plugindir)|g' -e 's|@SLURM_PLUGINDIR[@]|$(SLURM_PLUGINDIR)|g' \
	$(srcdir)/$@.in >$@

etc/zz-gpu-chunk.conf: etc/zz-gpu-chunk.conf.in Makefile
	$(FILL_IN)
man/gpu-chunk.1: man/gpu-chunk.1.in Makefile
	$(FILL_IN)
man/gpu-chunk.conf.5: man/gpu-chunk.conf.5.in Makefile
	$(FILL_IN)

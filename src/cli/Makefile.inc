bin_PROGRAMS += gpu-chunk
gpu_chunk_LDADD = libslurmside.a $(DETECT_LIBS) $(JSON_LIBS) $(STOCK_LIBS) -lslurmfull
gpu_chunk_LDFLAGS = -Wl,--dynamic-list=$(srcdir)/src/cli/exports.list
EXTRA_DIST += src/cli/exports.list
gpu_chunk_DEPENDENCIES = libslurmside.a libdetect.a libcommon.a
gpu_chunk_SOURCES = \
	src/cli/check.c src/cli/check.h \
	src/cli/cli.c src/cli/cli.h \
	src/cli/client.c src/cli/client.h \
	src/cli/cpumap.c src/cli/cpumap.h \
	src/cli/drain.c src/cli/drain.h \
	src/cli/drained.h \
	src/cli/draw.c src/cli/draw.h \
	src/cli/dryrun.c src/cli/dryrun.h \
	src/cli/emit.c src/cli/emit.h \
	src/cli/findings.c src/cli/findings.h \
	src/cli/inspect.c src/cli/inspect.h \
	src/cli/install.c src/cli/install.h \
	src/cli/job.c src/cli/job.h \
	src/cli/locate.c src/cli/locate.h \
	src/cli/main.c \
	src/cli/nodereport.c src/cli/nodereport.h \
	src/cli/nodes.c src/cli/nodes.h \
	src/cli/numbering.c src/cli/numbering.h \
	src/cli/repair.c src/cli/repair.h \
	src/cli/status.c src/cli/status.h \
	src/cli/undetected.c src/cli/undetected.h \
	src/keys/filter.c \
	src/slurm/compat_client.h

gpu_chunk_SOURCES += \
	src/cli/detect.c src/cli/detect.h \
	src/cli/typegroup.c src/cli/typegroup.h \
	src/cli/source.c src/cli/source.h \
	src/cli/suggest.c src/cli/suggest.h

gpu_chunk_SOURCES += \
	src/cli/asked.c src/cli/asked.h \
	src/cli/eligible.c src/cli/eligible.h \
	src/cli/kinds.c src/cli/kinds.h \
	src/cli/live.c src/cli/live.h \
	src/cli/outlook.c src/cli/outlook.h \
	src/cli/probe.c src/cli/probe.h \
	src/cli/slurmds.c src/cli/slurmds.h \
	src/cli/waiting.c src/cli/waiting.h

gpu_chunk_SOURCES += \
	src/cli/describe.c src/cli/describe.h \
	src/cli/forecast.c src/cli/forecast.h \
	src/cli/metrics.c src/cli/metrics.h \
	src/cli/pending.c src/cli/pending.h \
	src/cli/reservations.c src/cli/reservations.h \
	src/cli/snapshot.c src/cli/snapshot.h \
	src/cli/stranded.c src/cli/stranded.h \
	src/cli/tally.c src/cli/tally.h \
	src/cli/usable.c src/cli/usable.h

gpu_chunk_SOURCES += \
	src/cli/preview/command.c src/cli/preview/command.h \
	src/cli/preview/dbd.c src/cli/preview/dbd.h \
	src/cli/preview/impact.c src/cli/preview/impact.h \
	src/cli/preview/jobs.c src/cli/preview/jobs.h \
	src/cli/preview/nodes.c src/cli/preview/nodes.h \
	src/cli/preview/report.c src/cli/preview/report.h \
	src/cli/preview/sacct.c src/cli/preview/sacct.h

plugin_PROGRAMS += plugins/in-use
plugins_in_use_SOURCES = src/cli/in_use.c src/cli/client.c src/cli/probe.c src/cli/probe.h
plugins_in_use_LDADD = libcommon.a $(STOCK_LIBS) -lslurmfull
plugins_in_use_DEPENDENCIES = libcommon.a

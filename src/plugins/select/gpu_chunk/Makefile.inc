plugin_PROGRAMS += plugins/select_cons_tres.so
plugins_select_cons_tres_so_SOURCES = \
	%D%/attempt.c %D%/attempt.h \
	%D%/call.c %D%/call.h \
	%D%/commit.c %D%/commit.h \
	%D%/cores.c %D%/cores.h \
	%D%/fit.c %D%/fit.h \
	%D%/nodegpus.c %D%/nodegpus.h \
	%D%/later.c %D%/later.h \
	%D%/layouts/lifecycle.c %D%/layouts/lifecycle.h \
	%D%/notice.c %D%/notice.h \
	%D%/offer.c %D%/offer.h \
	%D%/plans.c %D%/plans.h \
	%D%/plugin.c \
	%D%/layouts/predict.c %D%/layouts/predict.h \
	%D%/preempt.c %D%/preempt.h \
	%D%/prices.c %D%/prices.h \
	%D%/layouts/publish.c %D%/layouts/publish.h \
	%D%/queue.c %D%/queue.h \
	%D%/request.c %D%/request.h \
	%D%/reserved.c %D%/reserved.h \
	%D%/layouts/table.c %D%/layouts/table.h \
	%D%/layouts/saver.c %D%/layouts/saver.h \
	%D%/search.c %D%/search.h \
	%D%/quirks/shares.c %D%/quirks/shares.h \
	%D%/stages.c %D%/stages.h \
	%D%/tenants.c %D%/tenants.h \
	%D%/topology.c %D%/topology.h \
	src/slurm/compat_ctld.h
plugins_select_cons_tres_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/%D%/exports.map
plugins_select_cons_tres_so_LDADD = libslurmside.a libcommon.a \
	$(STOCK_LIBS) -l:select_cons_tres.so $(LAZY_LIBS)
EXTRA_DIST += %D%/exports.map

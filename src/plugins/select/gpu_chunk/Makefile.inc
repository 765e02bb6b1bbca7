plugin_PROGRAMS += plugins/select_cons_tres.so
plugins_select_cons_tres_so_SOURCES = \
	%D%/call.h \
	%D%/layouts/drain.c %D%/layouts/drain.h \
	%D%/layouts/lifecycle.c %D%/layouts/lifecycle.h \
	%D%/layouts/predict.c %D%/layouts/predict.h \
	%D%/layouts/publish.c %D%/layouts/publish.h \
	%D%/layouts/saver.c %D%/layouts/saver.h \
	%D%/layouts/table.c %D%/layouts/table.h \
	%D%/locks.h \
	%D%/place/attempt.c %D%/place/attempt.h \
	%D%/place/commit.c %D%/place/commit.h \
	%D%/place/confirm.c %D%/place/confirm.h \
	%D%/place/drained.c %D%/place/drained.h \
	%D%/place/notice.c %D%/place/notice.h \
	%D%/place/plans.c %D%/place/plans.h \
	%D%/place/pool.c %D%/place/pool.h \
	%D%/place/preempt.c %D%/place/preempt.h \
	%D%/place/shortlist.c %D%/place/shortlist.h \
	%D%/place/stages.c %D%/place/stages.h \
	%D%/place/test.c %D%/place/test.h \
	%D%/place/verdicts.c %D%/place/verdicts.h \
	%D%/plugin.c \
	%D%/quirks/binding.c %D%/quirks/binding.h \
	%D%/quirks/features.c %D%/quirks/features.h \
	%D%/quirks/horizon.c %D%/quirks/horizon.h \
	%D%/quirks/idle.c %D%/quirks/idle.h \
	%D%/quirks/mask.c %D%/quirks/mask.h \
	%D%/quirks/shares.c %D%/quirks/shares.h \
	%D%/quirks/wording.c %D%/quirks/wording.h \
	%D%/state/candidates.c %D%/state/candidates.h \
	%D%/state/cluster.c %D%/state/cluster.h \
	%D%/state/cores.c %D%/state/cores.h \
	%D%/state/holdings.c %D%/state/holdings.h \
	%D%/state/reserved.c %D%/state/reserved.h \
	%D%/state/switches.c %D%/state/switches.h
plugins_select_cons_tres_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/%D%/exports.map
plugins_select_cons_tres_so_LDADD = libslurmside.a libcommon.a \
	$(STOCK_LIBS) -l:select_cons_tres.so $(LAZY_LIBS)
EXTRA_DIST += %D%/exports.map

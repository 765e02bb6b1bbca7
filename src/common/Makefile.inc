noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	%D%/chunk/blank.c %D%/chunk/blank.h \
	%D%/chunk/drains.c %D%/chunk/drains.h \
	%D%/chunk/layout.c %D%/chunk/layout.h \
	%D%/chunk/settings.c %D%/chunk/settings.h \
	%D%/chunk/store.c %D%/chunk/store.h \
	%D%/chunk/tree.c %D%/chunk/tree.h \
	%D%/error.c %D%/error.h \
	%D%/hash.h \
	%D%/place/advice.c %D%/place/advice.h \
	%D%/place/choice.c %D%/place/choice.h \
	%D%/place/index.c %D%/place/index.h \
	%D%/place/later.c %D%/place/later.h \
	%D%/place/network.c %D%/place/network.h \
	%D%/place/node.c %D%/place/node.h \
	%D%/place/offer.c %D%/place/offer.h \
	%D%/place/rank.c %D%/place/rank.h \
	%D%/place/request.c %D%/place/request.h \
	%D%/place/search.c %D%/place/search.h \
	%D%/place/split.c %D%/place/split.h \
	%D%/place/victims.c %D%/place/victims.h \
	%D%/plugindir.c %D%/plugindir.h \
	%D%/replay/cluster.c %D%/replay/cluster.h \
	%D%/replay/demand.c %D%/replay/demand.h \
	%D%/replay/history.h \
	%D%/replay/plain.c %D%/replay/plain.h \
	%D%/replay/replay.c %D%/replay/replay.h \
	%D%/replay/select.c %D%/replay/select.h \
	%D%/set.h \
	%D%/wordlist.c %D%/wordlist.h

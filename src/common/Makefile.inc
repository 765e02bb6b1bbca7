noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/place/advice.c src/common/place/advice.h \
	src/common/chunk/blank.c src/common/chunk/blank.h \
	src/common/place/cheapest.c src/common/place/cheapest.h \
	src/common/error.c src/common/error.h \
	src/common/chunk/layout.c src/common/chunk/layout.h \
	src/common/plugindir.c src/common/plugindir.h \
	src/common/set.h \
	src/common/chunk/settings.c src/common/chunk/settings.h \
	src/common/place/split.c src/common/place/split.h \
	src/common/chunk/store.c src/common/chunk/store.h \
	src/common/chunk/tree.c src/common/chunk/tree.h

noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/advice.c src/common/advice.h \
	src/common/blank.c src/common/blank.h \
	src/common/cheapest.c src/common/cheapest.h \
	src/common/error.c src/common/error.h \
	src/common/layout.c src/common/layout.h \
	src/common/set.h \
	src/common/settings.c src/common/settings.h \
	src/common/split.c src/common/split.h \
	src/common/store.c src/common/store.h \
	src/common/tree.c src/common/tree.h

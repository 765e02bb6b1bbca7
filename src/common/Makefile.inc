noinst_LIBRARIES += libcommon.a
libcommon_a_SOURCES = \
	src/common/error.c src/common/error.h \
	src/common/set.h \
	src/common/settings.c src/common/settings.h \
	src/common/tree.c src/common/tree.h

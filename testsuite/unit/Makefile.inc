UNIT_SOURCES = testsuite/unit/main.c testsuite/unit/unit.h
UNIT_LIBS = libcommon.a $(CHECK_LIBS)

check_PROGRAMS += unit/settings unit/tree
unit_settings_SOURCES = testsuite/unit/test_settings.c $(UNIT_SOURCES)
unit_settings_LDADD = $(UNIT_LIBS)
unit_tree_SOURCES = testsuite/unit/test_tree.c $(UNIT_SOURCES)
unit_tree_LDADD = $(UNIT_LIBS)

TESTS = unit/settings unit/tree

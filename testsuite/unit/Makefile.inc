UNIT_SOURCES = testsuite/unit/main.c testsuite/unit/unit.h
UNIT_LIBS = libcommon.a $(CHECK_LIBS)

UNITS = unit/choice unit/layout unit/settings unit/store unit/tree
check_PROGRAMS += $(UNITS)
unit_choice_SOURCES = testsuite/unit/test_choice.c $(UNIT_SOURCES)
unit_choice_LDADD = $(UNIT_LIBS)
unit_layout_SOURCES = testsuite/unit/test_layout.c $(UNIT_SOURCES)
unit_layout_LDADD = $(UNIT_LIBS)
unit_settings_SOURCES = testsuite/unit/test_settings.c $(UNIT_SOURCES)
unit_settings_LDADD = $(UNIT_LIBS)
unit_store_SOURCES = testsuite/unit/test_store.c $(UNIT_SOURCES)
unit_store_LDADD = $(UNIT_LIBS)
unit_tree_SOURCES = testsuite/unit/test_tree.c $(UNIT_SOURCES)
unit_tree_LDADD = $(UNIT_LIBS)

TESTS = $(UNITS)

check_PROGRAMS += unit/blank unit/merge unit/parsers unit/wiring
unit_blank_SOURCES = testsuite/unit/test_blank.c $(UNIT_SOURCES)
unit_blank_LDADD = $(UNIT_LIBS)
unit_merge_SOURCES = testsuite/unit/test_merge.c $(UNIT_SOURCES)
unit_merge_LDADD = $(DETECT_LIBS) $(CHECK_LIBS)
unit_parsers_SOURCES = testsuite/unit/test_parsers.c $(UNIT_SOURCES)
unit_parsers_LDADD = $(DETECT_LIBS) $(CHECK_LIBS)
unit_wiring_SOURCES = testsuite/unit/test_wiring.c $(UNIT_SOURCES)
unit_wiring_LDADD = $(DETECT_LIBS) $(CHECK_LIBS)

TESTS += unit/blank unit/merge unit/parsers unit/wiring

check_PROGRAMS += unit/topo
unit_topo_SOURCES = testsuite/unit/test_topo.c $(UNIT_SOURCES)
unit_topo_LDADD = $(DETECT_LIBS) $(CHECK_LIBS)
TESTS += unit/topo

check_PROGRAMS += unit/lookup
unit_lookup_SOURCES = testsuite/unit/test_lookup.c $(UNIT_SOURCES)
unit_lookup_LDADD = $(DETECT_LIBS) $(CHECK_LIBS)
TESTS += unit/lookup

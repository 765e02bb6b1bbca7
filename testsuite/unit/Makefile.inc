UNIT_SOURCES = testsuite/unit/main.c testsuite/unit/unit.h
UNIT_LIBS = libcommon.a $(CHECK_LIBS)

UNITS = unit/drains unit/layout unit/settings unit/store unit/tree
check_PROGRAMS += $(UNITS)
unit_drains_SOURCES = testsuite/unit/test_drains.c $(UNIT_SOURCES)
unit_drains_LDADD = $(UNIT_LIBS)
unit_layout_SOURCES = testsuite/unit/test_layout.c $(UNIT_SOURCES)
unit_layout_LDADD = $(UNIT_LIBS)
unit_settings_SOURCES = testsuite/unit/test_settings.c $(UNIT_SOURCES)
unit_settings_LDADD = $(UNIT_LIBS)
unit_store_SOURCES = testsuite/unit/test_store.c $(UNIT_SOURCES)
unit_store_LDADD = $(UNIT_LIBS)
unit_tree_SOURCES = testsuite/unit/test_tree.c $(UNIT_SOURCES)
unit_tree_LDADD = $(UNIT_LIBS)

PLACE_SOURCES = testsuite/unit/nodes.c testsuite/unit/nodes.h $(UNIT_SOURCES)
PLACE_UNITS = unit/network unit/offer unit/positions unit/search unit/split unit/victims
check_PROGRAMS += $(PLACE_UNITS)
unit_network_SOURCES = testsuite/unit/test_network.c $(PLACE_SOURCES)
unit_network_LDADD = $(UNIT_LIBS)
unit_offer_SOURCES = testsuite/unit/test_offer.c $(PLACE_SOURCES)
unit_offer_LDADD = $(UNIT_LIBS)
unit_positions_SOURCES = testsuite/unit/test_positions.c $(PLACE_SOURCES)
unit_positions_LDADD = $(UNIT_LIBS)
unit_search_SOURCES = testsuite/unit/test_search.c $(PLACE_SOURCES)
unit_search_LDADD = $(UNIT_LIBS)
unit_split_SOURCES = testsuite/unit/test_split.c $(PLACE_SOURCES)
unit_split_LDADD = $(UNIT_LIBS)
unit_victims_SOURCES = testsuite/unit/test_victims.c $(PLACE_SOURCES)
unit_victims_LDADD = $(UNIT_LIBS)

TESTS = $(UNITS) $(PLACE_UNITS)

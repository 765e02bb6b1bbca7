BENCHMARKS = bench/cputime bench/offer
EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
bench_offer_LDADD = libcommon.a
EXTRA_DIST += bench/run bench/controller.sh bench/overheads.sh bench/placement.sh

.PHONY: benchmarks
benchmarks: all $(BENCHMARKS)

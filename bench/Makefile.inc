BENCHMARKS = bench/cputime bench/offer bench/replay
EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
bench_offer_LDADD = libcommon.a
bench_replay_LDADD = libcommon.a
EXTRA_DIST += bench/run bench/controller.sh bench/drain.sh bench/overheads.sh bench/placement.sh \
	bench/prefer.sh bench/traces.sh

.PHONY: benchmarks
benchmarks: all $(BENCHMARKS)

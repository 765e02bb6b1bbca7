BENCHMARKS = bench/churn bench/cputime bench/offer bench/replay
EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
bench_churn_LDADD = $(STOCK_LIBS) -lslurmfull
bench_churn_DEPENDENCIES =
bench_offer_LDADD = libcommon.a
bench_replay_LDADD = libcommon.a
EXTRA_DIST += bench/run bench/controller.sh bench/drain.sh bench/overheads.sh bench/placement.sh \
	bench/prefer.sh bench/traces.sh

.PHONY: benchmarks
benchmarks: all $(BENCHMARKS)

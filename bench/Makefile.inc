BENCHMARKS = bench/cputime bench/pick bench/replay
EXTRA_PROGRAMS += $(BENCHMARKS)
CLEANFILES += $(BENCHMARKS)
bench_pick_LDADD = libcommon.a
bench_replay_LDADD = libcommon.a
EXTRA_DIST += bench/run bench/controller.sh bench/overheads.sh bench/placement.sh

.PHONY: benchmarks
benchmarks: all $(BENCHMARKS)

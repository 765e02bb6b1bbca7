noinst_LIBRARIES += libslurmside.a
libslurmside_a_SOURCES = \
	src/slurm/compat.h src/slurm/shim/config.h \
	src/slurm/devices.c src/slurm/devices.h \
	src/slurm/gpuplugin.c src/slurm/gpuplugin.h \
	src/slurm/gpustate.c src/slurm/gpustate.h \
	src/slurm/gresconf.c src/slurm/gresconf.h \
	src/slurm/lostgpus.c src/slurm/lostgpus.h \
	src/slurm/nodeconf.c src/slurm/nodeconf.h \
	src/slurm/nodelayout.c src/slurm/nodelayout.h \
	src/slurm/records.c src/slurm/records.h \
	src/slurm/report.c src/slurm/report.h \
	src/slurm/setup.c src/slurm/setup.h

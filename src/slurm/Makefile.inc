noinst_LIBRARIES += libslurmside.a
libslurmside_a_SOURCES = \
	src/slurm/compat.h src/slurm/shim/config.h \
	src/slurm/gpustate.c src/slurm/gpustate.h \
	src/slurm/gresconf.c src/slurm/gresconf.h \
	src/slurm/nodeconf.c src/slurm/nodeconf.h \
	src/slurm/report.c src/slurm/report.h \
	src/slurm/setup.c src/slurm/setup.h

noinst_LIBRARIES += libslurmside.a
libslurmside_a_SOURCES = \
	%D%/bitmap.h \
	%D%/compat.h \
	%D%/compat_client.h \
	%D%/compat_ctld.h \
	%D%/devices.c %D%/devices.h \
	%D%/gpuplugin.c %D%/gpuplugin.h \
	%D%/gpustate.c %D%/gpustate.h \
	%D%/gresconf.c %D%/gresconf.h \
	%D%/hardware.c %D%/hardware.h \
	%D%/indexes.c %D%/indexes.h \
	%D%/jobspec.c %D%/jobspec.h \
	%D%/limits.c %D%/limits.h \
	%D%/lostgpus.c %D%/lostgpus.h \
	%D%/nodeconf.c %D%/nodeconf.h \
	%D%/nodelayout.c %D%/nodelayout.h \
	%D%/records.c %D%/records.h \
	%D%/report.c %D%/report.h \
	%D%/setup.c %D%/setup.h \
	%D%/shim/config.h

noinst_LIBRARIES += libdetect.a
libdetect_a_SOURCES = \
	%D%/affinity.c \
	%D%/amdcard.c \
	%D%/backends.h \
	%D%/cores.c %D%/cores.h \
	%D%/detect.c %D%/detect.h \
	%D%/fake.c \
	%D%/gpus.c %D%/gpus.h \
	%D%/kfd.c \
	%D%/links.c %D%/links.h \
	%D%/lookup.c %D%/lookup.h \
	%D%/merge.c %D%/merge.h \
	%D%/nvidia.c \
	%D%/nvml.c %D%/nvml.h \
	%D%/reader.c %D%/reader.h \
	%D%/rsmi.c \
	%D%/text.c %D%/text.h \
	%D%/topo.c \
	%D%/topo_affinity.c %D%/topo_affinity.h \
	src/common/wiring/exact.c \
	src/common/wiring/groups.c src/common/wiring/groups.h \
	src/common/wiring/judge.c src/common/wiring/judge.h \
	src/common/wiring/pairing.c src/common/wiring/pairing.h \
	src/common/wiring/search.c src/common/wiring/search.h \
	src/common/wiring/suggest.c src/common/wiring/suggest.h \
	src/common/wiring/wiring.c src/common/wiring/wiring.h
DETECT_LIBS = libdetect.a libcommon.a $(HWLOC_LIBS) $(DRM_LIBS) -ldl

bin_PROGRAMS += gpu-chunk
gpu_chunk_SOURCES = src/cli/main.c src/cli/cli.c src/cli/cli.h
gpu_chunk_LDADD = $(DETECT_LIBS) $(JSON_LIBS)

gpu_chunk_SOURCES += \
	src/cli/detect.c src/cli/detect.h \
	src/cli/family.c src/cli/family.h \
	src/cli/source.c src/cli/source.h \
	src/cli/suggest.c src/cli/suggest.h

bin_PROGRAMS += gpu-chunk
gpu_chunk_SOURCES = src/cli/main.c src/cli/cli.c src/cli/cli.h
gpu_chunk_LDADD = $(DETECT_LIBS) $(JSON_LIBS)

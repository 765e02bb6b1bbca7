plugin_PROGRAMS += plugins/job_submit_gpu_chunk.so
plugins_job_submit_gpu_chunk_so_SOURCES = \
	%D%/plugin.c \
	%D%/review.c %D%/review.h \
	%D%/supply.c %D%/supply.h
plugins_job_submit_gpu_chunk_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/%D%/exports.map
plugins_job_submit_gpu_chunk_so_LDADD = libslurmside.a libcommon.a $(LAZY_LIBS)
EXTRA_DIST += %D%/exports.map

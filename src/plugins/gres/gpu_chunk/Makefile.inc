plugin_PROGRAMS += plugins/gres_gpu.so
plugins_gres_gpu_so_SOURCES = \
	%D%/chunks.c %D%/chunks.h \
	%D%/devices.c %D%/devices.h \
	%D%/plugin.c \
	%D%/records.c %D%/records.h
plugins_gres_gpu_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/%D%/exports.map
plugins_gres_gpu_so_LDADD = libslurmside.a $(DETECT_LIBS) $(STOCK_LIBS) -l:gres_gpu.so $(LAZY_LIBS)
plugins_gres_gpu_so_DEPENDENCIES = libslurmside.a libdetect.a libcommon.a
EXTRA_DIST += %D%/exports.map

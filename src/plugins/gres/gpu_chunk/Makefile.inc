plugin_PROGRAMS += plugins/gres_gpu.so
plugins_gres_gpu_so_SOURCES = \
	%D%/plugin.c \
	%D%/stock.c %D%/stock.h
plugins_gres_gpu_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/%D%/exports.map
plugins_gres_gpu_so_LDADD = libslurmside.a $(DETECT_LIBS) $(STOCK_LIBS) -l:gres_gpu.so $(LAZY_LIBS)
plugins_gres_gpu_so_DEPENDENCIES = libslurmside.a libdetect.a libcommon.a
EXTRA_DIST += %D%/exports.map

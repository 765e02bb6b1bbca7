plugin_PROGRAMS += plugins/libgpu_chunk_keys.so
plugins_libgpu_chunk_keys_so_SOURCES = src/keys/filter.c src/keys/hooks.c src/keys/keys.h
plugins_libgpu_chunk_keys_so_SOURCES += src/keys/answer.c src/keys/answer.h src/keys/drain.h
plugins_libgpu_chunk_keys_so_CPPFLAGS = $(AM_CPPFLAGS) -DGC_KEYS_LIBRARY_ITSELF
plugins_libgpu_chunk_keys_so_LDFLAGS = $(SHARED_EXPORTING)$(srcdir)/src/keys/exports.map
plugins_libgpu_chunk_keys_so_LDADD = libcommon.a $(LAZY_LIBS)
EXTRA_DIST += src/keys/exports.map

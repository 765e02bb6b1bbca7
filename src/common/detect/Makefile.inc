noinst_LIBRARIES += libdetect.a
libdetect_a_SOURCES =
DETECT_LIBS = libdetect.a libcommon.a $(HWLOC_LIBS) $(DRM_LIBS) -ldl

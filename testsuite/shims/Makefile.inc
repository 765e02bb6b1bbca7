check_PROGRAMS += shims/misplace.so shims/report.so
shims_misplace_so_SOURCES = %D%/misplace.c
shims_misplace_so_LDFLAGS = -shared
shims_misplace_so_LDADD = $(LAZY_LIBS)
shims_report_so_SOURCES = %D%/report.c
shims_report_so_LDFLAGS = -shared
shims_report_so_LDADD = libslurmside.a $(LAZY_LIBS)

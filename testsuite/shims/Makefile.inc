check_PROGRAMS += shims/locks.so shims/misplace.so shims/report.so
shims_locks_so_SOURCES = %D%/locks.c
shims_locks_so_LDFLAGS = -shared
shims_locks_so_LDADD = $(LAZY_LIBS)
shims_misplace_so_SOURCES = %D%/misplace.c
shims_misplace_so_LDFLAGS = -shared
shims_misplace_so_LDADD = $(LAZY_LIBS)
shims_report_so_SOURCES = %D%/report.c
shims_report_so_LDFLAGS = -shared
shims_report_so_LDADD = libslurmside.a $(LAZY_LIBS)

check_PROGRAMS += shims/deny_read.so shims/nvml/libnvidia-ml.so.1
shims_deny_read_so_SOURCES = %D%/deny_read.c
shims_deny_read_so_LDFLAGS = -shared
shims_deny_read_so_LDADD = $(LAZY_LIBS)
shims_nvml_libnvidia_ml_so_1_SOURCES = %D%/fake_nvml.c %D%/nvml/nvml.h
shims_nvml_libnvidia_ml_so_1_LDFLAGS = -shared

check_PROGRAMS += shims/fake_amdgpu.so
shims_fake_amdgpu_so_SOURCES = %D%/fake_amdgpu.c
shims_fake_amdgpu_so_LDFLAGS = -shared

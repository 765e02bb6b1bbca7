# SPDX-License-Identifier: GPL-2.0-or-later

# Our headers are included relative to src/, Slurm's as "src/..." from its own tree.
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/src/slurm/shim $(SLURM_CPPFLAGS) \
	$(HWLOC_CFLAGS) $(DRM_CFLAGS) $(JSON_CFLAGS) -DGC_PLUGINDIR='"$(plugindir)"'
AM_CFLAGS = -std=gnu11 -fPIC -fplt -fno-semantic-interposition -pthread $(WARNINGS)

ARFLAGS = cr

# The plugins are linked as programs with -shared. They must have no soname, as each needs the
# plugin of its own name in Slurm's directory.
plugindir = $(pkglibdir)
SHARED_EXPORTING = -shared -Wl,--version-script=

bin_PROGRAMS =
plugin_PROGRAMS =
noinst_LIBRARIES =
check_PROGRAMS =
EXTRA_PROGRAMS =
EXTRA_DIST =
CLEANFILES =

include src/common/Makefile.inc
include src/common/detect/Makefile.inc
include src/slurm/Makefile.inc
include src/keys/Makefile.inc
include src/plugins/gres/gpu_chunk/Makefile.inc
include src/plugins/select/gpu_chunk/Makefile.inc
include src/plugins/job_submit/gpu_chunk/Makefile.inc
include src/cli/Makefile.inc
include testsuite/unit/Makefile.inc
include testsuite/shims/Makefile.inc
include bench/Makefile.inc
include testsuite/unit/detect.inc
include etc/Makefile.inc

EXTRA_DIST += .ci/run .clang-format .clang-tidy .flake8 README.md CHANGELOG.md debian docs scripts \
	slurm-gpu-chunk.spec testsuite/alerts testsuite/cluster testsuite/compare testsuite/fuzz testsuite/soak testsuite/packages

AM_DISTCHECK_CONFIGURE_FLAGS = --with-slurm-source=$(SLURM_SOURCE) --with-slurm=$(SLURM_PREFIX) \
	--with-slurm-plugindir=$(SLURM_PLUGINDIR) --with-slurm-root=$(SLURM_ROOT)

# For scripts/lint.
.PHONY: print-cppflags
print-cppflags:
	@echo -std=gnu11 -I$(abs_builddir) -I$(abs_srcdir)/src -I$(abs_srcdir)/src/slurm/shim \
		-D_GNU_SOURCE $(SLURM_CPPFLAGS) $(HWLOC_CFLAGS) $(DRM_CFLAGS) $(JSON_CFLAGS) \
		'-DGC_PLUGINDIR="$(plugindir)"'

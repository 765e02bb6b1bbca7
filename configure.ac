# SPDX-License-Identifier: GPL-2.0-or-later
AC_INIT([slurm-gpu-chunk], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([project.h])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_PROG_AWK
PKG_PROG_PKG_CONFIG

GC_SLURM

PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.0])
PKG_CHECK_MODULES([DRM], [libdrm libdrm_amdgpu])
PKG_CHECK_MODULES([JSON], [json-c])
PKG_CHECK_MODULES([CHECK], [check], [],
    [AC_MSG_WARN([the check library is missing: "make check" will not build])])

AC_ARG_WITH([systemdunitdir], [AS_HELP_STRING([--with-systemdunitdir=DIR],
    [where the systemd drop-ins go @<:@PREFIX/lib/systemd/system@:>@])],
    [], [with_systemdunitdir='${prefix}/lib/systemd/system'])
AC_SUBST([systemdunitdir], [$with_systemdunitdir])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile testsuite/build.env])
AC_OUTPUT

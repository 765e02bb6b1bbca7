# SPDX-License-Identifier: GPL-2.0-or-later
#
# GC_SLURM finds the installed Slurm and the source tree of the same release. It substitutes
# SLURM_PREFIX, SLURM_PLUGINDIR, SLURM_SOURCE, SLURM_RELEASE and the flags to build against them.
# With SLURM_ROOT, Slurm's files are read under that directory, but used at run time without it.

AC_DEFUN([GC_SLURM], [
AC_ARG_WITH([slurm-source], [AS_HELP_STRING([--with-slurm-source=DIR],
    [source tree of the installed Slurm release (required)])])
AC_ARG_WITH([slurm], [AS_HELP_STRING([--with-slurm=PREFIX],
    [prefix of the installed Slurm @<:@that of the scontrol on PATH@:>@])])
AC_ARG_WITH([slurm-plugindir], [AS_HELP_STRING([--with-slurm-plugindir=DIR],
    [Slurm's own plugin directory @<:@searched for under PREFIX@:>@])])
AC_ARG_WITH([slurm-root], [AS_HELP_STRING([--with-slurm-root=DIR],
    [build for a Slurm that is not installed yet, whose packages are unpacked in DIR])])

SLURM_ROOT=
AS_IF([test -n "$with_slurm_root"], [
    AS_IF([test ! -d "$with_slurm_root"],
        [AC_MSG_ERROR([--with-slurm-root: $with_slurm_root is not a directory])])
    SLURM_ROOT=`cd "$with_slurm_root" && pwd`
    : "${with_slurm:=/usr}"])

AC_MSG_CHECKING([for the Slurm source])
AS_IF([test ! -f "$with_slurm_source/META" || test ! -d "$with_slurm_source/src/slurmctld"],
    [AC_MSG_ERROR([--with-slurm-source=DIR must name the source tree of the installed Slurm
(on Debian, scripts/slurm-source fetches it)])])
SLURM_SOURCE=`cd "$with_slurm_source" && pwd`
SLURM_RELEASE=`$AWK '$[]1 ~ /^(Major|Minor|Micro):/ { part@<:@$[]1@:>@ = $[]2 }
    END { printf "%d.%02d.%d", part@<:@"Major:"@:>@, part@<:@"Minor:"@:>@, part@<:@"Micro:"@:>@ }' \
    "$SLURM_SOURCE/META"`
AC_MSG_RESULT([$SLURM_RELEASE in $SLURM_SOURCE])
AS_VERSION_COMPARE([$SLURM_RELEASE], [26.11], [], [],
    [AC_MSG_ERROR([Slurm $SLURM_RELEASE has ChunkSizes and ChunkOrder built in: use those
(see docs/install.md, "Moving to Slurm 26.11")])])
AS_VERSION_COMPARE([$SLURM_RELEASE], [22.05],
    [AC_MSG_ERROR([Slurm $SLURM_RELEASE is too old: 22.05 or later is needed])])

AC_MSG_CHECKING([for the installed Slurm])
SLURM_PREFIX=$with_slurm
AS_IF([test -z "$SLURM_PREFIX"], [
    gc_scontrol=`command -v scontrol || echo /usr/bin/scontrol`
    SLURM_PREFIX=`cd -P "${gc_scontrol%/*}" && cd .. && pwd`])
gc_header=$SLURM_ROOT$SLURM_PREFIX/include/slurm/slurm_version.h
AS_IF([test ! -f "$gc_header"],
    [AC_MSG_ERROR([$gc_header is missing: install Slurm's development package,
or give --with-slurm=PREFIX])])
gc_number=`$AWK '$[]2 == "SLURM_VERSION_NUMBER" { print $[]3 }' "$gc_header"`
gc_installed=`printf %d.%02d.%d $((gc_number >> 16)) $((gc_number >> 8 & 255)) $((gc_number & 255))`
AC_MSG_RESULT([$gc_installed in $SLURM_ROOT$SLURM_PREFIX])
AS_IF([test "$gc_installed" != "$SLURM_RELEASE"],
    [AC_MSG_ERROR([the source tree is Slurm $SLURM_RELEASE but the installed Slurm is $gc_installed:
give --with-slurm-source the source of $gc_installed, since structs differ between releases])])

AC_MSG_CHECKING([for Slurm's plugin directory])
SLURM_PLUGINDIR=$with_slurm_plugindir
gc_prefix=$SLURM_ROOT$SLURM_PREFIX
for gc_dir in "$gc_prefix"/lib*/slurm "$gc_prefix"/lib/*/slurm "$gc_prefix"/lib/*/slurm-wlm; do
    AS_IF([test -z "$SLURM_PLUGINDIR" && test -f "$gc_dir/select_cons_tres.so"],
        [SLURM_PLUGINDIR=${gc_dir@%:@"$SLURM_ROOT"}])
done
AC_MSG_RESULT([${SLURM_PLUGINDIR:-none}])
for gc_file in select_cons_tres.so gres_gpu.so libslurmfull.so; do
    AS_IF([test ! -f "$SLURM_ROOT$SLURM_PLUGINDIR/$gc_file"],
        [AC_MSG_ERROR([Slurm's $gc_file is missing: give --with-slurm-plugindir=DIR
(a Slurm built --without-shared-libslurm cannot be used)])])
done

SLURM_CPPFLAGS="-isystem $SLURM_SOURCE"
AS_IF([test "$gc_prefix" != /usr], [SLURM_CPPFLAGS="$SLURM_CPPFLAGS -isystem $gc_prefix/include"])
AC_DEFINE_UNQUOTED([GC_SLURM_RELEASE], ["$SLURM_RELEASE"], [The Slurm release built for.])
AC_DEFINE_UNQUOTED([GC_SLURM_PREFIX], ["$SLURM_PREFIX"], [Where that Slurm is installed.])
AC_DEFINE_UNQUOTED([GC_SLURM_PLUGINDIR], ["$SLURM_PLUGINDIR"], [Its own plugin directory.])
dnl These go among the libraries, after the user's LDFLAGS. Slurm's functions exist only in some of
dnl the processes that load a plugin, so binding must stay lazy even in a hardened build.
AC_SUBST([STOCK_LIBS], ["-L$SLURM_ROOT$SLURM_PLUGINDIR -Wl,-rpath,$SLURM_PLUGINDIR -Wl,--no-as-needed"])
AC_SUBST([LAZY_LIBS], ["-Wl,--as-needed -Wl,-z,lazy -ldl"])
AC_SUBST([SLURM_ROOT])
AC_SUBST([SLURM_PREFIX])
AC_SUBST([SLURM_PLUGINDIR])
AC_SUBST([SLURM_SOURCE])
AC_SUBST([SLURM_RELEASE])
AC_SUBST([SLURM_CPPFLAGS])
])

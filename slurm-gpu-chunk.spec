# rpmbuild -tb --define 'slurm_source DIR' slurm-gpu-chunk-VERSION.tar.gz
#
#   slurm_source   the source tree of the Slurm to build for
#   slurm_package  the name of Slurm's main package, if not slurm; slurm-ohpc in OpenHPC
#   slurm_devel    that of its headers, if not the former with -devel; slurm-devel-ohpc in OpenHPC
#   slurm_root     where those two are unpacked, to build for a Slurm that is not installed
%{!?slurm_source: %{error: define slurm_source as the source tree of the installed Slurm}}
%global slurm_version %(awk '$1 == "Version:" { print $2 }' '%{slurm_source}/META')
%{!?slurm_package: %global slurm_package slurm}
%{!?slurm_devel: %global slurm_devel %{slurm_package}-devel}
%{!?_unitdir: %global _unitdir /usr/lib/systemd/system}

# Our plugins bear the names of Slurm's, which they need but must not claim to provide.
%global __provides_exclude_from ^%{_libdir}/%{name}/
%global __requires_exclude ^(gres_gpu|select_cons_tres|libslurmfull)[.]so

Name:           slurm-gpu-chunk
Version:        0.2.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Aligned chunks of GPUs for Slurm jobs
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig
BuildRequires:  pkgconfig(check) pkgconfig(hwloc) pkgconfig(json-c)
BuildRequires:  pkgconfig(libdrm) pkgconfig(libdrm_amdgpu)
%if %{undefined slurm_root}
BuildRequires:  %{slurm_devel} = %{slurm_version}
%endif
Requires:       %{slurm_package} = %{slurm_version}

%description
Adds ChunkSizes and ChunkOrder to gres.conf on an unmodified Slurm, so that each
job gets a well-connected group of GPUs. It has a gres/gpu, a select and a
job_submit plugin, and the gpu-chunk command. It works only with the Slurm
release that it was built against.

%prep
%setup -q

%build
%configure --with-slurm=%{_prefix} --with-slurm-source='%{slurm_source}' \
    %{?slurm_root:--with-slurm-root='%{slurm_root}'} \
    --with-systemdunitdir=%{_unitdir} --docdir=%{_docdir}/%{name}
%make_build

%check
%make_build check

%install
%make_install
install -m 644 README.md CHANGELOG.md docs/*.md %{buildroot}%{_docdir}/%{name}

%post
systemctl daemon-reload >/dev/null 2>&1 || :

%preun
if [ "$1" -eq 0 ] && %{_libdir}/%{name}/in-use >&2 2>/dev/null; then
    exit 1
fi

%postun
systemctl daemon-reload >/dev/null 2>&1 || :

%files
%license COPYING
%{_bindir}/gpu-chunk
%{_libdir}/%{name}/
%{_unitdir}/slurmctld.service.d/zz-gpu-chunk.conf
%{_unitdir}/slurmd.service.d/zz-gpu-chunk.conf
%{_datadir}/bash-completion/completions/gpu-chunk
%{_mandir}/man1/gpu-chunk.1*
%{_mandir}/man5/gpu-chunk.conf.5*
%doc %{_docdir}/%{name}/

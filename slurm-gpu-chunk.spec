# rpmbuild -tb --define 'slurm_source DIR' slurm-gpu-chunk-VERSION.tar.gz
%{!?slurm_source: %{error: define slurm_source as the source tree of the installed Slurm}}
%global slurm_version %(awk '$1 == "Version:" { print $2 }' '%{slurm_source}/META')
%{!?_unitdir: %global _unitdir /usr/lib/systemd/system}

# Our plugins bear the names of Slurm's, which they need but must not claim to provide.
%global __provides_exclude_from ^%{_libdir}/%{name}/
%global __requires_exclude ^(gres_gpu|select_cons_tres|libslurmfull)[.]so

Name:           slurm-gpu-chunk
Version:        0.1.0
Release:        1.slurm%{slurm_version}%{?dist}
Summary:        Aligned chunks of GPUs for Slurm jobs
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc make pkgconfig
BuildRequires:  pkgconfig(check) pkgconfig(hwloc) pkgconfig(json-c) libdrm
BuildRequires:  slurm-devel = %{slurm_version}
Requires:       slurm = %{slurm_version}
Requires:       libdrm

%description
Adds ChunkSizes and ChunkOrder to gres.conf on an unmodified Slurm, so that each
job gets a well-connected group of GPUs. It has a gres/gpu, a select and a
job_submit plugin, and the gpu-chunk command. It works only with the Slurm
release that it was built against.

%prep
%setup -q

%build
%configure --with-slurm=%{_prefix} --with-slurm-source='%{slurm_source}' \
    --with-systemdunitdir=%{_unitdir} --docdir=%{_docdir}/%{name}
%make_build

%check
%make_build check

%install
%make_install
install -m 644 README.md CHANGELOG.md docs/*.md %{buildroot}%{_docdir}/%{name}

%post
systemctl daemon-reload >/dev/null 2>&1 || :

%postun
systemctl daemon-reload >/dev/null 2>&1 || :

%files
%license COPYING
%{_bindir}/gpu-chunk
%{_libdir}/%{name}/
%{_unitdir}/slurmctld.service.d/gpu-chunk.conf
%{_unitdir}/slurmd.service.d/gpu-chunk.conf
%{_datadir}/bash-completion/completions/gpu-chunk
%{_mandir}/man1/gpu-chunk.1*
%{_mandir}/man5/gpu-chunk.conf.5*
%doc %{_docdir}/%{name}/

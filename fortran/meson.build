fortran_source = files('hadvppm_mod.f90')
install_data(fortran_source, install_dir: data_dir)
if not have_fortran
  subdir_done()
endif

libhadvppm_fortran = both_libraries(
  'hadvppm_fortran',
  fortran_source,
  dependencies: hadvppm,
  version: meson.project_version(),
  soversion: '0',
  install: true,
  install_rpath: '$ORIGIN',
)
hadvppm_fortran = declare_dependency(link_with: libhadvppm_fortran, dependencies: hadvppm)

# Meson installs no .mod files by itself. They get a folder of their own, because pkg-config
# leaves out -I/usr/include and gfortran does not look there.
fortran_module_dir = get_option('includedir') / 'hadvppm'
foreach name : ['hadvppm_raw.mod', 'hadvppm_mod.mod']
  custom_target(
    output: name,
    command: ['cp', libhadvppm_fortran.full_path() + '.p' / name, '@OUTPUT@'],
    depends: libhadvppm_fortran,
    install: true,
    install_dir: fortran_module_dir,
  )
endforeach

pkgconfig.generate(
  name: 'hadvppm-fortran',
  description: 'The Fortran module hadvppm_mod',
  libraries: ['-L${libdir}', '-lhadvppm_fortran'],
  requires: 'hadvppm',
  subdirs: 'hadvppm',
)

fortran_source = files('hadvppm_mod.f90')
module_source = configure_file(
  input: fortran_source,
  output: 'hadvppm_mod.f90',
  command: ['cat', '@INPUT@'],
  capture: true,
  install_dir: data_dir,
)
install_data('hadvppm_mpi_mod.f90', install_dir: data_dir)
have_fortran_mpi = false
if not have_fortran
  subdir_done()
endif

installed_library = {
  'version': meson.project_version(),
  'soversion': '0',
  'install': true,
  'install_rpath': '$ORIGIN',
}
libhadvppm_fortran = both_libraries(
  'hadvppm_fortran',
  fortran_source,
  dependencies: hadvppm,
  kwargs: installed_library,
)
hadvppm_fortran = declare_dependency(link_with: libhadvppm_fortran, dependencies: hadvppm)
fortran_modules = {'hadvppm_raw.mod': libhadvppm_fortran, 'hadvppm_mod.mod': libhadvppm_fortran}
pkgconfig.generate(
  name: 'hadvppm-fortran',
  description: 'The Fortran module hadvppm_mod',
  libraries: ['-L${libdir}', '-lhadvppm_fortran'],
  requires: 'hadvppm',
  subdirs: 'hadvppm',
)

if mpi.found()
  fortran_mpi = dependency('mpi', language: 'fortran', method: 'config-tool', required: get_option('mpi'))
  have_fortran_mpi = fortran_mpi.found() and fc.compiles('use mpi_f08; end', dependencies: fortran_mpi)
  if not have_fortran_mpi
    assert(not get_option('mpi').enabled(), 'MPI has no module mpi_f08 for this Fortran compiler')
    left_out += 'hadvppm_mpi_mod: use an MPI that was built with this Fortran compiler'
  endif
endif
if have_fortran_mpi
  needs = [hadvppm_fortran, fortran_mpi, declare_dependency(link_with: libhadvppm_mpi)]
  libhadvppm_mpi_fortran = both_libraries(
    'hadvppm_mpi_fortran',
    'hadvppm_mpi_mod.f90',
    dependencies: needs,
    kwargs: installed_library,
  )
  hadvppm_mpi_fortran = declare_dependency(link_with: libhadvppm_mpi_fortran, dependencies: needs)
  fortran_modules += {'hadvppm_mpi_mod.mod': libhadvppm_mpi_fortran}
  pkgconfig.generate(
    name: 'hadvppm-mpi-fortran',
    description: 'The Fortran module hadvppm_mpi_mod; compile with mpifort',
    libraries: ['-L${libdir}', '-lhadvppm_mpi_fortran'],
    requires: ['hadvppm-fortran', 'hadvppm-mpi'],
  )
endif

# Meson installs no .mod files by itself. They get a folder of their own, because pkg-config
# leaves out -I/usr/include and gfortran does not look there.
foreach name, library : fortran_modules
  custom_target(
    output: name,
    command: ['cp', library.full_path() + '.p' / name, '@OUTPUT@'],
    depends: library,
    install: true,
    install_dir: get_option('includedir') / 'hadvppm',
  )
endforeach

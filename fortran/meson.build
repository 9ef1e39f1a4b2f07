# Users compile one file for each module. It is made of these parts, each of which uses only those
# before it.
parts = {
  'hadvppm_mod': ['raw', 'views', 'arguments', 'solvers', 'step_arguments', 'horizontal', 'columns', 'whole_step', 'public'],
  'hadvppm_mpi_mod': ['raw', 'solvers', 'public'],
}
part_sources = {}
whole_sources = {}
foreach module, names : parts
  sources = []
  foreach name : names
    sources += files(module / name + '.f90')
  endforeach
  part_sources += {module: sources}
  whole_sources += {
    module: configure_file(
      input: sources,
      output: module + '.f90',
      command: ['awk', 'FNR == 1 && NR > 1 { print "" } { print }', '@INPUT@'],
      capture: true,
      install_dir: data_dir,
    ),
  }
endforeach
module_source = whole_sources['hadvppm_mod']
have_fortran_mpi = false
if not have_fortran
  subdir_done()
endif

installed_library = {
  # Compiled Fortran has no stable interface, so each release gets files of its own, and programs
  # that were linked with an earlier one go on loading that.
  'version': '2.0.0',
  'soversion': '2',
  'link_language': 'fortran',
  'install': true,
  'install_rpath': '$ORIGIN',
}
libhadvppm_fortran = both_libraries(
  'hadvppm_fortran',
  part_sources['hadvppm_mod'],
  dependencies: hadvppm,
  kwargs: installed_library,
)
# Meson does not recompile a module's users in other targets when it changes. A changed flag does.
digest = ''
foreach _, source : whole_sources
  digest += import('fs').hash(source, 'sha1').substring(0, 8)
endforeach
hadvppm_fortran = declare_dependency(
  compile_args: '-DMODULES_' + digest,
  link_with: libhadvppm_fortran,
  dependencies: hadvppm,
)
fortran_modules = {}
foreach name : parts['hadvppm_mod']
  fortran_modules += {'hadvppm_@0@.mod'.format(name == 'public' ? 'mod' : name): libhadvppm_fortran}
endforeach
pkgconfig.generate(
  name: 'hadvppm-fortran',
  description: 'hadvppm\'s transport from Fortran: the module hadvppm_mod',
  libraries: ['-L${libdir}', '-lhadvppm_fortran'],
  requires: 'hadvppm',
  subdirs: 'hadvppm',
)

have_mpi_module = mpi.found() and get_option('mpi_fortran').allowed()
if have_mpi_module
  needs = [hadvppm_fortran, declare_dependency(link_with: libhadvppm_mpi)]
  libhadvppm_mpi_fortran = both_libraries(
    'hadvppm_mpi_fortran',
    part_sources['hadvppm_mpi_mod'],
    dependencies: needs,
    implicit_include_directories: false, # this folder has the last build's copies of the .mod files
    kwargs: installed_library,
  )
  hadvppm_mpi_fortran = declare_dependency(link_with: libhadvppm_mpi_fortran, dependencies: needs)
  foreach name : ['raw', 'solvers', 'mod']
    fortran_modules += {'hadvppm_mpi_@0@.mod'.format(name): libhadvppm_mpi_fortran}
  endforeach
  pkgconfig.generate(
    name: 'hadvppm-mpi-fortran',
    description: 'The Fortran module hadvppm_mpi_mod; compile with mpifort',
    libraries: ['-L${libdir}', '-lhadvppm_mpi_fortran'],
    requires: ['hadvppm-fortran', 'hadvppm-mpi'],
  )
  # Only the example needs MPI's own Fortran modules, which suit just the compiler that made them.
  fortran_mpi = dependency('mpi', language: 'fortran', method: 'config-tool', required: false)
  have_fortran_mpi = fortran_mpi.found() and fc.compiles('use mpi_f08; end', dependencies: fortran_mpi)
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

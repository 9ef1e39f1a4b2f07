mpi_include = include_directories('include')
libhadvppm_mpi = both_libraries(
  'hadvppm_mpi',
  'halos.c',
  'layout.c',
  'solver.c',
  'step.c',
  'team.c',
  'transport.c',
  status_source,
  include_directories: [mpi_include, private_include],
  dependencies: [hadvppm, mpi],
  link_args: exact_link_args + export_args,
  link_depends: exports,
  gnu_symbol_visibility: 'hidden',
  version: meson.project_version(),
  soversion: '0',
  install: true,
  install_rpath: '$ORIGIN',
)
hadvppm_mpi = declare_dependency(
  link_with: libhadvppm_mpi,
  include_directories: mpi_include,
  dependencies: [hadvppm, mpi],
)

install_headers('include/hadvppm_mpi.h')
pkgconfig.generate(
  name: 'hadvppm-mpi',
  description: 'hadvppm\'s transport over MPI; compile with mpicc',
  libraries: ['-L${libdir}', '-lhadvppm_mpi'],
  requires: 'hadvppm',
)

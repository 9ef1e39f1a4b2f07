# A user's project, made of the examples. hadvppm's source is in subprojects/hadvppm.
project('user', 'c', 'fortran')

libm = meson.get_compiler('c').find_library('m')
mpi = dependency('mpi', language: 'fortran', method: 'config-tool')

hadvppm = dependency('hadvppm', version: '>=0.2', fallback: 'hadvppm')
executable('puff_c', 'puff.c', dependencies: [hadvppm, libm])
executable('puff_static', 'puff.c', dependencies: [dependency('hadvppm', static: true), libm])
executable('puff_fortran', 'puff.f90', dependencies: dependency('hadvppm-fortran'))
executable('puff_mpi', 'puff_mpi.f90', dependencies: [dependency('hadvppm-mpi-fortran'), mpi])
assert(dependency('hadvppm-mpi').type_name() == 'internal')

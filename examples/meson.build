test('C example', executable('puff_c', 'puff.c', dependencies: [hadvppm, libm]), suite: 'examples')
if not have_fortran
  subdir_done()
endif
test(
  'Fortran example',
  executable('puff_fortran', 'puff.f90', dependencies: hadvppm_fortran),
  suite: 'examples',
)

if have_fortran_mpi
  test(
    'Fortran example over MPI',
    mpiexec,
    args: ['-n', '4', executable('puff_mpi', 'puff_mpi.f90', dependencies: hadvppm_mpi_fortran)],
    env: under_mpi,
    suite: 'examples',
  )
endif

# Without offloading, gfortran passes host addresses, which the double then takes as managed memory.
if have_double and fc.get_id() == 'gcc'
  foreach name, flag : {'openacc': '-fopenacc', 'openmp_target': '-fopenmp'}
    flags = [flag, '-foffload=disable']
    test(
      name + ' example on the GPU double',
      executable(name, name + '.f90', fortran_args: flags, link_args: flags, dependencies: hadvppm_fortran),
      env: on_double + {'DOUBLE_MANAGED': '1'},
      depends: double_parts,
      suite: 'examples',
    )
  endforeach
endif

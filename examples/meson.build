test('C example', executable('puff_c', 'puff.c', dependencies: [hadvppm, libm]), suite: 'examples')
if not have_fortran
  subdir_done()
endif
in_fortran = {'link_language': 'fortran'}
test(
  'Fortran example',
  executable('puff_fortran', 'puff.f90', dependencies: hadvppm_fortran, kwargs: in_fortran),
  suite: 'examples',
)
test(
  'Fortran example in the manner of CMAQ',
  executable('cmaq_manner', 'cmaq_host.f90', 'cmaq_manner.f90', dependencies: hadvppm_fortran, kwargs: in_fortran),
  suite: 'examples',
)

if have_fortran_mpi
  needs = [hadvppm_mpi_fortran, fortran_mpi]
  test(
    'Fortran example over MPI',
    mpiexec,
    args: ['-n', '4', executable('puff_mpi', 'puff_mpi.f90', dependencies: needs, kwargs: in_fortran)],
    env: under_mpi,
    suite: 'examples',
  )
  weather_model = executable('weather_model', 'weather_model.f90', dependencies: needs, kwargs: in_fortran)
  foreach ranks : ['1', '3']
    test(
      'Fortran weather model on @0@ ranks'.format(ranks),
      mpiexec,
      args: ['-n', ranks, weather_model],
      env: under_mpi,
      suite: 'examples',
    )
  endforeach
endif

# Without offloading, gfortran passes host addresses, which the fake GPU then takes as managed memory.
if have_fake_gpu and fc.get_id() == 'gcc'
  foreach name, flag : {'openacc': '-fopenacc', 'openmp_target': '-fopenmp'}
    flags = [flag, '-foffload=disable']
    test(
      name + ' example on the fake GPU',
      executable(name, name + '.f90', fortran_args: flags, link_args: flags, dependencies: hadvppm_fortran),
      env: on_fake_gpu + {'FAKE_GPU_MANAGED': '1'},
      depends: fake_gpu_parts,
      suite: 'examples',
    )
  endforeach
endif

mpiexec = find_program('mpiexec')
# Open MPI's settings for running many ranks on few cores, and in containers. Its own memory leaks.
under_mpi = {
  'OMPI_MCA_rmaps_base_oversubscribe': '1',
  'PRTE_MCA_rmaps_default_mapping_policy': ':oversubscribe',
  'OMPI_MCA_hwloc_base_binding_policy': 'none',
  'OMPI_MCA_mpi_yield_when_idle': '1',
  'OMPI_MCA_pml': 'ob1',
  'OMPI_MCA_btl': 'self,vader',
  'OMPI_MCA_btl_vader_single_copy_mechanism': 'none',
  'OMPI_ALLOW_RUN_AS_ROOT': '1',
  'OMPI_ALLOW_RUN_AS_ROOT_CONFIRM': '1',
  'ASAN_OPTIONS': 'detect_leaks=0',
}
mpi_test = usual + {'suite': 'mpi', 'is_parallel': false, 'timeout': 200}
mixed = {'cpu': {'env': under_mpi}}
fake_gpu_link = {}
if have_fake_gpu
  mixed += {'cuda': {'env': under_mpi + on_fake_gpu, 'depends': fake_gpu_parts}}
  fake_gpu_link = {'c_args': '-DWITH_FAKE_GPU', 'link_with': fake_gpu_runtime, 'include_directories': fake_gpu_include}
endif

mpi_results = executable('results', 'results.c', 'transport.c', dependencies: [weather_support, hadvppm_mpi])
foreach backend, settings : mixed
  foreach ranks : ['1', '2', '3', '4', '6'] + (sanitized ? [] : ['9'])
    test(
      '@0@ ranks with @1@'.format(ranks, backend == 'cpu' ? 'CPUs' : 'the fake GPU'),
      mpiexec,
      args: ['-n', ranks, mpi_results, backend],
      kwargs: mpi_test + settings + {'suite': ['mpi'] + (backend != 'cpu' and ranks.to_int() > 4 ? ['slow'] : [])},
    )
  endforeach
endforeach

mpi_failures = executable('failures', 'failures.c', dependencies: [test_support, hadvppm_mpi], kwargs: fake_gpu_link)
test(
  'failure is collective',
  mpiexec,
  args: ['-n', '4', mpi_failures],
  kwargs: mpi_test + mixed[have_fake_gpu ? 'cuda' : 'cpu'],
)
static_failures = executable(
  'static_failures',
  'failures.c',
  include_directories: mpi_include,
  objects: libhadvppm_mpi.extract_all_objects(recursive: false),
  dependencies: [test_support, hadvppm_static, mpi],
)
test('failure is collective, linked statically', mpiexec, args: ['-n', '4', static_failures], env: under_mpi, kwargs: mpi_test)

if have_fortran and have_mpi_module
  world = shared_library('world', 'world.c', dependencies: mpi)
  mpi_module_tests = executable(
    'module_tests',
    'module_tests.f90',
    fortran_args: exact_comparisons,
    link_with: [stored_steps, world],
    link_language: 'fortran',
    dependencies: hadvppm_mpi_fortran,
  )
  test('Fortran module over MPI', mpiexec, args: ['-n', '2', mpi_module_tests], env: under_mpi, kwargs: mpi_test)
  foreach name, settings : fortran_compilers
    test(
      'MPI module compiled by ' + name,
      test_python,
      args: [compiling, 'OverMpi'],
      env: compiling_env + under_mpi + settings['env'] + {'MPIEXEC': mpiexec.full_path()},
      depends: [libhadvppm_mpi, world],
      kwargs: mpi_test + {'suite': settings['suite']},
    )
  endforeach
endif

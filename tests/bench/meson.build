bench_tests = [unittest, files('test_bench.py'), '-k']
test(
  'benchmark',
  test_python,
  args: bench_tests + 'Cpu',
  env: {'BENCH': bench.full_path()},
  depends: bench,
  suite: 'bench',
  kwargs: usual,
)
if have_double
  test(
    'transfer benchmark on the GPU double',
    test_python,
    args: bench_tests + 'Gpu',
    env: on_double + {'BENCH': bench.full_path()},
    depends: [bench, double_parts],
    suite: 'bench',
    kwargs: usual,
  )
endif
if mpi.found()
  test(
    'scaling benchmark',
    test_python,
    args: bench_tests + 'Mpi',
    env: under_mpi + {'BENCH': bench_mpi.full_path(), 'MPIEXEC': mpiexec.full_path()},
    depends: bench_mpi,
    suite: 'bench',
    kwargs: usual,
  )
endif

bench_tests = [unittest, files('test_bench.py'), '-k']
test(
  'benchmark',
  test_python,
  args: bench_tests + 'Cpu',
  env: {'BENCH': bench.full_path(), 'VERSION': meson.project_version()},
  depends: bench,
  suite: 'bench',
  kwargs: usual,
)
if have_fake_gpu
  with_slow_cpu = executable(
    'with_slow_cpu',
    'slow_cpu.c',
    objects: bench.extract_all_objects(recursive: false),
    link_args: '-Wl,--wrap=hadvppm_init,--wrap=hadvppm_step,--wrap=clock_gettime',
    link_with: bench_common,
    dependencies: [hadvppm, libm],
  )
  test(
    'transfer benchmark on the fake GPU',
    test_python,
    args: bench_tests + 'Gpu',
    env: on_fake_gpu + {'BENCH': bench.full_path(), 'WITH_SLOW_CPU': with_slow_cpu.full_path()},
    depends: [bench, with_slow_cpu, fake_gpu_parts],
    suite: 'bench',
    kwargs: usual,
  )
endif
if mpi.found()
  test(
    'scaling benchmark',
    test_python,
    args: bench_tests + 'Mpi',
    env: under_mpi + (have_fake_gpu ? on_fake_gpu : {})
    + {'BENCH': bench_mpi.full_path(), 'MPIEXEC': mpiexec.full_path()},
    depends: [bench_mpi, have_fake_gpu ? fake_gpu_parts : []],
    suite: 'bench',
    kwargs: usual,
  )
endif

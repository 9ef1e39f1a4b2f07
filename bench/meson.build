replay_source = files('replay.c')
bench_common = static_library(
  'bench_common',
  'arguments.c',
  'backend_list.c',
  replay_source,
  'report.c',
  'standard_case.c',
  'timing.c',
  'trial.c',
  c_args: exact_args,
  dependencies: hadvppm,
)

bench_rpath = '$ORIGIN' / run_command(way_between, get_option('bindir'), get_option('libdir'), check: true).stdout()
# A gcc in a folder of its own finds the library's libgomp only if the program names OpenMP too.
bench = executable(
  'hadvppm-bench',
  'bare_copies.c',
  'compare.c',
  'machine_limits.c',
  'main.c',
  'pieces.c',
  'sizes.c',
  'standard_columns.c',
  'suite.c',
  'transfers.c',
  c_args: exact_args + (cc.has_function('mallinfo2') ? ['-DHAVE_MALLINFO2'] : []),
  link_args: exact_link_args,
  link_with: bench_common,
  dependencies: [hadvppm, libm, openmp],
  install: true,
  install_rpath: bench_rpath,
)

if mpi.found()
  bench_mpi = executable(
    'hadvppm-bench-mpi',
    'scaling.c',
    c_args: exact_args,
    link_args: exact_link_args,
    link_with: bench_common,
    dependencies: [hadvppm_mpi, libm, openmp],
    install: true,
    install_rpath: bench_rpath,
  )
endif

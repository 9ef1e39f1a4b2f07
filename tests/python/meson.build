imports = run_command(
  test_python,
  ['-c', 'import sys, hypothesis, numpy, pytest; sys.exit(sys.version_info < (3, 10))'],
  check: false,
)
python_tests = get_option('python_tests').disable_auto_if(sanitized)
python_tests = python_tests.require(imports.returncode() == 0, error_message: imports.stderr())
if not python_tests.allowed()
  left_out += 'tests of the Python package: with Python 3.10 or later, pip install numpy pytest hypothesis'
  subdir_done()
endif

python_env = {
  'PYTHONPATH': meson.project_source_root() / 'bindings' / 'python',
  'HADVPPM_LIBRARY': libhadvppm.full_path(),
  'BENCH': bench.full_path(),
}
pytest = ['-B', '-m', 'pytest', '-q', '-rs', '-p', 'no:cacheprovider']
test(
  'Python package',
  test_python,
  args: pytest + [meson.current_source_dir(), '--ignore-glob=*_device_arrays.py'],
  env: python_env + {'HADVPPM_BACKEND': 'cpu'},
  depends: [libhadvppm, bench],
  suite: 'python',
  kwargs: usual,
)
test(
  'Python package with CuPy and PyTorch',
  test_python,
  args: ['-B', files('test_real_device_arrays.py')],
  env: python_env,
  depends: [libhadvppm, gpu_modules],
  suite: 'hardware',
  kwargs: usual,
)
if have_fake_gpu
  test(
    'Python package on the fake GPU',
    test_python,
    args: pytest + files(
      'test_device_arrays.py',
      'test_horizontal.py',
      'test_orders.py',
      'test_plot_benchmark.py',
      'test_solver.py',
      'test_tracers.py',
    ),
    env: python_env + on_fake_gpu + {'HADVPPM_BACKEND': 'cuda'},
    depends: [libhadvppm, bench, fake_gpu_parts],
    suite: 'python',
    kwargs: usual,
  )
endif

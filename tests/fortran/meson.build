gnu_fortran = fc.get_id() == 'gcc'
exact_comparisons = gnu_fortran ? ['-Wno-compare-reals'] : []
stored_steps = static_library('stored_steps', 'stored_steps.f90')
module_tests = executable(
  'module_tests',
  'module_tests.f90',
  fortran_args: exact_comparisons + (gnu_fortran ? ['-ffpe-trap=invalid,zero,overflow'] : []),
  link_with: stored_steps,
  dependencies: hadvppm_fortran,
)
fortran_env = {
  'COMPILER': fc.cmd_array()[-1],
  'SANITIZE': sanitized ? ' '.join(['-fsanitize=' + get_option('b_sanitize')] + fortran_sanitizer_args) : '',
}
on_cpu = {'HADVPPM_BACKEND': 'cpu'}
test('Fortran module', module_tests, env: on_cpu, suite: 'fortran', kwargs: usual)
if have_double
  test(
    'Fortran module on the GPU double',
    module_tests,
    env: on_double + {'HADVPPM_BACKEND': 'cuda:0'},
    depends: double_parts,
    suite: 'fortran',
    kwargs: usual,
  )
endif
if gnu_fortran
  test(
    'Fortran source on its own',
    test_python,
    args: unittest + files('test_compiling.py'),
    env: on_cpu + fortran_env + {'LIBRARY': libhadvppm.full_path()},
    depends: libhadvppm,
    suite: 'fortran',
    kwargs: usual,
  )
endif

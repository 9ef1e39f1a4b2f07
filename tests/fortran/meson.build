gnu_fortran = fc.get_id() == 'gcc'
exact_comparisons = gnu_fortran ? ['-Wno-compare-reals'] : []
stored_steps = static_library('stored_steps', 'stored_steps.f90')
fortran_test = {
  'fortran_args': exact_comparisons + (gnu_fortran ? ['-ffpe-trap=invalid,zero,overflow'] : []),
  'link_with': stored_steps,
  'link_language': 'fortran',
  'dependencies': hadvppm_fortran,
}
module_tests = executable('module_tests', 'module_tests.f90', kwargs: fortran_test)
column_tests = executable('column_tests', 'column_tests.f90', kwargs: fortran_test)
sweep_tests = executable('sweep_tests', 'sweep_tests.f90', kwargs: fortran_test)
transport_tests = executable('transport_tests', 'transport_tests.f90', kwargs: fortran_test)
fortran_env = {
  'COMPILER': fc.cmd_array()[-1],
  'SANITIZE': sanitized ? ' '.join(['-fsanitize=' + get_option('b_sanitize')] + fortran_sanitizer_args) : '',
}
on_cpu = {'HADVPPM_BACKEND': 'cpu'}
test('Fortran module', module_tests, env: on_cpu, suite: 'fortran', kwargs: usual)
test('Fortran sweeps and tracers', sweep_tests, env: on_cpu, suite: 'fortran', kwargs: usual)
test('Fortran columns', column_tests, env: on_cpu, suite: 'fortran', kwargs: usual)
test('Fortran transport and shapes', transport_tests, env: on_cpu, suite: 'fortran', kwargs: usual)
if have_fake_gpu
  test(
    'Fortran module on the fake GPU',
    module_tests,
    env: on_fake_gpu + {'HADVPPM_BACKEND': 'cuda:0'},
    depends: fake_gpu_parts,
    suite: 'fortran',
    kwargs: usual,
  )
endif

# The installed source, compiled on its own. CI names the old compilers in these variables.
compiling = files('test_compiling.py')
compiling_env = on_cpu + {'BUILD': meson.project_build_root()}
fortran_compilers = {
  'this compiler': {'env': fortran_env, 'suite': ['fortran', 'slow']},
  'an old gfortran': {'env': {'COMPILER_VARIABLE': 'OLD_GFORTRAN'}, 'suite': 'old'},
  'ifx': {'env': {'COMPILER_VARIABLE': 'IFX'}, 'suite': 'old'},
}
foreach name, settings : fortran_compilers
  test(
    'Fortran module compiled by ' + name,
    test_python,
    args: [compiling, 'Alone'],
    env: compiling_env + settings['env'],
    depends: libhadvppm,
    suite: settings['suite'],
    kwargs: usual,
  )
endforeach

camx_env = {'PATCHER': meson.project_build_root() / 'camx_patch' / 'hadvppm-patch-camx'}
camx_test = usual + {'workdir': meson.current_source_dir(), 'suite': 'camx'}
if not find_program('make', required: false).found()
  left_out += 'tests of the CAMx patcher: install make'
  subdir_done()
endif

patching = {
  'CAMx patcher': 'test_patching',
  'CAMx patcher, makefiles': 'test_patching_makefiles',
  'CAMx patcher, interrupted': 'test_patching_interrupted',
  'CAMx patcher, released': 'test_patching_released',
  'CAMx patcher, hooks': 'test_hooks',
  'CAMx patcher, digests': 'test_digests',
  'CAMx patcher, chemistry': 'test_translating',
  'report on two CAMx runs': 'test_comparing',
}
# These run no compiled code, so sanitizers have nothing to watch.
foreach name, module : sanitized ? {} : patching
  test(name, test_python, args: unittest + module, env: camx_env, kwargs: camx_test)
endforeach
if have_fortran and gnu_fortran
  running = {
    'patched model': ['camx', ['test_running', 'test_running_stages', 'test_running_records']],
    'patched model, with chemistry': ['camx', 'test_running_chemistry'],
    'patched model, built in other ways': [['camx', 'slow'], 'test_running_builds.Flags'],
    'patched model, by other compilers': ['old', 'test_running_builds.Compilers'],
  }
  # These take longest, so they start first.
  foreach name, suite_and_tests : running
    test(
      name,
      test_python,
      args: unittest + suite_and_tests[1],
      env: camx_env + fortran_env + (have_fake_gpu ? on_fake_gpu : {}) + {'BENCH': bench.full_path()},
      depends: [bench, libhadvppm_static] + (have_fake_gpu ? fake_gpu_parts : []),
      kwargs: camx_test + {'suite': suite_and_tests[0], 'priority': 1},
    )
  endforeach
endif

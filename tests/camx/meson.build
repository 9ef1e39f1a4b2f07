camx_env = {'PATCHER': meson.project_build_root() / 'camx_patch' / 'hadvppm-patch-camx'}
camx_test = usual + {'workdir': meson.current_source_dir(), 'suite': 'camx'}
if not find_program('make', required: false).found()
  left_out += 'tests of the CAMx patcher: install make'
  subdir_done()
endif

foreach part : ['', '_makefiles', '_interrupted', '_released']
  name = 'CAMx patcher' + part.replace('_', ': ')
  test(name, test_python, args: unittest + ('test_patching' + part), env: camx_env, kwargs: camx_test)
endforeach
if have_fortran and gnu_fortran
  foreach part : ['Modes', 'Builds']
    test(
      'patched model: ' + part.to_lower(),
      test_python,
      args: unittest + ('test_running.' + part),
      env: camx_env + fortran_env + (have_double ? on_double : {}) + {'BENCH': bench.full_path()},
      depends: [bench, libhadvppm_static] + (have_double ? double_parts : []),
      kwargs: camx_test,
    )
  endforeach
endif

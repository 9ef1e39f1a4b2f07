gpu_programs = backend_programs + {
  'pipeline': executable('pipeline', 'pipeline.c', dependencies: [test_support, hadvppm]),
}

foreach vendor, tools : gpu_toolchains
  # Each is skipped where there is no such card.
  foreach name, program : gpu_programs + {'huge': huge}
    test(
      '@0@ on @1@'.format(name, vendor),
      program,
      args: vendor,
      suite: 'hardware',
      depends: gpu_modules,
      kwargs: usual,
    )
  endforeach
  test(
    vendor + ' code is exact and spills nothing',
    test_python,
    args: [
      files('check_device_code.py'),
      vendor,
      tools['compiler'].full_path(),
      gpu_args + tools['args'] + tools['exact_args'],
      meson.project_source_root() / 'kernels' / 'gpu' / 'kernels.cu',
      '--',
      tools['targets'],
      '--',
      tools['keeping_subnormals'] + tools['flushing_subnormals'],
    ],
    suite: 'slow',
    kwargs: usual,
  )
endforeach

have_double = get_option('gpu_double').require(host_machine.cpu_family() == 'x86_64').allowed()
have_double = have_double and add_languages('cpp', native: false, required: get_option('gpu_double'))
have_fake_gpu = have_double
if not have_double
  left_out += 'tests on the GPU double: they need x86-64 and a C++17 compiler (Debian: g++)'
  subdir_done()
endif
subdir('double')
on_fake_gpu = on_double
fake_gpu_parts = double_parts

runtime_use = executable(
  'runtime_use',
  'runtime_use.c',
  include_directories: double_include,
  link_with: double_runtime,
  dependencies: [test_support, hadvppm],
)
foreach name, program : gpu_programs + {'runtime_use': runtime_use}
  test(
    name + ' on the GPU double',
    program,
    args: 'cuda',
    env: on_double + {'OTHER_VERSION_DIR': other_version_dir},
    depends: [double_module, other_version_module],
    suite: 'double',
    kwargs: usual,
  )
endforeach
test(
  'the GPU double has teeth',
  test_python,
  args: unittest + files('test_teeth.py'),
  env: on_double + {'PIPELINE_TESTS': gpu_programs['pipeline'].full_path()},
  depends: [double_module, gpu_programs['pipeline']],
  suite: 'double',
  kwargs: usual,
)
test(
  'amd_cards',
  executable(
    'amd_cards',
    'amd_cards.cpp',
    include_directories: private_include,
    dependencies: [test_support, hadvppm],
    override_options: double_options,
  ),
  suite: 'double',
  kwargs: usual,
)

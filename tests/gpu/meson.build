gpu_programs = backend_programs
foreach name : ['orders_and_sides', 'pipeline']
  gpu_programs += {name: executable(name, name + '.c', dependencies: [test_support, hadvppm])}
endforeach

foreach vendor, tools : gpu_toolchains
  # Each is skipped where there is no such card.
  foreach name, program : gpu_programs + {'huge': huge}
    test(
      '@0@ on @1@'.format(name, vendor),
      program,
      args: vendor,
      suite: 'hardware',
      priority: name == 'huge' ? -1 : 0,
      depends: gpu_modules,
      kwargs: usual,
    )
  endforeach
  test(
    vendor + ' code is exact',
    test_python,
    args: [
      files('check_device_code.py'),
      vendor,
      # The PTX for later cards must not count on fast float64.
      vendor == 'cuda' ? '-arch=' + tools['portable'][0] : '--offload-arch=gfx1030',
      gpu_objects[vendor][-2],
      gpu_objects[vendor][-1],
      tools['keeping_subnormals'] + tools['flushing_subnormals'],
      tools['compiler'].full_path(),
      gpu_args + tools['args'] + tools['exact_args'],
      gpu_kernel_source,
    ],
    suite: 'slow',
    kwargs: usual,
  )
endforeach
if 'cuda' in gpu_toolchains
  test(
    'cuda machine code avoids a fault of ptxas',
    test_python,
    args: [files('check_machine_code.py'), gpu_modules[0], gpu_toolchains['cuda']['compiler'].full_path()],
    suite: 'slow',
    kwargs: usual,
  )
endif

test('the GPU report', test_python, args: unittest + files('test_report.py'), suite: 'bench', kwargs: usual)

have_fake_gpu = get_option('fake_gpu').require(host_machine.cpu_family() == 'x86_64').allowed()
have_fake_gpu = have_fake_gpu and add_languages('cpp', native: false, required: get_option('fake_gpu'))
if not have_fake_gpu
  if get_option('fake_gpu').allowed()
    left_out += 'tests on the fake GPU: they need x86-64 and a C++17 compiler (Debian: g++)'
  endif
  subdir_done()
endif
subdir('fake')

watching = {}
foreach name : ['failures', 'fastest', 'hip_loading', 'hip_runtime_use', 'runtime_use', 'self_test']
  watching += {
    name: executable(
      name,
      name + '.c',
      include_directories: fake_gpu_include,
      link_with: fake_gpu_runtime,
      dependencies: [test_support, hadvppm],
    ),
  }
endforeach
fake_suite = usual + {'suite': 'fake_gpu'}

programs = gpu_programs + watching
foreach name : gpu_programs.keys() + ['failures', 'fastest', 'runtime_use', 'self_test']
  test(
    name + ' on the fake GPU',
    programs[name],
    args: name == 'self_test' ? 'cpu' : 'cuda',
    env: on_fake_gpu + {'OTHER_VERSION_DIR': other_version_dir},
    depends: [fake_gpu_parts, other_version_module],
    kwargs: fake_suite,
  )
endforeach
foreach name : ['results', 'sweeps', 'orders_and_sides', 'pipeline', 'failures', 'hip_loading', 'hip_runtime_use']
  test(
    name + ' on the fake GPU as HIP',
    programs[name],
    args: name == 'hip_loading' ? 'cpu' : 'hip',
    env: on_fake_hip,
    depends: fake_hip_module,
    kwargs: fake_suite,
  )
endforeach
test(
  'the fake GPU has teeth',
  test_python,
  args: unittest + files('test_teeth.py'),
  env: on_fake_gpu + {'PIPELINE_TESTS': programs['pipeline'].full_path()},
  depends: [fake_gpu_parts, programs['pipeline']],
  kwargs: fake_suite,
)
test('the list of cards', test_python, args: unittest + files('test_cards.py'), kwargs: fake_suite)
test(
  'the product equals the division by six for every float',
  executable(
    'sixth',
    'sixth.cpp',
    cpp_args: exact_args,
    include_directories: private_include,
    override_options: ['cpp_std=c++17', 'optimization=3'],
  ),
  suite: 'slow',
  kwargs: usual,
)

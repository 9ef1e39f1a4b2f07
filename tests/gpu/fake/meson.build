fake_gpu_include = include_directories('.')
fake_gpu_options = ['cpp_std=c++17', 'optimization=1']
fake_gpu_runtime = shared_library(
  'fake-gpu',
  'blocks.cpp',
  'calls.cpp',
  'memory.cpp',
  'streams.cpp',
  include_directories: private_include,
  dependencies: threads,
  override_options: fake_gpu_options,
)

fake_gpu_args = exact_args + ['-DLANES_GPU', '-Wno-unknown-pragmas']
fake_modules = {}
foreach vendor, vendor_args : {'cuda': [], 'hip': ['-DRUNTIME_HIP']}
  kernels = []
  foreach mode : subnormal_modes
    kernels += static_library(
      vendor + '_' + mode,
      'kernels.cpp',
      cpp_args: fake_gpu_args + vendor_args + [
        '-DSUBNORMAL_MODE=' + mode,
        '-DFLUSH_SUBNORMALS=@0@'.format(mode == 'flushing_subnormals'),
      ],
      include_directories: private_include,
      override_options: fake_gpu_options,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    )
  endforeach
  fake_modules += {
    vendor: {
      'sources': vendors[vendor]['host_sources'],
      'name_prefix': '',
      'cpp_args': fake_gpu_args + vendor_args,
      'include_directories': [private_include, fake_gpu_include],
      'link_with': kernels + [fake_gpu_runtime],
      'link_args': vendor == 'hip' ? amd_guard_args : [],
      'dependencies': [threads, cc.find_library('dl')],
      'override_options': ['cpp_std=c++17', 'optimization=0'],
      'gnu_symbol_visibility': 'hidden',
    },
  }
endforeach

fake_gpu_parts = [shared_module('hadvppm-cuda', kwargs: fake_modules['cuda']), fake_gpu_runtime]
on_fake_gpu = {'HADVPPM_MODULE_DIR': meson.current_build_dir(), 'REQUIRE_BACKEND': '1'}
subdir('hip')
subdir('other_version')

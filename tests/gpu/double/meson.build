double_include = include_directories('.')
double_options = ['cpp_std=c++17']
double_runtime = shared_library(
  'cuda-double',
  'blocks.cpp',
  'calls.cpp',
  'memory.cpp',
  'streams.cpp',
  include_directories: private_include,
  dependencies: threads,
  override_options: double_options,
)

double_args = exact_args + ['-Wno-unknown-pragmas', '-DCUDA_DRIVER="libcuda-double.so"']
double_kernels = []
foreach mode : subnormal_modes
  double_kernels += static_library(
    mode,
    'kernels.cpp',
    cpp_args: double_args + [
      '-DSUBNORMAL_MODE=' + mode,
      '-DFLUSH_SUBNORMALS=@0@'.format(mode == 'flushing_subnormals'),
    ],
    include_directories: private_include,
    override_options: double_options + ['optimization=1'],
    pic: true,
  )
endforeach

double_module = shared_module(
  'hadvppm-cuda',
  gpu_module_source,
  name_prefix: '',
  cpp_args: double_args,
  include_directories: private_include,
  link_with: double_kernels + [double_runtime],
  dependencies: [threads, cc.find_library('dl')],
  override_options: double_options + ['optimization=1'],
)
on_double = {'HADVPPM_MODULE_DIR': meson.current_build_dir(), 'REQUIRE_BACKEND': '1'}
double_parts = [double_module, double_runtime]
subdir('other_version')

other_version_module = shared_module(
  'hadvppm-cuda',
  'module.c',
  name_prefix: '',
  include_directories: private_include,
)
other_version_dir = meson.current_build_dir()

configure_file(
  input: launcher,
  output: 'hadvppm-patch-camx',
  configuration: static_libraries + {
    'PACKAGE_PARENT': get_option('prefix') / data_dir,
    'MODULE_DIR': get_option('prefix') / data_dir,
    'LIBRARY_DIR': get_option('prefix') / get_option('libdir'),
  },
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)

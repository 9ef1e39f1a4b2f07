way_up = []
foreach folder : get_option('bindir').split('/')
  way_up += '..'
endforeach

configure_file(
  input: launcher,
  output: 'hadvppm-patch-camx',
  configuration: launcher_facts + {
    'PREFIX': get_option('bindir').startswith('/') ? get_option('prefix') : '/'.join(way_up),
    'PACKAGE_PARENT': data_dir,
    'MODULE_DIR': data_dir,
    'LIBRARY_DIR': get_option('libdir'),
  },
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)

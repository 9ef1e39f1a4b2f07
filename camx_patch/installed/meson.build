paths = {}
folders = {'PACKAGE_PARENT': data_dir, 'BINDINGS_DIR': data_dir / 'glue', 'LIBRARY_DIR': get_option('libdir')}
foreach name, folder : folders
  paths += {name: run_command(way_between, get_option('bindir'), folder, check: true).stdout()}
endforeach

foreach launcher : launchers
  configure_file(
    input: launcher,
    output: '@BASENAME@',
    configuration: launcher_facts + paths,
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
  )
endforeach

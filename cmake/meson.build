cmake_dir = get_option('libdir') / 'cmake' / 'hadvppm'
cmake_facts = {
  'VERSION': meson.project_version(),
  'INCLUDE_DIR': run_command(way_between, cmake_dir, get_option('includedir'), check: true).stdout(),
  'STATIC_LIBRARIES': ';'.join(static_link_libraries),
}
foreach name : ['hadvppm-config.cmake', 'hadvppm-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_facts,
    install_dir: cmake_dir,
  )
endforeach

cmake_facts = {
  'VERSION': meson.project_version(),
  'INCLUDE_DIR': get_option('prefix') / get_option('includedir'),
  'STATIC_LIBRARIES': ';'.join(static_link_libraries),
}
foreach name : ['hadvppm-config.cmake', 'hadvppm-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: cmake_facts,
    install_dir: get_option('libdir') / 'cmake' / 'hadvppm',
  )
endforeach

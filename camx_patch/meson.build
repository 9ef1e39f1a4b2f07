launchers = files('hadvppm-compare-camx.in', 'hadvppm-patch-camx.in')
launcher_facts = {'VERSION': meson.project_version(), 'STATIC_LIBRARIES': ' '.join(static_link_libraries)}

# These link CAMx with the library in the build folder. The tests use them.
foreach launcher : launchers
  configure_file(
    input: launcher,
    output: '@BASENAME@',
    configuration: launcher_facts + {
      'PACKAGE_PARENT': meson.current_source_dir(),
      'BINDINGS_DIR': meson.project_source_root() / 'fortran' / 'hadvppm_mod',
      'LIBRARY_DIR': meson.project_build_root() / 'libhadvppm',
    },
  )
endforeach
subdir('installed')
install_subdir('glue', install_dir: data_dir)
install_data('../fortran/hadvppm_mod/raw.f90', install_dir: data_dir / 'glue')
foreach package : ['hadvppm_compare_camx', 'hadvppm_patch_camx']
  install_subdir(package, install_dir: data_dir, exclude_directories: '__pycache__')
endforeach

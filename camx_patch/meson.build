launcher = files('launcher.py.in')
launcher_facts = {'VERSION': meson.project_version(), 'STATIC_LIBRARIES': ' '.join(static_link_libraries)}

# This one links CAMx with the library in the build folder. The tests use it.
patcher = configure_file(
  input: launcher,
  output: 'hadvppm-patch-camx',
  configuration: launcher_facts + {
    'PACKAGE_PARENT': meson.current_source_dir(),
    'BINDINGS_DIR': meson.project_source_root() / 'fortran' / 'hadvppm_mod',
    'LIBRARY_DIR': meson.project_build_root() / 'libhadvppm',
  },
)
subdir('installed')
install_subdir('glue', install_dir: data_dir)
install_data('../fortran/hadvppm_mod/raw.f90', install_dir: data_dir / 'glue')
install_subdir('hadvppm_patch_camx', install_dir: data_dir, exclude_directories: '__pycache__')

launcher = files('launcher.py.in')
static_libraries = {'STATIC_LIBRARIES': ' '.join(static_link_libraries)}

# This one links CAMx with the library in the build folder. The tests use it.
patcher = configure_file(
  input: launcher,
  output: 'hadvppm-patch-camx',
  configuration: static_libraries + {
    'PACKAGE_PARENT': meson.current_source_dir(),
    'MODULE_DIR': meson.project_source_root() / 'fortran',
    'LIBRARY_DIR': meson.project_build_root() / 'libhadvppm',
  },
)
subdir('installed')
install_subdir('glue', install_dir: data_dir)
install_subdir('hadvppm_patch_camx', install_dir: data_dir, exclude_directories: '__pycache__')

install_subdir(
  'hadvppm',
  install_dir: python.get_install_dir(),
  exclude_directories: '__pycache__',
)

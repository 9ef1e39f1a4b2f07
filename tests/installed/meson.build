# These build afresh with every optional part, and pip needs its index.
foreach name, suite : {
  'prefix': 'install',
  'wheel': 'install',
  'broken_compilers': 'install',
  'from_source': 'install',
  'old_compilers': 'old',
}
  test(
    'installed, ' + name.replace('_', ' '),
    test_python,
    args: unittest + ('test_' + name),
    suite: suite,
    workdir: meson.current_source_dir(),
    timeout: 900,
  )
endforeach

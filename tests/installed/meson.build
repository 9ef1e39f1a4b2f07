# These build afresh with every optional part, and pip needs its index. The longest start first.
foreach name, suite : {
  'old_compilers': 'old',
  'broken_compilers': 'install',
  'wheel': 'install',
  'prefix': 'install',
  'from_source': 'install',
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

# These build afresh with every optional part, and pip needs its index.
foreach name : ['prefix', 'wheel']
  test(
    'installed ' + name,
    test_python,
    args: unittest + ('test_' + name),
    suite: 'install',
    workdir: meson.current_source_dir(),
    timeout: 900,
  )
endforeach

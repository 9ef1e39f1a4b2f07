# The library looks for its GPU modules in a folder of this name beside itself, installed or not.
gpu_modules = []
foreach name, tools : gpu_toolchains
  gpu_modules += custom_target(
    input: gpu_objects[name],
    output: 'hadvppm-@0@.so'.format(name),
    command: [tools['compiler'], '-shared', tools['args'], tools['targets'][0], '@INPUT@', tools['link_args'], '-o', '@OUTPUT@'],
    install: true,
    install_dir: library_dir / 'hadvppm',
    install_tag: 'runtime',
  )
endforeach

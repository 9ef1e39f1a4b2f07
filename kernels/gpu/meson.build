# Meson's own CUDA support does not track headers, and it has none for HIP.
gpu_kernel_source = files('device/kernels.cu')
gpu_host_sources = files(
  'advection.cpp',
  'batch_buffers.cpp',
  'device_flow.cpp',
  'module.cpp',
  'pipeline.cpp',
  'runtime/device_choice.cpp',
  'runtime/pins.cpp',
  'runtime/profiler.cpp',
  'runtime/resources.cpp',
  'runtime/transfer.cpp',
)
amd_guard_args = ['-Wl,--wrap=__hipRegisterFatBinary,--wrap=__hipRegisterFunction']
gpu_args = [
  '-std=c++17',
  '-O3',
  '-I' + meson.project_build_root(),
  '-I' + meson.project_source_root() / 'kernels',
  '-I' + meson.project_source_root() / 'libhadvppm' / 'include',
]
subnormal_modes = ['keeping_subnormals', 'flushing_subnormals']

# In 'target', @0@ is an architecture and @1@ is its virtual form.
vendors = {
  'cuda': {
    'programs': ['nvcc', '/usr/local/cuda/bin/nvcc'],
    'remedy': 'put nvcc from the CUDA toolkit on the PATH',
    'asked_for': get_option('nvidia_architectures'),
    'defaults': ['sm_70', 'sm_75', 'sm_80', 'sm_86', 'sm_90'],
    'samples': ['sm_90', 'sm_80'],
    # Later cards compile PTX for themselves. Many have weak float64, so it must be PTX that divides
    # by six (see lanes/gpu.h).
    'portable': ['compute_86', 'compute_75'],
    'prefix': 'sm_',
    'target': '--generate-code=arch=@1@,code=@0@',
    'dry_run': ['--dryrun', '-c', files('trial.cu')],
    'args': ['-Wno-deprecated-gpu-targets', '-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra'],
    'host_sources': gpu_host_sources,
    'host_args': [],
    'exact_args': ['--fmad=false', '--prec-div=true'],
    'spill_args': ['-Xptxas=--warn-on-spills,--warn-on-local-memory-usage']
    + (get_option('werror') ? ['-Xptxas=--warning-as-error'] : []),
    'keeping_subnormals': ['--ftz=false'],
    'flushing_subnormals': ['--ftz=true'],
    'link_args': ['--cudart=static', '-Xlinker=--version-script=' + exports, '-ldl', '-lpthread'],
  },
  'hip': {
    'programs': ['hipcc', '/opt/rocm/bin/hipcc'],
    'remedy': 'put hipcc from ROCm on the PATH (Debian: hipcc libamdhip64-dev rocm-device-libs)',
    'asked_for': get_option('amd_architectures'),
    'defaults': ['gfx906', 'gfx908', 'gfx90a', 'gfx926', 'gfx928', 'gfx942', 'gfx1030', 'gfx1100'],
    'samples': ['gfx90a', 'gfx906'],
    'portable': [],
    'prefix': 'gfx',
    'target': '--offload-arch=@0@',
    'dry_run': ['--cuda-device-only', '-nogpuinc', '-E', '-x', 'hip', '/dev/null'],
    'args': ['-DRUNTIME_HIP', '-fPIC', '-fvisibility=hidden', '-Wall', '-Wextra'],
    'host_sources': gpu_host_sources + files('runtime/amd_cards.cpp', 'runtime/amd_guard.cpp'),
    # As HIP, not as C++: from ROCm 6.2, only then does hipcc find its own headers.
    # With no device pass, clang 19 would give every object the same identifying symbol.
    'host_args': ['--cuda-host-only', '-Xclang', '-cuid=@BASENAME@'],
    'exact_args': ['-ffp-contract=off', '-fhip-fp32-correctly-rounded-divide-sqrt'],
    'spill_args': [], # a test finds spills in the objects
    'keeping_subnormals': ['-fno-gpu-flush-denormals-to-zero'],
    'flushing_subnormals': ['-fgpu-flush-denormals-to-zero'],
    'link_args': ['-Wl,--version-script=' + exports, '-pthread', '-ldl', '-frtlib-add-rpath'] + amd_guard_args,
  },
}

cards = run_command('sh', files('cards.sh'), check: true).stdout()
all_architectures = get_option('all_architectures') or cards.contains('unknown architecture')

gpu_toolchains = {}
toolkits = []
foreach name, tools : vendors
  compiler = find_program(tools['programs'], required: get_option(name))
  if not compiler.found()
    left_out += get_option(name).allowed() ? '@0@: @1@'.format(name.to_upper(), tools['remedy']) : []
    continue
  endif

  # What the user asks for must build. All else needs a compiler that knows it.
  architectures = tools['asked_for']
  own_cards = []
  foreach card : cards.split('\n')
    own_cards += card.startswith(tools['prefix']) ? card.split(',')[0] : []
  endforeach
  # Of each list of alternatives, the first that the compiler knows is taken.
  wishes = own_cards
  if architectures.length() == 0 and all_architectures
    wishes = tools['defaults'] + own_cards + [tools['portable']]
  elif architectures.length() == 0 and own_cards.length() == 0
    wishes = [tools['samples']]
  endif
  foreach wish : wishes
    alternatives = []
    alternatives += wish
    # A card that is newer than the compiler can still run PTX.
    alternatives += wish in own_cards ? tools['portable'] : []
    foreach candidate : alternatives
      # AMD's names may end in features, as in gfx90a:xnack-.
      if candidate in architectures or ','.join(architectures).contains(candidate + ':')
        break
      endif
      target = tools['target'].format(candidate, candidate.replace('sm_', 'compute_'))
      if run_command(compiler, target, tools['dry_run'], check: false).returncode() == 0
        architectures += candidate
        break
      endif
    endforeach
  endforeach
  # If the compiler refused them all, the trial will say why.
  architectures = architectures.length() > 0 ? architectures : tools['samples']
  targets = []
  foreach architecture : architectures
    targets += tools['target'].format(architecture, architecture.replace('sm_', 'compute_'))
  endforeach

  trial = run_command(
    compiler,
    gpu_args,
    tools['args'],
    tools['asked_for'].length() > 0 ? targets : targets[0],
    ['-shared', files('trial.cu'), '-o', meson.current_build_dir() / 'trial.so'],
    tools['link_args'],
    check: false,
  )
  if trial.returncode() != 0
    problem = '@0@: @1@ fails; see docs/troubleshooting.md: @2@'.format(
      name.to_upper(),
      compiler.full_path(),
      trial.stderr().strip().split('\n')[0],
    )
    assert(not get_option(name).enabled(), problem)
    left_out += problem
    continue
  endif
  gpu_toolchains += {name: tools + {'compiler': compiler, 'architectures': architectures, 'targets': targets}}
  toolkits += [
    '@0@, for @1@'.format(compiler.full_path(), ' '.join(architectures)),
    run_command(compiler, '--version', check: false).stdout().strip().split('\n'),
  ]
endforeach
configure_file(output: 'toolkits.txt', command: ['printf', '%s\n', toolkits], capture: true)

gpu_objects = {}
foreach name, tools : gpu_toolchains
  compile = [tools['compiler'], gpu_args, tools['args'], '-MD', '-MF', '@DEPFILE@']
  in_and_out = ['-c', '@INPUT@', '-o', '@OUTPUT@']
  built_for = name == 'hip' ? ['-DAMD_ARCHITECTURES=' + ','.join(tools['architectures'])] : []
  made = []
  foreach source : tools['host_sources']
    made += custom_target(
      input: source,
      output: name + '_@BASENAME@.o',
      depfile: name + '_@BASENAME@.d',
      command: [compile, tools['targets'][0], tools['host_args'], built_for, in_and_out],
    )
  endforeach
  foreach mode : subnormal_modes
    arithmetic = [tools['exact_args'], tools[mode], '-DSUBNORMAL_MODE=' + mode]
    made += custom_target(
      input: gpu_kernel_source,
      output: '@0@_@1@.o'.format(name, mode),
      depfile: '@0@_@1@.d'.format(name, mode),
      command: [compile, tools['targets'], arithmetic, tools['spill_args'], in_and_out],
    )
  endforeach
  gpu_objects += {name: made}
endforeach

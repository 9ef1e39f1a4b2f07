# Meson's own CUDA support does not track headers, and it has none for HIP.
gpu_kernel_source = files('kernels.cu')
gpu_module_source = files('module.cpp')
gpu_args = [
  '-std=c++17',
  '-O3',
  '-I' + meson.project_build_root(),
  '-I' + meson.project_source_root() / 'kernels',
  '-I' + meson.project_source_root() / 'libhadvppm' / 'include',
]
subnormal_modes = ['keeping_subnormals', 'flushing_subnormals']
gpu_toolchains = {}

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('cuda'))
if nvcc.found()
  targets = []
  foreach architecture : get_option('nvidia_architectures')
    virtual = architecture.replace('sm_', 'compute_')
    targets += '--generate-code=arch=@0@,code=@1@'.format(virtual, architecture)
  endforeach
  gpu_toolchains += {
    'cuda': {
      'compiler': nvcc,
      'targets': targets,
      'args': [],
      'exact_args': ['--fmad=false', '--prec-div=true'],
      'host_args': ['-Xcompiler=-fPIC,-fvisibility=hidden,-Wall,-Wextra'],
      'module_args': [],
      'keeping_subnormals': ['--ftz=false'],
      'flushing_subnormals': ['--ftz=true'],
      'link_args': ['--cudart=static', '-Xlinker=--version-script=' + exports, '-ldl'],
    },
  }
endif

hipcc = find_program('hipcc', '/opt/rocm/bin/hipcc', required: get_option('hip'))
if hipcc.found()
  targets = []
  foreach architecture : get_option('amd_architectures')
    targets += '--offload-arch=' + architecture
  endforeach
  gpu_toolchains += {
    'hip': {
      'compiler': hipcc,
      'targets': targets,
      'args': ['-DRUNTIME_HIP'],
      'exact_args': ['-ffp-contract=off', '-fhip-fp32-correctly-rounded-divide-sqrt'],
      'host_args': ['-fPIC', '-fvisibility=hidden', '-Wall', '-Wextra'],
      'module_args': ['-x', 'c++', '-D__HIP_PLATFORM_AMD__'],
      'keeping_subnormals': ['-fno-gpu-flush-denormals-to-zero'],
      'flushing_subnormals': ['-fgpu-flush-denormals-to-zero'],
      'link_args': ['-Wl,--version-script=' + exports, '-pthread'],
    },
  }
endif

# A compiler that is present may not know a target, or may lack a C++ compiler that it accepts.
usable_toolchains = {}
foreach name, remedy : {
  'cuda': 'put nvcc from the CUDA toolkit on the PATH',
  'hip': 'put hipcc from ROCm on the PATH (Debian: hipcc libamdhip64-dev rocm-device-libs)',
}
  if name not in gpu_toolchains
    left_out += '@0@: @1@'.format(name.to_upper(), remedy)
    continue
  endif
  tools = gpu_toolchains[name]
  trial = run_command(
    tools['compiler'],
    gpu_args,
    tools['args'],
    tools['targets'],
    tools['host_args'],
    ['-shared', files('trial.cu'), '-o', meson.current_build_dir() / 'trial.so'],
    tools['link_args'],
    check: false,
  )
  if trial.returncode() == 0
    usable_toolchains += {name: tools}
    continue
  endif
  problem = '@0@: @1@ fails; see docs/troubleshooting.md: @2@'.format(
    name.to_upper(),
    tools['compiler'].full_path(),
    trial.stderr().strip().split('\n')[0],
  )
  assert(not get_option(name).enabled(), problem)
  left_out += problem
endforeach
gpu_toolchains = usable_toolchains

gpu_objects = {}
foreach name, tools : gpu_toolchains
  compile = [tools['compiler'], gpu_args, tools['args'], tools['host_args'], tools['targets']]
  outputs = ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
  made = [
    custom_target(
      input: gpu_module_source,
      output: name + '_module.o',
      depfile: name + '_module.d',
      command: [compile, tools['module_args'], outputs],
    ),
  ]
  foreach mode : subnormal_modes
    made += custom_target(
      input: gpu_kernel_source,
      output: '@0@_@1@.o'.format(name, mode),
      depfile: '@0@_@1@.d'.format(name, mode),
      command: [compile, tools['exact_args'], tools[mode], '-DSUBNORMAL_MODE=' + mode, outputs],
    )
  endforeach
  gpu_objects += {name: made}
endforeach

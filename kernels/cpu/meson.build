if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {'sse2': [], 'avx2': ['-mavx2'], 'avx512': ['-mavx512f']}
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'neon': []}
else
  error('hadvppm supports x86-64 and 64-bit Arm')
endif

vector_source = files('vector.c')
vector_args = {}
cpu_kernels = {}
foreach name, flags : instruction_sets + {'scalar': []}
  vector_args += {
    name: [
      '-DLANES_' + name.to_upper(),
      '-DKERNELS_NAME="@0@"'.format(name),
      '-DKERNELS_SYMBOL=hadvppm_@0@_kernels'.format(name),
    ],
  }
  cpu_kernels += {
    name: static_library(
      name,
      name == 'scalar' ? 'scalar.c' : vector_source,
      c_args: exact_args + flags + vector_args[name],
      include_directories: private_include,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ),
  }
endforeach

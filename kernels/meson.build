status_source = files('common/status.c')
kernel_sources = status_source + files(
  'chemistry/program.c',
  'chemistry/reference.c',
  'cpu/backend.c',
  'cpu/choice.c',
  'cpu/columns/tasks.c',
  'cpu/horizontal/tasks.c',
  'cpu/state.c',
  'cpu/threads.c',
  'reference/diffusion.c',
  'reference/horizontal.c',
  'reference/tracers.c',
  'reference/vertical.c',
)

if host_machine.cpu_family() == 'x86_64'
  instruction_sets = {'sse2': [], 'avx2': ['-mavx2'], 'avx512': ['-mavx512f']}
elif host_machine.cpu_family() == 'aarch64'
  instruction_sets = {'neon': []}
else
  error('hadvppm supports x86-64 and 64-bit Arm')
endif

vector_source = files('cpu/horizontal/kernels_tmpl.c', 'cpu/columns/kernels_tmpl.c')
vector_source += files('chemistry/kernel_tmpl.c')
# gcc does not interleave the stages of the sweep's pipeline for x86 unless it is asked to.
scheduling = cc.get_id() == 'gcc' ? ['-fschedule-insns', '-fsched-pressure'] : []
vector_args = {}
vector_kernels = {}
cpu_backends = ['scalar']
foreach name, flags : instruction_sets
  cpu_backends += name
  vector_args += {
    name: [
      '-DLANES_' + name.to_upper(),
      '-DUSE_VECTOR_KERNELS=hadvppm_use_' + name,
      '-DCOLUMN_KERNELS=hadvppm_columns_' + name,
      '-DCHEMISTRY_KERNEL=hadvppm_chemistry_' + name,
    ],
  }
  vector_kernels += {
    name: static_library(
      name,
      vector_source,
      c_args: exact_args + scheduling + flags + vector_args[name],
      include_directories: private_include,
      gnu_symbol_visibility: 'hidden',
      pic: true,
    ),
  }
endforeach

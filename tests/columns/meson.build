column_support = declare_dependency(
  link_with: static_library('column_cases', 'column_cases.c', dependencies: test_support),
  dependencies: test_support,
)
in_suite = usual + {'suite': 'columns'}

# Each takes a back end as its argument.
programs = {}
foreach name : ['results', 'general_rules', 'host', 'bad_input', 'step_files']
  programs += {name: executable('column_' + name, name + '.c', dependencies: [column_support, hadvppm])}
endforeach
foreach backend : cpu_backends
  foreach name : ['results', 'general_rules', 'host']
    test('column @0@ on @1@'.format(name, backend), programs[name], args: backend, kwargs: in_suite)
  endforeach
endforeach
test('column bad_input', programs['bad_input'], kwargs: in_suite)
test('column step_files', programs['step_files'], kwargs: in_suite)

memory = executable(
  'column_memory',
  'memory.c',
  link_args: '-Wl,--wrap=malloc,--wrap=aligned_alloc',
  dependencies: [column_support, hadvppm_static],
)
test('column allocations', memory, args: ['cpu', 'allocation'], kwargs: in_suite)
test('huge columns', memory, args: ['cpu', 'huge'], suite: 'slow', kwargs: usual)

if have_fake_gpu
  test(
    'column calls on the fake GPU',
    programs['host'],
    args: ['cuda', 'every_stage'],
    env: on_fake_gpu,
    depends: fake_gpu_parts,
    kwargs: in_suite,
  )
endif

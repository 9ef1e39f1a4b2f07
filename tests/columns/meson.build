column_support = declare_dependency(
  link_with: static_library('column_cases', 'column_cases.c', dependencies: test_support),
  dependencies: test_support,
)

# Each takes a back end as its argument.
column_programs = {}
foreach name : ['results']
  program = executable('column_' + name, name + '.c', dependencies: [column_support, hadvppm])
  column_programs += {name: program}
  foreach backend : cpu_backends
    test('columns: @0@ on @1@'.format(name, backend), program, args: backend, suite: 'columns', kwargs: usual)
  endforeach
endforeach

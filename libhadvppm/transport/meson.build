transport_sources = files(
  'arguments.c',
  'batch.c',
  'call.c',
  'counting.c',
  'substep.c',
  'values.c',
  'workspace.c',
)

usual = {'workdir': meson.current_source_dir(), 'timeout': 600}
sanitized = get_option('b_sanitize') != 'none'
test_python = find_program('python3')
unittest = ['-B', '-m', 'unittest']

test_args = exact_args + ['-D_GNU_SOURCE']
test_include = [public_include, include_directories('support', '..' / 'kernels')]
test_support = declare_dependency(
  link_with: static_library(
    'support',
    'support/cases.c',
    'support/check.c',
    replay_source,
    c_args: test_args,
    include_directories: test_include,
  ),
  compile_args: test_args,
  include_directories: test_include,
  dependencies: [libm, threads],
)

subdir('core')
subdir('gpu')
subdir('columns')
subdir('chemistry')
subdir('transport')
if have_fortran
  subdir('fortran')
endif
if mpi.found()
  subdir('mpi')
endif
if not meson.is_cross_build()
  subdir('bench')
  subdir('camx')
  subdir('python')
  subdir('manual')
  subdir('installed')
endif

# Each takes a back end as its argument, so a new back end inherits them all.
backend_programs = {}
foreach name : ['results', 'host', 'bad_input', 'every_cell', 'sweeps', 'tracers', 'general_rules']
  backend_programs += {
    name: executable(name, name + '.c', dependencies: [test_support, hadvppm, openmp]),
  }
endforeach

unpacked = []
foreach name : ['apportionment_720', 'apportionment_halo']
  unpacked += custom_target(
    input: '../vectors/probing/@0@.npz'.format(name),
    output: name,
    command: [test_python, '-m', 'zipfile', '-e', '@INPUT@', '@OUTPUT@'],
  )
endforeach
cpu_programs = backend_programs + {
  'stored_tracers': executable(
    'stored_tracers',
    'stored_tracers.c',
    c_args: '-DUNPACKED="@0@"'.format(meson.current_build_dir()),
    link_depends: unpacked,
    dependencies: [test_support, hadvppm],
  ),
  'line': executable('line', 'line.c', dependencies: [test_support, hadvppm]),
}

foreach backend : cpu_backends
  foreach name, program : cpu_programs
    test('@0@ on @1@'.format(name, backend), program, args: backend, suite: 'core', kwargs: usual)
  endforeach
endforeach

foreach backend : host_machine.cpu_family() == 'x86_64' ? ['avx2', 'avx512'] : []
  lifted_products = executable(
    'lifted_products_' + backend,
    'lifted_products.c',
    c_args: exact_args + instruction_sets[backend] + vector_args[backend],
    include_directories: private_include,
    dependencies: [test_support, hadvppm_static],
  )
  test('lifted products on ' + backend, lifted_products, args: backend, suite: 'core', kwargs: usual)
endforeach

huge = executable('huge', 'huge.c', dependencies: [test_support, hadvppm])
test('huge on cpu', huge, suite: 'slow', kwargs: usual)

foreach name : ['choice', 'step_files']
  program = executable(name, name + '.c', dependencies: [test_support, hadvppm])
  test(name, program, suite: 'core', kwargs: usual)
endforeach

if openmp.found() and not meson.is_cross_build()
  test(
    'forks',
    executable('forks', 'forks.c', dependencies: [test_support, hadvppm_static, cc.find_library('dl')]),
    env: {'LIBRARY': libhadvppm.full_path()},
    depends: libhadvppm,
    suite: 'core',
    kwargs: usual,
  )
  foreach name, how : {
    'uses_one_call_to_share_work': [libhadvppm, 'core'],
    'is_right_beside_intels': [backend_programs['results'], 'old'],
  }
    arguments = [files('test_openmp.py'), name, how[0]]
    test('OpenMP ' + name, test_python, args: arguments, suite: how[1], kwargs: usual)
  endforeach
endif

gnu_regions = openmp.found() and cc.get_id() == 'gcc'
resources = executable(
  'resources',
  'resources.c',
  c_args: gnu_regions ? ['-DCOUNT_GNU_REGIONS'] : [],
  link_args: ['-Wl,--wrap=malloc,--wrap=calloc,--wrap=aligned_alloc,--wrap=GOMP_parallel'],
  dependencies: [test_support, hadvppm_static],
)
test('resources', resources, suite: 'core', kwargs: usual)

emulation = get_option('avx512_emulation').require(host_machine.cpu_family() == 'x86_64')
have_emulation = cc.has_header('simde/x86/avx512.h', required: emulation)
if have_emulation
  emulated_kernels = static_library(
    'emulated_kernels',
    vector_source,
    c_args: exact_args + vector_args['avx512'] + ['-Wno-psabi'],
    include_directories: [include_directories('../emulated_avx512', is_system: true), private_include],
    override_options: ['optimization=1'],
  )
  emulated_results = executable(
    'emulated_results',
    'results.c',
    'sweeps.c',
    'tracers.c',
    'general_rules.c',
    '../chemistry/mechanisms.c',
    '../chemistry/solutions.c',
    core_sources,
    gpu_absent,
    c_args: '-D__builtin_cpu_supports(feature)=1',
    include_directories: private_include,
    link_with: [emulated_kernels, vector_kernels['avx2'], vector_kernels['sse2']],
    dependencies: test_support,
  )
  test('results on emulated avx512', emulated_results, args: 'avx512', suite: 'core', kwargs: usual)
elif host_machine.cpu_family() == 'x86_64'
  left_out += 'tests of avx512 by emulation: install SIMDe (Debian: libsimde-dev)'
endif

weather_support = declare_dependency(
  link_with: static_library('weather_cases', 'weather_cases.c', dependencies: test_support),
  include_directories: include_directories('.'),
  dependencies: test_support,
)
transport_test = usual + {'suite': 'transport'}

transport_results = executable(
  'transport_results',
  'promises.c',
  'solutions.c',
  dependencies: [weather_support, hadvppm],
)
foreach backend : cpu_backends
  test('transport on ' + backend, transport_results, args: backend, kwargs: transport_test)
endforeach
if have_fake_gpu
  test(
    'transport beside the fake GPU',
    transport_results,
    args: ['cuda', 'no_result_depends'],
    env: on_fake_gpu,
    depends: fake_gpu_parts,
    kwargs: transport_test,
  )
endif

transport_bad_input = executable(
  'transport_bad_input',
  'bad_input.c',
  link_args: '-Wl,--wrap=aligned_alloc',
  dependencies: [weather_support, hadvppm_static],
)
test('transport bad_input', transport_bad_input, kwargs: transport_test)

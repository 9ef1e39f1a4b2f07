chemistry_results = executable(
  'chemistry_results',
  'mechanisms.c',
  'solutions.c',
  'bad_input.c',
  dependencies: [test_support, hadvppm],
)
foreach backend : cpu_backends
  test('chemistry on ' + backend, chemistry_results, args: backend, suite: 'chemistry', kwargs: usual)
endforeach

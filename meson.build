project(
  'hadvppm',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11',
    'buildtype=release',
    'warning_level=2',
    'libdir=lib',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
libm = cc.find_library('m')
threads = dependency('threads')
wheel = get_option('wheel')
data_dir = get_option('datadir') / 'hadvppm'
left_out = [] # each optional part that was wanted and not found, and how to get it
old_meson = meson.version().version_compare('<1.6')
meson_remedy = ' Meson 1.6, and this is @0@; ./run downloads it when it can'.format(meson.version())

# Installed files name each other by relative paths, so that a prefix can be moved or copied.
# This command takes two folders of the prefix, and prints the way from the first to the second.
way_between = [
  find_program('python3'),
  '-c',
  'import sys, os.path as p; _, top, a, b = sys.argv; print(p.relpath(p.join(top, b), p.join(top, a)), end="")',
  get_option('prefix'),
]

configure_file(
  output: 'build_facts.h',
  configuration: {
    'HADVPPM_VERSION': '"@0@"'.format(meson.project_version()),
  },
)
add_project_arguments('-D_XOPEN_SOURCE=700', '-Wshadow', '-Wvla', language: 'c')
if meson.is_subproject() and get_option('optimization') != '3'
  # The parent's build type can apply here too, and a debug build would make the kernels many times slower.
  add_project_arguments('-O3', language: 'c')
endif

# Given for each target, so that they come after the user's CFLAGS. Linking with fast math, which
# -Ofast includes, would switch on flush-to-zero in every program that loads the library.
exact_args = ['-fno-fast-math', '-ffp-contract=off']
exact_link_args = ['-O3', '-fno-fast-math', '-fno-unsafe-math-optimizations']

public_include = include_directories('libhadvppm/include')
private_include = [public_include, include_directories('.', 'kernels', 'libhadvppm')]

openmp = dependency('openmp', language: 'c', required: get_option('openmp'))
if not openmp.found() and get_option('openmp').allowed()
  left_out += 'threads: use gcc, or install OpenMP for clang (Debian: libomp-dev)'
endif

have_fortran = not wheel and add_languages('fortran', native: false, required: get_option('fortran'))
if have_fortran
  fc = meson.get_compiler('fortran')
  # To pass on an absent optional array, gfortran does sums on unset strides and discards them.
  with_ubsan = get_option('b_sanitize').contains('undefined')
  fortran_sanitizer_args = with_ubsan ? ['-fno-sanitize=signed-integer-overflow'] : []
  add_project_arguments(fortran_sanitizer_args, language: 'fortran')
elif not wheel and get_option('fortran').allowed()
  remedy = 'Fortran: install gfortran, or name a compiler that works in FC'
  left_out += remedy + (old_meson ? '. ifx and flang need' + meson_remedy : '')
endif

library_dir = get_option('libdir')
if wheel
  python = import('python').find_installation(pure: false)
  library_dir = python.get_install_dir() / 'hadvppm' / 'lib'
endif

subdir('kernels')
subdir('libhadvppm')
subdir('kernels/gpu')
subdir('libhadvppm/hadvppm')
if wheel
  subdir('bindings/python')
  subdir_done()
endif

# The wrappers name the MPI that the user has loaded. Debian's pkg-config file omits mpi_f08.
mpi = dependency('mpi', language: 'c', method: 'config-tool', required: get_option('mpi'))
if mpi.found()
  subdir('libhadvppm/mpi')
elif get_option('mpi').allowed()
  mpicc = find_program('mpicc', required: false)
  if not mpicc.found()
    left_out += 'MPI: put mpicc on the PATH (Debian: libopenmpi-dev)'
  elif old_meson and run_command(mpicc, '--showme:version', check: false).returncode() != 0
    left_out += 'MPI: @0@ is not Open MPI. MPICH and its kin need'.format(mpicc.full_path()) + meson_remedy
  else
    left_out += 'MPI: Meson gets no flags from @0@; see meson-logs/meson-log.txt'.format(mpicc.full_path())
  endif
endif
subdir('fortran')

if meson.is_subproject()
  # A parent project gets the libraries alone, under the names that pkg-config has for them.
  meson.override_dependency('hadvppm', hadvppm, static: false)
  meson.override_dependency('hadvppm', hadvppm_static, static: true)
  foreach name, built : {
    'mpi': mpi.found(),
    'fortran': have_fortran,
    'mpi-fortran': have_fortran and have_mpi_module,
  }
    if built
      meson.override_dependency('hadvppm-' + name, get_variable('hadvppm_' + name.underscorify()))
    endif
  endforeach
else
  subdir('camx_patch')
  subdir('cmake')
  subdir('bench')
  alias_target('benchmark-and-modules', bench, gpu_modules)
  if get_option('tests')
    subdir('tests')
    subdir('examples')
  endif
endif

summary('Left out', left_out.length() > 0 ? left_out : 'nothing')
configure_file(output: 'left-out.txt', command: ['printf', '%s\n', left_out], capture: true)

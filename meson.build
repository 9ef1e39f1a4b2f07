project(
  'hadvppm',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2', 'libdir=lib'],
)

cc = meson.get_compiler('c')
pkgconfig = import('pkgconfig')
python = import('python').find_installation(pure: false)
libm = cc.find_library('m')
threads = dependency('threads')

configure_file(
  output: 'build_facts.h',
  configuration: {
    'HADVPPM_VERSION': '"@0@"'.format(meson.project_version()),
    'HIP_ARCHITECTURES': '"@0@"'.format(','.join(get_option('amd_architectures'))),
  },
)
add_project_arguments('-D_XOPEN_SOURCE=700', '-Wshadow', '-Wvla', language: 'c')

# Given for each target, so that they come after the user's CFLAGS. Linking with fast math, which
# -Ofast includes, would switch on flush-to-zero in every program that loads the library.
exact_args = ['-fno-fast-math', '-ffp-contract=off']
exact_link_args = ['-O3', '-fno-fast-math', '-fno-unsafe-math-optimizations']

public_include = include_directories('libhadvppm/include')
private_include = [public_include, include_directories('.', 'kernels', 'libhadvppm')]

openmp = dependency('openmp', language: 'c', required: get_option('openmp'))
have_fortran = add_languages('fortran', native: false, required: get_option('fortran'))

subdir('kernels/cpu')
subdir('libhadvppm')
subdir('kernels/gpu')
module_dir = get_option('libdir') / 'hadvppm'
subdir('libhadvppm/hadvppm')
if have_fortran
  subdir('fortran')
endif
subdir('bench')
if get_option('tests')
  subdir('tests')
endif

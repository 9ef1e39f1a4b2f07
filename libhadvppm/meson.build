subdir('transport')
core_sources = kernel_sources + transport_sources + files(
  'arrays.c',
  'backend_choice.c',
  'chemistry.c',
  'columns.c',
  'device_memory.c',
  'diffusion.c',
  'fastest.c',
  'flow.c',
  'grid.c',
  'job.c',
  'line.c',
  'solver.c',
  'step.c',
  'step_file.c',
  'tracers.c',
  'vertical.c',
)
gpu_absent = files('gpu_absent.c')

core = static_library(
  'core',
  core_sources,
  c_args: exact_args,
  include_directories: private_include,
  dependencies: openmp,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
objects = [core.extract_all_objects(recursive: false)]
foreach name, kernels : vector_kernels
  objects += kernels.extract_all_objects(recursive: false)
endforeach

exports = meson.current_source_dir() / 'exports.map'
export_args = ['-Wl,--version-script=' + exports]
libhadvppm = shared_library(
  'hadvppm',
  'gpu_loader.c',
  'gpu_self_test.c',
  objects: objects,
  c_args: exact_args,
  include_directories: private_include,
  dependencies: [openmp, threads, libm, cc.find_library('dl')],
  link_args: exact_link_args + export_args,
  link_depends: exports,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: library_dir,
  # A wheel cannot hold the symbolic links that go with a version.
  kwargs: wheel ? {} : {'version': meson.project_version(), 'soversion': '0'},
)
if wheel
  subdir_done()
endif

libhadvppm_static = static_library(
  'hadvppm',
  gpu_absent,
  objects: objects,
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  install: true,
)

hadvppm = declare_dependency(link_with: libhadvppm, include_directories: public_include)
hadvppm_static = declare_dependency(
  link_with: libhadvppm_static,
  include_directories: public_include,
  dependencies: [openmp, libm],
)

# What a static link needs besides, by name: the host's compiler may not know -fopenmp.
static_link_libraries = ['-lm']
if openmp.found()
  # Once any thread function is linked, libgfortran calls all of these. It names them only weakly,
  # so a static link would leave them null.
  weakly_named = [
    'cond_broadcast', 'cond_destroy', 'cond_init', 'cond_wait', 'create', 'getspecific', 'join',
    'key_create', 'key_delete', 'mutex_destroy', 'mutex_init', 'mutex_lock', 'mutex_trylock',
    'mutex_unlock', 'self', 'setspecific',
  ]
  static_link_libraries = [
    '-Wl,-u,pthread_' + ',-u,pthread_'.join(weakly_named),
    cc.get_id() == 'gcc' ? '-lgomp' : '-lomp',
    '-lpthread',
    '-ldl',
    '-lm',
  ]
endif

install_headers('include/hadvppm.h', 'include/hadvppm_chemistry.h')
pkgconfig.generate(
  name: 'hadvppm',
  description: 'Transport for any model (advection, diffusion and dry deposition), and with the same bits as CAMx',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lhadvppm'],
  libraries_private: static_link_libraries,
)

if not python_tests.allowed()
  subdir_done()
endif

sample_libraries = [libhadvppm]
sample_env = {'HADVPPM_BACKEND': 'cpu', 'MPLBACKEND': 'agg', 'SAMPLE_CC': ' '.join(cc.cmd_array())}
if mpi.found()
  sample_libraries += libhadvppm_mpi.get_shared_lib()
  sample_env += under_mpi + {'SAMPLE_MPICC': 'mpicc'}
endif
if have_fortran
  sample_libraries += libhadvppm_fortran.get_shared_lib()
  sample_env += {'SAMPLE_FC': ' '.join(fc.cmd_array())}
endif
if have_fortran_mpi
  sample_libraries += libhadvppm_mpi_fortran.get_shared_lib()
  sample_env += {'SAMPLE_MPIFORT': 'mpifort'}
endif
paths = []
foreach library : sample_libraries
  paths += library.full_path()
endforeach
sample_env += {
  'LIBRARIES': ':'.join(paths),
  'PYTHONPATH': python_env['PYTHONPATH'] + ':' + meson.project_source_root() / 'tests' / 'python',
}

test(
  'the samples in the manual',
  test_python,
  args: pytest + files('test_samples.py'),
  env: python_env + sample_env,
  depends: sample_libraries,
  suite: 'manual',
  kwargs: usual,
)

libhadvppm_fortran = shared_library('hadvppm_fortran', 'hadvppm_mod.f90', dependencies: hadvppm)

# A user's project, made of the examples.
cmake_minimum_required(VERSION 3.13)
project(user C Fortran)

find_package(MPI REQUIRED)
if(FROM_SOURCE) # hadvppm's folder, and one to build it in
  add_subdirectory(${FROM_SOURCE})
else()
  find_package(hadvppm 0.2 REQUIRED COMPONENTS fortran mpi_fortran)
endif()

add_executable(puff_c puff.c)
target_link_libraries(puff_c hadvppm::hadvppm m)
add_executable(puff_static puff.c)
target_link_libraries(puff_static hadvppm::static -static)
add_executable(puff_fortran puff.f90)
target_link_libraries(puff_fortran hadvppm::fortran)
add_executable(puff_mpi puff_mpi.f90)
target_link_libraries(puff_mpi hadvppm::mpi_fortran MPI::MPI_Fortran)

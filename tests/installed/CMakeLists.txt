# A user's project, made of the examples.
cmake_minimum_required(VERSION 3.13)
project(user C Fortran)

find_package(MPI REQUIRED)
find_package(hadvppm 0.1 REQUIRED COMPONENTS fortran mpi_fortran)

add_executable(puff_c puff.c)
target_link_libraries(puff_c hadvppm::hadvppm m)
add_executable(puff_static puff.c)
target_link_libraries(puff_static hadvppm::static -static)
add_executable(puff_fortran puff.f90)
target_link_libraries(puff_fortran hadvppm::fortran)
add_executable(puff_mpi puff_mpi.f90)
target_link_libraries(puff_mpi hadvppm::mpi_fortran MPI::MPI_Fortran)

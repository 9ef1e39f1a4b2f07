# For a CMake project that builds hadvppm from source, by add_subdirectory or FetchContent.
# Meson does the build while CMake configures, so its compiler flags stay those that keep the bits.
# HADVPPM_OPTIONS may list Meson options, such as -Dcuda=disabled.
cmake_minimum_required(VERSION 3.13)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  message(FATAL_ERROR "This file serves a parent project. To build hadvppm alone, use ./run install PREFIX.")
endif()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")

# A Fortran module suits only the compiler that made it, so the parent's compilers are used.
set(compilers "")
set(options ${HADVPPM_OPTIONS})
if(CMAKE_C_COMPILER)
  string(JOIN " " compiler ${CMAKE_C_COMPILER_LAUNCHER} ${CMAKE_C_COMPILER})
  list(APPEND compilers "CC=${compiler}")
endif()
if(CMAKE_Fortran_COMPILER)
  list(APPEND compilers "FC=${CMAKE_Fortran_COMPILER}")
else()
  list(INSERT options 0 -Dfortran=disabled)
endif()
string(JOIN " " options ${options})

execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env ${compilers} "BUILD_DIR=${CMAKE_CURRENT_BINARY_DIR}/build"
          "BUILD_OPTIONS=${options}" sh "${CMAKE_CURRENT_SOURCE_DIR}/run" install "${prefix}"
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "hadvppm could not be built; the cause is printed above.")
endif()

# After a change to the sources, such as an upgrade, the parent's next build comes here again.
file(GLOB_RECURSE sources kernels/* libhadvppm/* fortran/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS meson.build ${sources})

set(_hadvppm_scope GLOBAL)
include("${prefix}/lib/cmake/hadvppm/hadvppm-config.cmake")
install(DIRECTORY "${prefix}/" DESTINATION . USE_SOURCE_PERMISSIONS)

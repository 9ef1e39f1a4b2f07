!> The compiler of this model and its flags, if it tells them.
module hadvppm_camx_compiler
  implicit none
  public

contains

  !> From Fortran 2008, iso_fortran_env has the two functions, and they hide those below.
  subroutine describe_compiler(version, flags)
    ! allow(use-all)
    use, intrinsic :: iso_fortran_env
    character(*), intent(out) :: version, flags

    version = compiler_version()
    flags = compiler_options()
  end subroutine describe_compiler

  character function compiler_version()
    compiler_version = ""
  end function compiler_version

  character function compiler_options()
    compiler_options = ""
  end function compiler_options
end module hadvppm_camx_compiler

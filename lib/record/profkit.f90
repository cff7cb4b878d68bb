! The profkit recorder for Fortran; profkit.h describes each call. Trailing blanks in a name are ignored.
! The module holds only interfaces, so another compiler needs just this file compiled, and the same library.
module profkit
  implicit none

  interface
    subroutine profkit_region_begin(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_region_end(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_loop_begin(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_forall_begin(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_forall_end(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_array_assignment_begin(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_array_assignment_end(name)
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_region_add(name, seconds)
      use, intrinsic :: iso_fortran_env, only: real64
      character(len=*), intent(in) :: name
      real(real64), intent(in) :: seconds
    end subroutine
    subroutine profkit_name_variable(buffer, bytes, name)
      use, intrinsic :: iso_c_binding, only: c_size_t
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buffer
      type(*), dimension(*) :: buffer
      integer(c_size_t), intent(in) :: bytes
      character(len=*), intent(in) :: name
    end subroutine
    subroutine profkit_set_level(level) bind(c)
      use, intrinsic :: iso_c_binding, only: c_int
      integer(c_int), value :: level
    end subroutine
    function profkit_level() bind(c)
      use, intrinsic :: iso_c_binding, only: c_int
      integer(c_int) :: profkit_level
    end function
  end interface

  interface profkit_loop_end
    subroutine profkit_loop_end_32(name, iterations, chunks)
      use, intrinsic :: iso_fortran_env, only: int32
      character(len=*), intent(in) :: name
      integer(int32), intent(in) :: iterations
      integer(int32), intent(in), optional :: chunks
    end subroutine
    subroutine profkit_loop_end_64(name, iterations, chunks)
      use, intrinsic :: iso_fortran_env, only: int64
      character(len=*), intent(in) :: name
      integer(int64), intent(in) :: iterations
      integer(int64), intent(in), optional :: chunks
    end subroutine
  end interface

  interface profkit_loop_add
    subroutine profkit_loop_add_32(name, seconds, iterations, chunks)
      use, intrinsic :: iso_fortran_env, only: int32, real64
      character(len=*), intent(in) :: name
      real(real64), intent(in) :: seconds
      integer(int32), intent(in) :: iterations
      integer(int32), intent(in), optional :: chunks
    end subroutine
    subroutine profkit_loop_add_64(name, seconds, iterations, chunks)
      use, intrinsic :: iso_fortran_env, only: int64, real64
      character(len=*), intent(in) :: name
      real(real64), intent(in) :: seconds
      integer(int64), intent(in) :: iterations
      integer(int64), intent(in), optional :: chunks
    end subroutine
  end interface
end module profkit

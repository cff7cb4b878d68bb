! Two module procedures, each with its own contained `step`: called 2 and 3 times. `rradwbem` calls libm.
module bem_mod
  implicit none
  real(8), volatile :: sink = 1
contains
  subroutine rradwbem(n)
    integer :: n, i
    do i = 1, n
      call step()
      sink = exp(-sink)
    end do
  contains
    subroutine step()
      sink = sink + 1
    end subroutine
  end subroutine

  subroutine other(n)
    integer :: n, i
    do i = 1, n
      call step()
    end do
  contains
    subroutine step()
      sink = sink * 2
    end subroutine
  end subroutine
end module

program modules
  use bem_mod
  call rradwbem(2 + command_argument_count())
  call other(3 + command_argument_count())
  print *, sink
end program

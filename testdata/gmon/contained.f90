! gfortran -O2 -g -pg -fno-inline. Right answer: kernel (a contained procedure) has all the time and 5 calls.
program p
  implicit none
  real(8) :: a(1000); integer :: i
  a = 1
  do i = 1, 5
    call kernel(a, 20000)
  end do
  print *, sum(a)
contains
  subroutine kernel(x, n)
    real(8) :: x(:); integer :: n, j
    do j = 1, n
      x = sqrt(x + 1)
    end do
  end subroutine
end program

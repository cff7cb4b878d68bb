! Sound scattered by a ring of points, by the boundary element method.
module bem
  implicit none
  integer, parameter :: dp = kind(1.0d0)
contains
  subroutine assemble(n, k, x, y, g)
    integer, intent(in) :: n
    real(dp), intent(in) :: k, x(n), y(n)
    complex(dp), intent(out) :: g(n, n)
    real(dp) :: r
    integer :: i, j
    do j = 1, n
      do i = 1, n
        r = sqrt((x(i) - x(j))**2 + (y(i) - y(j))**2 + 0.01_dp)
        g(i, j) = exp(cmplx(0, k * r, dp)) / cmplx(r, k, dp)**0.5_dp
      end do
    end do
  end subroutine assemble

  subroutine relax(n, g, p)
    integer, intent(in) :: n
    complex(dp), intent(in) :: g(n, n)
    complex(dp), intent(inout) :: p(n, 16)
    real(dp) :: largest
    integer :: sweep
    do sweep = 1, 4
      p = 1 + matmul(g, p) / n
      largest = maxval(real(p)**2 + aimag(p)**2)
      if (largest > 1.0e30_dp) then
        print *, 'diverged in sweep', sweep
        stop 1
      end if
    end do
  end subroutine relax
end module bem

program scatter
  use bem
  implicit none
  integer, parameter :: n = 500
  real(dp) :: x(n), y(n)
  complex(dp), allocatable :: g(:, :), p(:, :)
  character(16) :: argument
  integer :: i, frequency, frequencies
  frequencies = 500
  call get_command_argument(1, argument)
  if (argument /= '') read (argument, *) frequencies
  x = [(cos(6.283_dp * i / n), i = 1, n)]
  y = [(sin(6.283_dp * i / n), i = 1, n)]
  allocate (g(n, n), p(n, 16))
  p = 1
  do frequency = 1, frequencies
    call assemble(n, 0.5_dp * frequency, x, y, g)
    call relax(n, g, p)
  end do
  print '(a, f10.6)', 'pressure', abs(p(1, 1))
end program scatter

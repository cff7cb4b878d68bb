! LU decomposition of an n by n matrix whose columns are dealt out to the ranks in turn.
! Rank 1 is slow on purpose: it pauses for 10 ms at each of the n - 1 steps.
!
!   mpifort -O2 -g -finstrument-functions lu.f90 $(pkg-config --cflags --libs profkit) -o lu
!   mpirun -n 4 profkit record --method interval -- ./lu
module factors
  use mpi_f08
  use profkit
  implicit none
  integer, parameter :: n = 32, slow_rank = 1
  double precision :: matrix(n, n), pivot_column(n)
  integer :: rank, ranks

contains

  integer function owner(column)
    integer, intent(in) :: column
    owner = mod(column - 1, ranks)
  end function

  subroutine fill_matrix()
    integer :: i
    call profkit_array_assignment_begin('fill')
    matrix = 1
    call profkit_array_assignment_end('fill')
    do i = 1, n
      matrix(i, i) = n + 1
    end do
  end subroutine

  subroutine dawdle()
    interface
      subroutine usleep(microseconds) bind(c)
        use, intrinsic :: iso_c_binding, only: c_int
        integer(c_int), value :: microseconds
      end subroutine
    end interface
    call usleep(10000)
  end subroutine

  subroutine share_pivot(step)
    integer, intent(in) :: step
    if (owner(step) == rank) then
      matrix(step + 1:, step) = matrix(step + 1:, step) / matrix(step, step)
      pivot_column(step + 1:) = matrix(step + 1:, step)
    end if
    call MPI_Bcast(pivot_column(step + 1:), n - step, MPI_DOUBLE_PRECISION, owner(step), MPI_COMM_WORLD)
  end subroutine

  subroutine update(step)
    integer, intent(in) :: step
    integer :: row, column
    if (rank == slow_rank) call dawdle()
    call profkit_forall_begin('eliminate')
    forall (row = step + 1:n, column = step + 1:n, mod(column - 1, ranks) == rank)
      matrix(row, column) = matrix(row, column) - pivot_column(row) * matrix(step, column)
    end forall
    call profkit_forall_end('eliminate')
  end subroutine

  subroutine decompose()
    integer :: step
    call profkit_loop_begin('steps')
    do step = 1, n - 1
      call share_pivot(step)
      call update(step)
    end do
    call profkit_loop_end('steps', n - 1)
  end subroutine

  subroutine collect()
    integer :: column
    do column = 1, n
      if (owner(column) == 0) cycle
      if (rank == owner(column)) then
        call MPI_Send(matrix(:, column), n, MPI_DOUBLE_PRECISION, 0, column, MPI_COMM_WORLD)
      else if (rank == 0) then
        call MPI_Recv(matrix(:, column), n, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, column, MPI_COMM_WORLD, &
                      MPI_STATUS_IGNORE)
      end if
    end do
  end subroutine

  ! The determinant is 2 n^n, which is 2^161.
  subroutine print_determinant()
    integer :: i
    print '(a, f0.6)', 'determinant 2^', sum([(log(matrix(i, i)), i = 1, n)]) / log(2d0)
  end subroutine
end module

program lu
  use factors
  implicit none
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call fill_matrix()
  call decompose()
  call collect()
  if (rank == 0) call print_determinant()
  call MPI_Finalize()
end program

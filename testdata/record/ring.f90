! Each call goes through MPI's Fortran binding, so the recorder unwinds to find this program's line.
program ring
  use mpi
  implicit none
  integer :: error, requests(2)
  double precision :: outbox(64), inbox(64), start, now
  call mpi_init(error)
  outbox = 1
  call cpu_time(start)
  now = start
  do while (now - start < 0.3)
    call mpi_irecv(inbox, 64, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_SELF, requests(1), error)
    call mpi_isend(outbox, 64, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_SELF, requests(2), error)
    call mpi_waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call cpu_time(now)
  end do
  call mpi_finalize(error)
end program

! Says which MPI it runs on. Linked with --as-needed, it needs only the Fortran binding by name, so any MPI that a
! preloaded library brought along would come before its own.
program version
  implicit none
  include 'mpif.h'
  character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: text
  integer :: length, total, error

  call MPI_Init(error)
  call MPI_Get_library_version(text, length, error)
  call MPI_Allreduce(1, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  print '(a, i2)', text(1:20), total
  call MPI_Finalize(error)
end program

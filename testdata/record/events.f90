! The Fortran twin of events.c.
subroutine step()
  use profkit
  call profkit_loop_begin('cells')
  call profkit_forall_begin('faces')
  call profkit_forall_end('faces')
  call profkit_array_assignment_begin('copy')
  call profkit_array_assignment_end('copy')
  call profkit_loop_end('cells', 100, 4)
end subroutine

program events
  use profkit
  implicit none
  character(len=32) :: name
  integer :: i
  do i = 0, 5
    write (name, '(a, i0, a)') 'phase ', mod(i, 2), '%'
    call profkit_region_begin(name)
    call step()
    call profkit_region_end(trim(name))
  end do
  call profkit_loop_add('kernel', 1.5d0, 1000_8)
  call profkit_loop_add('kernel', 0.25d0, 24)
  call profkit_region_add('transfer', 0.5d0)

  call profkit_set_level(0)
  call step()
  call sleep(1)
  call profkit_set_level(2)
  call step()
  if (profkit_level() /= 2) stop 1
end program

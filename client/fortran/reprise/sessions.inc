! Sessions, and what buffers do whatever their type.

module reprise_sessions
  use reprise_constants
  use reprise_c_functions
  use reprise_daemons
  implicit none
  private
  public :: reprise_last_error, reprise_open, reprise_synchronize, reprise_zeros, reprise_shape, &
            reprise_copy, reprise_copy_rows, reprise_executables, reprise_cancel, reprise_free

  ! Frees a handle and leaves it empty. Handles may go in any order, and an empty one is ignored.
  interface reprise_free
    module procedure free_session, free_buffer, free_graph, free_executable
  end interface

  interface reprise_cancel
    module procedure cancel_in_session
  end interface

contains

  ! The message of this thread's latest failure.
  function reprise_last_error() result(message)
    character(:), allocatable :: message
    call from_c(c_last_error(), message)
  end function

  ! Without an address: $REPRISE_SERVER, else the default daemon for a session with a name, else a
  ! private daemon that ends with the session. One with a name is joined, or with `create` made.
  integer function reprise_open(session, address, backend, device, kernels, name, create, tls) &
    result(status)
    type(reprise_session), intent(out) :: session
    character(*), intent(in), optional :: address, backend, name
    integer, intent(in), optional :: device
    logical, intent(in), optional :: kernels, create
    type(reprise_tls), intent(in), optional :: tls
    type(c_texts), target :: texts
    type(c_tls_options), target :: c_tls
    type(c_session_options) :: options

    allocate (texts%items(7))
    options%struct_size = c_sizeof(options)
    options%address = kept(texts, address)
    options%backend = kept(texts, backend)
    options%name = kept(texts, name)
    options%tls = tls_to_c(tls, texts, c_tls)
    if (present(create)) options%create = merge(1_c_int32_t, 0_c_int32_t, create)
    if (present(device)) then
      options%has_device = 1
      options%device = int(device, c_int32_t)
    end if
    if (present(kernels)) options%kernels = merge(1_c_int32_t, 0_c_int32_t, kernels)
    status = c_session_open(options, session%handle)
  end function

  ! Waits for all earlier commands, and reports the failure of one that did not wait.
  integer function reprise_synchronize(session) result(status)
    type(reprise_session), intent(in) :: session
    status = c_session_synchronize(session%handle)
  end function

  ! Those that a named session held when it was joined, oldest first.
  integer function reprise_executables(session, executables) result(status)
    type(reprise_session), intent(in) :: session
    type(reprise_executable), allocatable, intent(out) :: executables(:)
    integer :: i
    allocate (executables(c_session_executable_count(session%handle)))
    status = REPRISE_OK
    do i = 1, size(executables)
      status = c_session_executable(session%handle, int(i - 1, c_size_t), executables(i)%handle)
      if (status /= REPRISE_OK) return
    end do
  end function

  ! Cancels the replay that is running now, if any.
  integer function cancel_in_session(session, was_running) result(status)
    type(reprise_session), intent(in) :: session
    logical, intent(out), optional :: was_running
    integer(c_int32_t) :: running
    running = 0
    status = c_session_cancel(session%handle, running)
    if (present(was_running)) was_running = running /= 0
  end function

  ! `extents` are in Fortran's order, as shape() gives them.
  integer function reprise_zeros(session, element_type, extents, buffer) result(status)
    type(reprise_session), intent(in) :: session
    integer(c_int), intent(in) :: element_type
    integer, intent(in) :: extents(:)
    type(reprise_buffer), intent(out) :: buffer
    status = c_buffer_zeros(session%handle, element_type, reversed(int(extents, c_int64_t)), &
                            size(extents, kind=c_size_t), buffer%handle)
  end function

  ! The shape of the Fortran array that holds a dense buffer; rows and columns for a sparse one.
  function reprise_shape(buffer) result(extents)
    type(reprise_buffer), intent(in) :: buffer
    integer(c_int64_t), allocatable :: extents(:)
    integer(c_int64_t), pointer :: axes(:)
    type(c_buffer_info), pointer :: info
    allocate (extents(0))
    if (.not. c_associated(buffer%handle)) return
    call c_f_pointer(c_buffer_get_info(buffer%handle), info)
    if (info%rank == 0) return
    call c_f_pointer(info%shape, axes, [info%rank])
    extents = merge(axes, reversed(axes), info%sparse /= 0)
  end function

  ! Copies on the device. Does not wait.
  integer function reprise_copy(to, from) result(status)
    type(reprise_buffer), intent(in) :: to, from
    status = c_buffer_copy(to%handle, from%handle)
  end function

  ! The same for `count` values of the last subscript, which start at those two.
  integer function reprise_copy_rows(to, to_first, from, from_first, count) result(status)
    type(reprise_buffer), intent(in) :: to, from
    integer, intent(in) :: to_first, from_first, count
    status = c_buffer_copy_rows(to%handle, to_first - 1_c_int64_t, from%handle, &
                                from_first - 1_c_int64_t, int(count, c_int64_t))
  end function

  subroutine free_session(session)
    type(reprise_session), intent(inout) :: session
    call c_session_free(session%handle)
    session%handle = c_null_ptr
  end subroutine

  subroutine free_buffer(buffer)
    type(reprise_buffer), intent(inout) :: buffer
    call c_buffer_free(buffer%handle)
    buffer%handle = c_null_ptr
  end subroutine

  subroutine free_graph(graph)
    type(reprise_graph), intent(inout) :: graph
    call c_graph_free(graph%handle)
    graph%handle = c_null_ptr
  end subroutine

  subroutine free_executable(executable)
    type(reprise_executable), intent(inout) :: executable
    call c_executable_free(executable%handle)
    executable%handle = c_null_ptr
  end subroutine

end module

! TLS, and the calls that need no session.

module reprise_daemons
  use reprise_constants
  use reprise_c_functions
  implicit none
  private
  public :: reprise_tls, reprise_named_session, reprise_list_sessions, reprise_cancel_replay, &
            reprise_destroy_session, tls_to_c

  ! Mutual TLS. What is left out comes from the REPRISE_TLS_ variables.
  type :: reprise_tls
    character(:), allocatable :: cert, key, ca, server_name
  end type

  type :: reprise_named_session
    character(:), allocatable :: name, graph
    logical :: running = .false.
    integer(c_int64_t) :: replays = 0, device_bytes = 0
    real(c_double) :: idle_seconds = 0
  end type

contains

  ! It takes the room of four texts. The result points to `options`, or is null.
  type(c_ptr) function tls_to_c(tls, texts, options)
    type(reprise_tls), intent(in), optional :: tls
    type(c_texts), intent(inout), target :: texts
    type(c_tls_options), intent(out), target :: options
    tls_to_c = c_null_ptr
    if (.not. present(tls)) return
    options%struct_size = c_sizeof(options)
    options%cert = kept(texts, tls%cert)
    options%key = kept(texts, tls%key)
    options%ca = kept(texts, tls%ca)
    options%server_name = kept(texts, tls%server_name)
    tls_to_c = c_loc(options)
  end function

  ! Without an address, these three ask $REPRISE_SERVER, else the default daemon.
  function place(address)
    character(*), intent(in), optional :: address
    character(:, kind=c_char), allocatable :: place
    place = c_null_char
    if (present(address)) place = to_c(address)
  end function

  integer function reprise_list_sessions(sessions, address, tls) result(status)
    type(reprise_named_session), allocatable, intent(out) :: sessions(:)
    character(*), intent(in), optional :: address
    type(reprise_tls), intent(in), optional :: tls
    type(c_texts), target :: texts
    type(c_tls_options), target :: options
    type(c_ptr) :: record
    type(c_list), pointer :: list
    type(c_ptr), pointer :: items(:)
    type(c_named_session), pointer :: from
    integer :: i

    allocate (texts%items(4))
    status = c_daemon_list_sessions_tls(place(address), tls_to_c(tls, texts, options), record)
    if (status /= REPRISE_OK) return
    call c_f_pointer(record, list)
    allocate (sessions(list%count))
    do i = 1, size(sessions)
      call c_f_pointer(list%items, items, [list%count])
      call c_f_pointer(items(i), from)
      call from_c(from%name, sessions(i)%name)
      call from_c(from%graph, sessions(i)%graph)
      sessions(i)%running = from%running /= 0
      sessions(i)%replays = from%replays
      sessions(i)%device_bytes = from%device_bytes
      sessions(i)%idle_seconds = from%idle_seconds
    end do
    call c_free(record)
  end function

  ! Cancels the replay that is running in a named session.
  integer function reprise_cancel_replay(name, address, tls, was_running) result(status)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: address
    type(reprise_tls), intent(in), optional :: tls
    logical, intent(out), optional :: was_running
    type(c_texts), target :: texts
    type(c_tls_options), target :: options
    integer(c_int32_t) :: running

    allocate (texts%items(4))
    running = 0
    status = c_daemon_cancel_tls(place(address), tls_to_c(tls, texts, options), to_c(name), running)
    if (present(was_running)) was_running = running /= 0
  end function

  integer function reprise_destroy_session(name, address, tls) result(status)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: address
    type(reprise_tls), intent(in), optional :: tls
    type(c_texts), target :: texts
    type(c_tls_options), target :: options

    allocate (texts%items(4))
    status = c_daemon_destroy_session_tls(place(address), tls_to_c(tls, texts, options), to_c(name))
  end function

end module

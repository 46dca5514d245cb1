! The functions of <reprise/reprise.h> that the modules call, and the passing of strings.

module reprise_c_functions
  use reprise_c_types
  implicit none

  interface
    type(c_ptr) function c_last_error() bind(c, name='reprise_last_error')
      import
    end function
    subroutine c_free(record) bind(c, name='reprise_free')
      import
      type(c_ptr), value :: record
    end subroutine
    integer(c_int32_t) function c_session_open(options, session) &
      bind(c, name='reprise_session_open')
      import
      type(c_session_options), intent(in) :: options
      type(c_ptr), intent(inout) :: session
    end function
    integer(c_int32_t) function c_session_synchronize(session) &
      bind(c, name='reprise_session_synchronize')
      import
      type(c_ptr), value :: session
    end function
    subroutine c_session_free(session) bind(c, name='reprise_session_free')
      import
      type(c_ptr), value :: session
    end subroutine
    integer(c_int32_t) function c_buffer_zeros(session, element_type, shape, rank, buffer) &
      bind(c, name='reprise_buffer_zeros')
      import
      type(c_ptr), value :: session
      integer(c_int32_t), value :: element_type
      integer(c_int64_t), intent(in) :: shape(*)
      integer(c_size_t), value :: rank
      type(c_ptr), intent(inout) :: buffer
    end function
    integer(c_int32_t) function c_buffer_upload(session, values, shape, rank, buffer) &
      bind(c, name='reprise_buffer_upload')
      import
      type(c_ptr), value :: session
      type(c_array), intent(in) :: values
      integer(c_int64_t), intent(in) :: shape(*)
      integer(c_size_t), value :: rank
      type(c_ptr), intent(inout) :: buffer
    end function
    integer(c_int32_t) function c_buffer_upload_csr(session, rows, cols, offsets, columns, values, base, buffer) &
      bind(c, name='reprise_buffer_upload_csr')
      import
      type(c_ptr), value :: session
      integer(c_int64_t), value :: rows, cols
      type(c_array), intent(in) :: offsets, columns, values
      integer(c_int32_t), value :: base
      type(c_ptr), intent(inout) :: buffer
    end function
    type(c_ptr) function c_buffer_get_info(buffer) bind(c, name='reprise_buffer_get_info')
      import
      type(c_ptr), value :: buffer
    end function
    integer(c_int32_t) function c_buffer_write(buffer, values) bind(c, name='reprise_buffer_write')
      import
      type(c_ptr), value :: buffer
      type(c_array), intent(in) :: values
    end function
    integer(c_int32_t) function c_buffer_read(buffer, element_type, data, count) &
      bind(c, name='reprise_buffer_read')
      import
      type(c_ptr), value :: buffer, data
      integer(c_int32_t), value :: element_type
      integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function c_buffer_copy(target, source) bind(c, name='reprise_buffer_copy')
      import
      type(c_ptr), value :: target, source
    end function
    subroutine c_buffer_free(buffer) bind(c, name='reprise_buffer_free')
      import
      type(c_ptr), value :: buffer
    end subroutine
    integer(c_int32_t) function c_arguments_create(arguments) &
      bind(c, name='reprise_arguments_create')
      import
      type(c_ptr), intent(inout) :: arguments
    end function
    integer(c_int32_t) function c_arguments_add_f64(arguments, name, number) &
      bind(c, name='reprise_arguments_add_f64')
      import
      type(c_ptr), value :: arguments
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: number
    end function
    integer(c_int32_t) function c_arguments_add_i64(arguments, name, number) &
      bind(c, name='reprise_arguments_add_i64')
      import
      type(c_ptr), value :: arguments
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: number
    end function
    integer(c_int32_t) function c_arguments_add_buffer(arguments, name, buffer) &
      bind(c, name='reprise_arguments_add_buffer')
      import
      type(c_ptr), value :: arguments, buffer
      character(kind=c_char), intent(in) :: name(*)
    end function
    integer(c_int32_t) function c_arguments_set_loop_mode(arguments, mode) &
      bind(c, name='reprise_arguments_set_loop_mode')
      import
      type(c_ptr), value :: arguments
      integer(c_int32_t), value :: mode
    end function
    subroutine c_arguments_free(arguments) bind(c, name='reprise_arguments_free')
      import
      type(c_ptr), value :: arguments
    end subroutine
    integer(c_int32_t) function c_graph_load_file(session, path, graph) &
      bind(c, name='reprise_graph_load_file')
      import
      type(c_ptr), value :: session
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), intent(inout) :: graph
    end function
    integer(c_int32_t) function c_graph_load(session, data, size, format, path, graph) &
      bind(c, name='reprise_graph_load')
      import
      type(c_ptr), value :: session, path
      character(kind=c_char), intent(in) :: data(*)
      integer(c_size_t), value :: size
      integer(c_int32_t), value :: format
      type(c_ptr), intent(inout) :: graph
    end function
    type(c_ptr) function c_graph_signature(graph) bind(c, name='reprise_graph_signature')
      import
      type(c_ptr), value :: graph
    end function
    integer(c_int32_t) function c_graph_instantiate(graph, arguments, executable) &
      bind(c, name='reprise_graph_instantiate')
      import
      type(c_ptr), value :: graph, arguments
      type(c_ptr), intent(inout) :: executable
    end function
    subroutine c_graph_free(graph) bind(c, name='reprise_graph_free')
      import
      type(c_ptr), value :: graph
    end subroutine
    integer(c_int32_t) function c_executable_buffer(executable, name, buffer) &
      bind(c, name='reprise_executable_buffer')
      import
      type(c_ptr), value :: executable
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: buffer
    end function
    integer(c_int32_t) function c_executable_update(executable, graph, arguments, updated) &
      bind(c, name='reprise_executable_update')
      import
      type(c_ptr), value :: executable, graph, arguments, updated
    end function
    integer(c_int32_t) function c_executable_replay(executable, options, record) &
      bind(c, name='reprise_executable_replay')
      import
      type(c_ptr), value :: executable
      type(c_replay_options), intent(in), target :: options
      type(c_ptr), intent(inout) :: record
    end function
    subroutine c_executable_free(executable) bind(c, name='reprise_executable_free')
      import
      type(c_ptr), value :: executable
    end subroutine
    integer(c_int32_t) function c_session_cancel(session, was_running) &
      bind(c, name='reprise_session_cancel')
      import
      type(c_ptr), value :: session
      integer(c_int32_t), intent(inout) :: was_running
    end function
    integer(c_size_t) function c_session_executable_count(session) &
      bind(c, name='reprise_session_executable_count')
      import
      type(c_ptr), value :: session
    end function
    integer(c_int32_t) function c_session_executable(session, position, executable) &
      bind(c, name='reprise_session_executable')
      import
      type(c_ptr), value :: session
      integer(c_size_t), value :: position
      type(c_ptr), intent(inout) :: executable
    end function
    integer(c_int32_t) function c_buffer_write_rows(buffer, first, values) &
      bind(c, name='reprise_buffer_write_rows')
      import
      type(c_ptr), value :: buffer
      integer(c_int64_t), value :: first
      type(c_array), intent(in) :: values
    end function
    integer(c_int32_t) function c_buffer_read_rows(buffer, first, element_type, data, count) &
      bind(c, name='reprise_buffer_read_rows')
      import
      type(c_ptr), value :: buffer, data
      integer(c_int64_t), value :: first
      integer(c_int32_t), value :: element_type
      integer(c_size_t), value :: count
    end function
    integer(c_int32_t) function c_buffer_copy_rows(target, target_row, source, source_row, rows) &
      bind(c, name='reprise_buffer_copy_rows')
      import
      type(c_ptr), value :: target, source
      integer(c_int64_t), value :: target_row, source_row, rows
    end function
    integer(c_int32_t) function c_executable_start(executable, options, replay) &
      bind(c, name='reprise_executable_start')
      import
      type(c_ptr), value :: executable
      type(c_replay_options), intent(in), target :: options
      type(c_ptr), intent(inout) :: replay
    end function
    integer(c_int32_t) function c_executable_snapshot(executable, names, count, record) &
      bind(c, name='reprise_executable_snapshot')
      import
      type(c_ptr), value :: executable, names
      integer(c_size_t), value :: count
      type(c_ptr), intent(inout) :: record
    end function
    integer(c_int32_t) function c_executable_release(executable) &
      bind(c, name='reprise_executable_release')
      import
      type(c_ptr), value :: executable
    end function
    integer(c_int32_t) function c_executable_destroy(executable) &
      bind(c, name='reprise_executable_destroy')
      import
      type(c_ptr), value :: executable
    end function
    integer(c_int32_t) function c_replay_wait_for(replay, seconds, done) &
      bind(c, name='reprise_replay_wait_for')
      import
      type(c_ptr), value :: replay
      real(c_double), value :: seconds
      integer(c_int32_t), intent(inout) :: done
    end function
    integer(c_int32_t) function c_replay_await(replay, record) &
      bind(c, name='reprise_replay_await')
      import
      type(c_ptr), value :: replay
      type(c_ptr), intent(inout) :: record
    end function
    integer(c_int32_t) function c_replay_cancel(replay) &
      bind(c, name='reprise_replay_cancel')
      import
      type(c_ptr), value :: replay
    end function
    subroutine c_replay_free(replay) &
      bind(c, name='reprise_replay_free')
      import
      type(c_ptr), value :: replay
    end subroutine
    integer(c_int32_t) function c_daemon_list_sessions_tls(address, tls, record) &
      bind(c, name='reprise_daemon_list_sessions_tls')
      import
      character(kind=c_char), intent(in) :: address(*)
      type(c_ptr), value :: tls
      type(c_ptr), intent(inout) :: record
    end function
    integer(c_int32_t) function c_daemon_cancel_tls(address, tls, name, was_running) &
      bind(c, name='reprise_daemon_cancel_tls')
      import
      character(kind=c_char), intent(in) :: address(*), name(*)
      type(c_ptr), value :: tls
      integer(c_int32_t), intent(inout) :: was_running
    end function
    integer(c_int32_t) function c_daemon_destroy_session_tls(address, tls, name) &
      bind(c, name='reprise_daemon_destroy_session_tls')
      import
      character(kind=c_char), intent(in) :: address(*), name(*)
      type(c_ptr), value :: tls
    end function
    integer(c_size_t) function c_strlen(text) bind(c, name='strlen')
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! Without trailing blanks.
  pure function to_c(text)
    character(*), intent(in) :: text
    character(len_trim(text) + 1, kind=c_char) :: to_c
    to_c = trim(text)//c_null_char
  end function

  ! Null if it is absent. Else it is valid as long as `texts`, which has room for it.
  type(c_ptr) function kept(texts, text)
    type(c_texts), intent(inout), target :: texts
    character(*), intent(in), optional :: text
    kept = c_null_ptr
    if (.not. present(text)) return
    texts%count = texts%count + 1
    texts%items(texts%count)%text = to_c(text)
    kept = c_loc(texts%items(texts%count)%text)
  end function

  subroutine from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_strlen(address)])
    allocate (character(size(letters)) :: text)
    if (size(letters) > 0) text = transfer(letters, text)
  end subroutine

  ! The shape of a Fortran array as a description sees it, and back.
  pure function reversed(extents)
    integer(c_int64_t), intent(in) :: extents(:)
    integer(c_int64_t) :: reversed(size(extents))
    reversed = extents(size(extents):1:-1)
  end function

end module

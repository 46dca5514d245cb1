! Descriptions, and the executables that are made of them.

module reprise_graphs
  use reprise_constants
  use reprise_c_functions
  implicit none
  private
  public :: reprise_argument, reprise_arg, reprise_load_file, reprise_load, reprise_instantiate, &
            reprise_update, reprise_get_buffer, reprise_warnings, reprise_release, reprise_destroy

  integer, parameter :: IS_REAL = 1, IS_INTEGER = 2, IS_BUFFER = 3
  integer(c_int32_t), parameter :: TEXT_FORMAT = 0

  type :: reprise_argument
    private
    character(256) :: name = ''  ! longer than any that a description may declare
    integer :: holds = IS_BUFFER
    real(c_double) :: real_value = 0
    integer(c_int64_t) :: integer_value = 0
    type(c_ptr) :: buffer = c_null_ptr
  end type

  ! reprise_arg(name, value) binds a buffer. A number sets a parameter or an extent, or fills a
  ! buffer that the executable makes. Names are case-sensitive.
  interface reprise_arg
    module procedure arg_f64, arg_f32, arg_i64, arg_i32, arg_buffer
  end interface

contains

  type(reprise_argument) function arg_f64(name, value) result(argument)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value
    argument = reprise_argument(name, IS_REAL, real_value=value)
  end function

  type(reprise_argument) function arg_f32(name, value) result(argument)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: value
    argument = arg_f64(name, real(value, c_double))
  end function

  type(reprise_argument) function arg_i64(name, value) result(argument)
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: value
    argument = reprise_argument(name, IS_INTEGER, integer_value=value)
  end function

  type(reprise_argument) function arg_i32(name, value) result(argument)
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: value
    argument = arg_i64(name, int(value, c_int64_t))
  end function

  type(reprise_argument) function arg_buffer(name, value) result(argument)
    character(*), intent(in) :: name
    type(reprise_buffer), intent(in) :: value
    argument = reprise_argument(name, IS_BUFFER, buffer=value%handle)
  end function

  ! The caller frees `list`, after a failure too.
  integer function make_list(list, arguments, loop_mode) result(status)
    type(c_ptr), intent(out) :: list
    type(reprise_argument), intent(in), optional :: arguments(:)
    integer(c_int), intent(in), optional :: loop_mode
    integer :: i

    list = c_null_ptr
    status = c_arguments_create(list)
    if (status == REPRISE_OK .and. present(loop_mode)) then
      status = c_arguments_set_loop_mode(list, loop_mode)
    end if
    if (.not. present(arguments)) return
    do i = 1, size(arguments)
      if (status /= REPRISE_OK) return
      associate (argument => arguments(i))
        select case (argument%holds)
        case (IS_REAL)
          status = c_arguments_add_f64(list, to_c(argument%name), argument%real_value)
        case (IS_INTEGER)
          status = c_arguments_add_i64(list, to_c(argument%name), argument%integer_value)
        case default
          status = c_arguments_add_buffer(list, to_c(argument%name), argument%buffer)
        end select
      end associate
    end do
  end function

  ! Reads and checks a .txtpb, .json or .binpb file.
  integer function reprise_load_file(session, path, graph) result(status)
    type(reprise_session), intent(in) :: session
    character(*), intent(in) :: path
    type(reprise_graph), intent(out) :: graph
    status = c_graph_load_file(session%handle, to_c(path), graph%handle)
  end function

  ! The same for what a .txtpb file would hold.
  integer function reprise_load(session, text, graph) result(status)
    type(reprise_session), intent(in) :: session
    character(*), intent(in) :: text
    type(reprise_graph), intent(out) :: graph
    status = c_graph_load(session%handle, text, len(text, c_size_t), TEXT_FORMAT, c_null_ptr, &
                          graph%handle)
  end function

  ! What is legal in a description, but almost surely a slip: a line for each, or ''.
  function reprise_warnings(graph) result(text)
    type(reprise_graph), intent(in) :: graph
    character(:), allocatable :: text, line
    type(c_signature), pointer :: signature
    type(c_ptr), pointer :: lines(:)
    integer :: i

    text = ''
    if (.not. c_associated(graph%handle)) return
    call c_f_pointer(c_graph_signature(graph%handle), signature)
    if (signature%warning_count == 0) return
    call c_f_pointer(signature%warnings, lines, [signature%warning_count])
    do i = 1, size(lines)
      call from_c(lines(i), line)
      text = text//line//new_line('a')
    end do
  end function

  integer function reprise_instantiate(graph, executable, arguments, loop_mode) result(status)
    type(reprise_graph), intent(in) :: graph
    type(reprise_executable), intent(out) :: executable
    type(reprise_argument), intent(in), optional :: arguments(:)
    integer(c_int), intent(in), optional :: loop_mode
    type(c_ptr) :: list
    status = make_list(list, arguments, loop_mode)
    if (status == REPRISE_OK) status = c_graph_instantiate(graph%handle, list, executable%handle)
    call c_arguments_free(list)
  end function

  ! Gives later replays new arguments, or a graph of identical topology. Does not wait.
  integer function reprise_update(executable, arguments, graph) result(status)
    type(reprise_executable), intent(in) :: executable
    type(reprise_argument), intent(in), optional :: arguments(:)
    type(reprise_graph), intent(in), optional :: graph
    type(reprise_graph) :: other
    type(c_ptr) :: list
    if (present(graph)) other = graph
    status = make_list(list, arguments)
    if (status == REPRISE_OK) then
      status = c_executable_update(executable%handle, other%handle, list, c_null_ptr)
    end if
    call c_arguments_free(list)
  end function

  ! A new handle for the buffer that the executable has under a name, bound or its own.
  integer function reprise_get_buffer(executable, name, buffer) result(status)
    type(reprise_executable), intent(in) :: executable
    character(*), intent(in) :: name
    type(reprise_buffer), intent(out) :: buffer
    status = c_executable_buffer(executable%handle, to_c(name), buffer%handle)
  end function

  ! From now on, freeing the handle leaves the executable in its session, for a later client.
  integer function reprise_release(executable) result(status)
    type(reprise_executable), intent(in) :: executable
    status = c_executable_release(executable%handle)
  end function

  ! Gives it up, released or not. The handle must still be freed. Does not wait.
  integer function reprise_destroy(executable) result(status)
    type(reprise_executable), intent(in) :: executable
    status = c_executable_destroy(executable%handle)
  end function

end module

  ! The procedures of arrays.inc for one rank.

  integer function UPLOAD(session, values, buffer) result(status)
    type(reprise_session), intent(in) :: session
    ELEMENT, intent(in), contiguous, target :: values RANK_SHAPE
    type(reprise_buffer), intent(out) :: buffer
    status = c_buffer_upload(session%handle, view(values, size(values, kind=c_size_t)), &
                             reversed(shape(values, c_int64_t)), &
                             size(shape(values), kind=c_size_t), buffer%handle)
  end function

  integer function WRITE_ALL(buffer, values, first) result(status)
    type(reprise_buffer), intent(in) :: buffer
    ELEMENT, intent(in), contiguous, target :: values RANK_SHAPE
    integer, intent(in), optional :: first
    type(c_array) :: array
    array = view(values, size(values, kind=c_size_t))
    if (present(first)) then
      status = c_buffer_write_rows(buffer%handle, first - 1_c_int64_t, array)
    else
      status = c_buffer_write(buffer%handle, array)
    end if
  end function

  integer function READ_ALL(buffer, values, first) result(status)
    type(reprise_buffer), intent(in) :: buffer
    ELEMENT, intent(inout), contiguous, target :: values RANK_SHAPE
    integer, intent(in), optional :: first
    type(c_array) :: array
    array = view(values, size(values, kind=c_size_t))
    if (present(first)) then
      status = c_buffer_read_rows(buffer%handle, first - 1_c_int64_t, CODE, array%data, array%count)
    else
      status = c_buffer_read(buffer%handle, CODE, array%data, array%count)
    end if
  end function

  logical function VALUES_OF(snapshot, name, values) result(found)
    type(reprise_snapshot), intent(in) :: snapshot
    character(*), intent(in) :: name
    ELEMENT, allocatable, intent(out) :: values RANK_SHAPE
    ELEMENT, pointer :: from RANK_SHAPE
    integer(c_int64_t) :: extents(RANK)
    type(c_ptr) :: data
    found = find_array(snapshot, name, CODE, extents, data)
    if (.not. found) return
    call c_f_pointer(data, from, extents)
    values = from
  end function

  type(reprise_read_back) function INTO(buffer, values) result(read_back)
    type(reprise_buffer), intent(in) :: buffer
    ELEMENT, intent(in), contiguous, pointer :: values RANK_SHAPE
    type(c_array) :: array
    array = view(values, size(values, kind=c_size_t))
    read_back = reprise_read_back(buffer%handle, CODE, array%data, array%count)
  end function

#undef RANK_SHAPE
#undef UPLOAD
#undef WRITE_ALL
#undef READ_ALL
#undef INTO
#undef VALUES_OF
#undef RANK

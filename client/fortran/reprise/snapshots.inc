! Arrays as they were after one pass of a loop, or between two replays.

module reprise_snapshots
  use reprise_constants
  use reprise_c_functions
  implicit none
  private
  public :: reprise_snapshot, reprise_take_snapshot, reprise_free, snapshot_of, find_array, names_to_c

  ! reprise_values() gives its arrays. One that a callback gets is valid during the call.
  type :: reprise_snapshot
    character(:), allocatable :: loop  ! empty between replays
    integer(c_int64_t) :: iteration = 0
    integer(c_int64_t), allocatable :: outer_iterations(:)
    integer :: occurrence = 0
    logical :: interrupted = .false.
    type(c_ptr) :: handle = c_null_ptr
  end type

  interface reprise_free
    module procedure free_snapshot
  end interface

contains

  subroutine snapshot_of(record, snapshot)
    type(c_ptr), intent(in) :: record
    type(reprise_snapshot), intent(out) :: snapshot
    type(c_snapshot), pointer :: from
    integer(c_int64_t), pointer :: outer(:)
    call c_f_pointer(record, from)
    call from_c(from%loop, snapshot%loop)
    allocate (snapshot%outer_iterations(from%outer_iterations%count))
    if (from%outer_iterations%count > 0) then
      call c_f_pointer(from%outer_iterations%items, outer, [from%outer_iterations%count])
      snapshot%outer_iterations = outer
    end if
    snapshot%iteration = from%iteration
    snapshot%occurrence = from%occurrence
    snapshot%interrupted = from%interrupted /= 0
    snapshot%handle = record
  end subroutine

  ! `extents` has the rank that is wanted.
  logical function find_array(snapshot, name, element_type, extents, data) result(found)
    type(reprise_snapshot), intent(in) :: snapshot
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: element_type
    integer(c_int64_t), intent(out) :: extents(:)
    type(c_ptr), intent(out) :: data
    type(c_snapshot), pointer :: from
    type(c_ptr), pointer :: arrays(:)
    type(c_snapshot_array), pointer :: array
    integer(c_int64_t), pointer :: axes(:)
    character(:), allocatable :: own
    integer :: i

    found = .false.
    extents = 1
    data = c_null_ptr
    if (.not. c_associated(snapshot%handle)) return
    call c_f_pointer(snapshot%handle, from)
    call c_f_pointer(from%arrays%items, arrays, [from%arrays%count])
    do i = 1, size(arrays)
      call c_f_pointer(arrays(i), array)
      call from_c(array%name, own)
      found = own == name .and. array%element_type == element_type .and. &
              max(array%rank, 1_c_size_t) == size(extents, kind=c_size_t)
      if (.not. found) cycle
      data = array%data
      if (array%rank == 0) return
      call c_f_pointer(array%shape, axes, [array%rank])
      extents = reversed(axes)
      return
    end do
  end function

  ! The pointers, with one more so that there is always a first.
  subroutine names_to_c(names, texts, list)
    character(*), intent(in) :: names(:)
    type(c_texts), intent(inout), target :: texts
    type(c_ptr), allocatable, intent(out) :: list(:)
    integer :: i
    allocate (texts%items(size(names)), list(size(names) + 1))
    do i = 1, size(names)
      list(i) = kept(texts, names(i))
    end do
  end subroutine

  ! Reads buffers, all from one moment, even while another client's replay is running.
  integer function reprise_take_snapshot(executable, names, snapshot) result(status)
    type(reprise_executable), intent(in) :: executable
    character(*), intent(in) :: names(:)
    type(reprise_snapshot), intent(out) :: snapshot
    type(c_texts), target :: texts
    type(c_ptr), allocatable, target :: list(:)
    type(c_ptr) :: record
    call names_to_c(names, texts, list)
    status = c_executable_snapshot(executable%handle, c_loc(list), size(names, kind=c_size_t), record)
    if (status == REPRISE_OK) call snapshot_of(record, snapshot)
  end function

  ! Only one from reprise_take_snapshot().
  subroutine free_snapshot(snapshot)
    type(reprise_snapshot), intent(inout) :: snapshot
    call c_free(snapshot%handle)
    snapshot%handle = c_null_ptr
  end subroutine

end module

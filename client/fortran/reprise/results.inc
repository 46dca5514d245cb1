! What a replay reports: samples while it runs, then one result.

module reprise_results
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use reprise_constants
  use reprise_c_functions
  implicit none
  private
  public :: reprise_monitor, reprise_sample, reprise_result, copy_result, copy_monitors

  type :: reprise_monitor
    character(:), allocatable :: name
    real(c_double) :: value
  end type

  type :: monitored
    type(reprise_monitor), allocatable :: monitors(:)
  contains
    procedure :: monitor
  end type

  ! The monitors that were due at one check of a loop.
  type, extends(monitored) :: reprise_sample
    character(:), allocatable :: loop
    integer(c_int64_t) :: iteration = 0
    integer(c_int64_t) :: dropped = 0  ! samples lost just before this one
  end type

  ! `iterations` and the monitors are of the last top-level loop that ran.
  type, extends(monitored) :: reprise_result
    integer :: reason = REPRISE_REASON_UNFINISHED
    logical :: interrupted = .false.  ! a pass was cut short: the written buffers are unspecified
    integer(c_int64_t) :: iterations = 0, instantiations = 0, updates = 0
    real(c_double) :: seconds = 0, setup_seconds = 0
    character(:), allocatable :: stopped_in, backend, summary
    character(:), allocatable :: message  ! why the replay was ABORTED; else empty
    logical :: checkpointed = .false.  ! the checkpoint's file has the point at which it has stopped
    character(:), allocatable :: checkpoint_error  ! why the last one could not be written
  contains
    procedure :: converged, ok
  end type

contains

  ! NaN if there is none of that name.
  pure real(c_double) function monitor(self, name)
    class(monitored), intent(in) :: self
    character(*), intent(in) :: name
    integer :: i
    monitor = ieee_value(1.0_c_double, ieee_quiet_nan)
    if (.not. allocated(self%monitors)) return
    do i = 1, size(self%monitors)
      if (self%monitors(i)%name == name) monitor = self%monitors(i)%value
    end do
  end function

  pure logical function converged(self)
    class(reprise_result), intent(in) :: self
    converged = self%reason == REPRISE_REASON_CONVERGED
  end function

  pure logical function ok(self)
    class(reprise_result), intent(in) :: self
    ok = self%converged() .or. self%reason == REPRISE_REASON_COMPLETED
  end function

  subroutine copy_result(record, outcome)
    type(c_ptr), intent(in) :: record
    type(reprise_result), intent(inout) :: outcome
    type(c_result), pointer :: from
    call c_f_pointer(record, from)
    outcome%reason = from%reason
    outcome%interrupted = from%interrupted /= 0
    outcome%iterations = from%iterations
    outcome%instantiations = from%instantiations
    outcome%updates = from%updates
    outcome%seconds = from%seconds
    outcome%setup_seconds = from%setup_seconds
    outcome%checkpointed = from%checkpointed /= 0
    call from_c(from%checkpoint_error, outcome%checkpoint_error)
    call from_c(from%stopped_in, outcome%stopped_in)
    call from_c(from%backend, outcome%backend)
    call from_c(from%summary, outcome%summary)
    call from_c(from%message, outcome%message)
    call copy_monitors(from%monitors, from%monitor_count, outcome%monitors)
  end subroutine

  subroutine copy_monitors(address, count, monitors)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: count
    type(reprise_monitor), allocatable, intent(out) :: monitors(:)
    type(c_monitor), pointer :: from(:)
    integer :: i
    allocate (monitors(count))
    if (count == 0) return
    call c_f_pointer(address, from, [count])
    do i = 1, size(monitors)
      call from_c(from(i)%name, monitors(i)%name)
      monitors(i)%value = from(i)%value
    end do
  end subroutine

end module

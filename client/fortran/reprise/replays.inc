! Replays, awaited or in the background.

module reprise_replays
  use reprise_constants
  use reprise_c_functions
  use reprise_results
  use reprise_snapshots
  implicit none
  private
  public :: reprise_progress, reprise_on_snapshot, reprise_background, reprise_replay, reprise_start, &
            reprise_wait_for, reprise_await, reprise_cancel, reprise_free

  ! Both run on the thread that waits. Setting `cancel` stops the replay.
  abstract interface
    subroutine reprise_progress(sample, cancel)
      import :: reprise_sample
      type(reprise_sample), intent(in) :: sample
      logical, intent(inout) :: cancel
    end subroutine
    subroutine reprise_on_snapshot(snapshot, cancel)
      import :: reprise_snapshot
      type(reprise_snapshot), intent(in) :: snapshot
      logical, intent(inout) :: cancel
    end subroutine
  end interface

  type :: listener
    procedure(reprise_progress), pointer, nopass :: on_progress => null()
    procedure(reprise_on_snapshot), pointer, nopass :: on_snapshot => null()
  end type

  ! A replay that reprise_start() has queued.
  type :: reprise_background
    type(c_ptr) :: handle = c_null_ptr
    type(listener), pointer, private :: user => null()
  end type

  interface reprise_cancel
    module procedure cancel_background
  end interface

  interface reprise_free
    module procedure free_background
  end interface

contains

  ! Runs the executable and waits. Not converging is a result, not a failure. `reads`, made by
  ! reprise_into(), are filled unless it is interrupted. Times are in seconds.
  integer function reprise_replay(executable, outcome, reads, timeout, on_progress, on_snapshot, snapshot, &
                                  snapshot_every, snapshot_loop, checkpoint, checkpoint_every, resume) result(status)
    type(reprise_executable), intent(in) :: executable
    type(reprise_result), intent(out) :: outcome
#include "replay_options.inc"
    type(listener), target :: user
    type(c_ptr) :: record

#include "fill_options.inc"
    status = c_executable_replay(executable%handle, options, record)
    if (status == REPRISE_OK) call take_result(record, outcome)
  end function

  ! Queues a replay and returns. Until it has been awaited or freed, the arrays of `reads` belong to
  ! the library, and should be `asynchronous` or `volatile`.
  integer function reprise_start(executable, replay, reads, timeout, on_progress, on_snapshot, snapshot, &
                                 snapshot_every, snapshot_loop, checkpoint, checkpoint_every, resume) result(status)
    type(reprise_executable), intent(in) :: executable
    type(reprise_background), intent(out) :: replay
#include "replay_options.inc"
    type(listener), pointer :: user

    allocate (user)
    replay%user => user
#include "fill_options.inc"
    status = c_executable_start(executable%handle, options, replay%handle)
    if (status /= REPRISE_OK) deallocate (replay%user)
  end function

  ! Delivers progress for up to `seconds`, and tells whether the replay has ended. 0 only polls.
  integer function reprise_wait_for(replay, seconds, done) result(status)
    type(reprise_background), intent(in) :: replay
    real(c_double), intent(in) :: seconds
    logical, intent(out) :: done
    integer(c_int32_t) :: ended
    ended = 0
    status = c_replay_wait_for(replay%handle, seconds, ended)
    done = ended /= 0
  end function

  integer function reprise_await(replay, outcome) result(status)
    type(reprise_background), intent(in) :: replay
    type(reprise_result), intent(out) :: outcome
    type(c_ptr) :: record
    status = c_replay_await(replay%handle, record)
    if (status == REPRISE_OK) call take_result(record, outcome)
  end function

  integer function cancel_background(replay) result(status)
    type(reprise_background), intent(in) :: replay
    status = c_replay_cancel(replay%handle)
  end function

  subroutine free_background(replay)
    type(reprise_background), intent(inout) :: replay
    call c_replay_free(replay%handle)
    replay%handle = c_null_ptr
    if (associated(replay%user)) deallocate (replay%user)
  end subroutine

  subroutine take_result(record, outcome)
    type(c_ptr), intent(in) :: record
    type(reprise_result), intent(inout) :: outcome
    call copy_result(record, outcome)
    call c_free(record)
  end subroutine

  integer(c_int32_t) function deliver_sample(from, user_data) bind(c, name='')
    type(c_sample), intent(in) :: from
    type(c_ptr), value :: user_data
    type(listener), pointer :: user
    type(reprise_sample) :: sample
    logical :: cancel

    call from_c(from%loop, sample%loop)
    sample%iteration = from%iteration
    sample%dropped = from%dropped
    call copy_monitors(from%monitors, from%monitor_count, sample%monitors)
    call c_f_pointer(user_data, user)
    cancel = .false.
    call user%on_progress(sample, cancel)
    deliver_sample = merge(1_c_int32_t, 0_c_int32_t, cancel)
  end function

  integer(c_int32_t) function deliver_snapshot(record, user_data) bind(c, name='')
    type(c_ptr), value :: record, user_data
    type(listener), pointer :: user
    type(reprise_snapshot) :: snapshot
    logical :: cancel

    call snapshot_of(record, snapshot)
    call c_f_pointer(user_data, user)
    cancel = .false.
    call user%on_snapshot(snapshot, cancel)
    deliver_snapshot = merge(1_c_int32_t, 0_c_int32_t, cancel)
  end function

end module

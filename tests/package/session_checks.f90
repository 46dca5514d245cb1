! Named sessions, background replays, rows, snapshots and checkpoints, over TLS. fortran_test.py
! builds it, and gives it the daemon's address.
module watchers
  use, intrinsic :: iso_fortran_env
  use reprise
  implicit none
  integer :: seen = 0
contains
  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'failed: ', what
    error stop
  end subroutine

  subroutine good(status)
    integer, intent(in) :: status
    call expect(status == REPRISE_OK, reprise_last_error())
  end subroutine

  subroutine watch(snapshot, cancel)
    type(reprise_snapshot), intent(in) :: snapshot
    logical, intent(inout) :: cancel
    real(real64), allocatable :: u(:, :), flat(:)
    seen = seen + 1
    call expect(snapshot%iteration == 10*seen .and. snapshot%loop == 'count', 'no snapshot is left out')
    call expect(.not. reprise_values(snapshot, 'u', flat), 'another rank')
    call expect(reprise_values(snapshot, 'u', u), 'its array')
    call expect(all(shape(u) == [2, 3]) .and. all(u == real(snapshot%iteration, real64)), 'its values')
    cancel = .false.
  end subroutine
end module

program session_checks
  use watchers
  implicit none

  character(*), parameter :: description = &
    'params { name: "passes" i64: 30 } buffers { name: "u" shape: ["3", "2"] }'// &
    'nodes { name: "count" loop { nodes { compute: "u += 1" } max_iterations: "passes" } }'
  character(200) :: address
  type(reprise_tls) :: tls

  call get_command_argument(1, address)
  tls = reprise_tls(cert='client.crt', key='client.key', ca='ca.crt')
  call rows()
  call submit()
  call join()
  print '(a)', 'all checks passed'

contains

  subroutine rows()
    type(reprise_session) :: session
    type(reprise_buffer) :: buffer
    integer(int32) :: table(2, 4), column(2)
    call expect(reprise_open(session, address) /= REPRISE_OK, 'no way in without TLS')
    call good(reprise_open(session, address, tls=tls))
    call good(reprise_zeros(session, REPRISE_I32, shape(table), buffer))
    call good(reprise_write(buffer, reshape([1, 2, 3, 4], [2, 2]), first=2))
    call good(reprise_copy_rows(buffer, 4, buffer, 2, 1))
    call good(reprise_read(buffer, table))
    call good(reprise_read(buffer, column, first=3))
    call expect(all(table == reshape([0, 0, 1, 2, 3, 4, 1, 2], [2, 4])) .and. all(column == [3, 4]), 'rows')
    call expect(reprise_read(buffer, column, first=5) /= REPRISE_OK, 'past the last')
    call reprise_free(buffer)
    call reprise_free(session)
  end subroutine

  subroutine submit()
    type(reprise_session) :: session
    type(reprise_graph) :: graph
    type(reprise_executable) :: executable
    type(reprise_result) :: outcome
    call good(reprise_open(session, address, name='counter', create=.true., tls=tls))
    call good(reprise_load(session, description, graph))
    call good(reprise_instantiate(graph, executable))
    call good(reprise_replay(executable, outcome, on_snapshot=watch, snapshot=['u'], snapshot_every=10))
    call expect(seen == 3, 'three snapshots')
    call good(reprise_update(executable, [reprise_arg('passes', huge(1_int64)), reprise_arg('u', 0)]))
    call good(reprise_release(executable))
    call reprise_free(executable)
    call reprise_free(graph)
    call reprise_free(session)
  end subroutine

  subroutine join()
    type(reprise_session) :: session
    type(reprise_executable), allocatable :: executables(:)
    type(reprise_named_session), allocatable :: listed(:)
    type(reprise_background) :: replay
    type(reprise_result) :: stopped, outcome
    type(reprise_snapshot) :: snapshot
    real(real64), allocatable :: u(:, :)
    logical :: done, was_running

    call good(reprise_open(session, address, name='counter', tls=tls))
    call good(reprise_executables(session, executables))
    call expect(size(executables) == 1, 'what was released')
    call good(reprise_start(executables(1), replay, checkpoint='state.npz'))
    call good(reprise_wait_for(replay, 0.3d0, done))
    call expect(.not. done, 'it runs')
    call good(reprise_cancel(replay))
    call good(reprise_await(replay, stopped))
    call reprise_free(replay)
    call expect(stopped%reason == REPRISE_REASON_CANCELLED .and. stopped%checkpointed, stopped%summary)

    call good(reprise_replay(executables(1), outcome, timeout=0.01d0, resume='state.npz', checkpoint='state.npz'))
    call good(reprise_take_snapshot(executables(1), ['u'], snapshot))
    call expect(reprise_values(snapshot, 'u', u), 'a snapshot between replays')
    call reprise_free(snapshot)
    call expect(outcome%iterations > stopped%iterations, 'it has gone on')
    call expect(all(u == real(outcome%iterations, real64)), 'from where it was')

    call good(reprise_cancel(session, was_running))
    call expect(.not. was_running, 'nothing runs in this session')
    call good(reprise_cancel_replay('counter', address, tls, was_running))
    call good(reprise_list_sessions(listed, address, tls))
    call expect(size(listed) == 1 .and. .not. was_running, 'one session')
    call expect(listed(1)%name == 'counter' .and. listed(1)%replays == 3, 'as it is')
    call good(reprise_destroy(executables(1)))
    call reprise_free(executables(1))
    call reprise_free(session)
    call good(reprise_destroy_session('counter', address, tls))
    call expect(reprise_open(session, address, name='counter', tls=tls) == REPRISE_NOT_FOUND, 'it is gone')
  end subroutine

end program

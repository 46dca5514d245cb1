! Drives every procedure of the module. fortran_test.py builds and runs it.
module listeners
  use reprise
  implicit none
  integer :: samples = 0
  type(reprise_sample) :: last
contains
  subroutine count_samples(sample, cancel)
    type(reprise_sample), intent(in) :: sample
    logical, intent(inout) :: cancel
    samples = samples + 1
    last = sample
    cancel = sample%iteration > 100
  end subroutine
end module

program module_checks
  use, intrinsic :: iso_fortran_env
  use listeners
  implicit none

  character(*), parameter :: description = &
    'params { name: "passes" i64: 1 } params { name: "gain" f64: 1 }'// &
    'buffers { name: "A" shape: ["r", "c"] sparse: true } buffers { name: "x" shape: "c" }'// &
    'buffers { name: "y" shape: "r" } buffers { name: "u" shape: ["n", "m"] required: true }'// &
    'nodes { compute: "u[j, i] = 10 * (i + 1) + j + 1; y = gain * (A @ x)" }'// &
    'nodes { name: "count" loop { nodes { compute: "y += 0" } until: "iteration >= passes"'// &
    '  max_iterations: "1000000000000" monitors { name: "twice" value: "2 * iteration" } } }'
  type(reprise_session) :: session

  call good(reprise_open(session, backend='cpu  ', device=0, kernels=.false.))
  call arrays()
  call complex_arrays()
  call replays()
  call failures()
  call reprise_free(session)
  call reprise_free(session)
  print '(a)', 'all checks passed'

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print *, 'failed: ', what
    error stop
  end subroutine

  subroutine complex_arrays()
    type(reprise_buffer) :: buffer
    complex(real64) :: z(2) = [(1, 2), (3, -4)], back(2)
    complex(real32) :: narrow(2)
    call good(reprise_upload(session, z, buffer))
    call good(reprise_read(buffer, back))
    call expect(all(abs(back - z) < tiny(1.0)), 'complex numbers come back')
    call expect(reprise_read(buffer, narrow) /= REPRISE_OK, 'only in their own precision')
    call reprise_free(buffer)
  end subroutine

  subroutine good(status)
    integer, intent(in) :: status
    call expect(status == REPRISE_OK, reprise_last_error())
  end subroutine

  subroutine bad(status, code, words)
    integer, intent(in) :: status, code
    character(*), intent(in) :: words
    call expect(status == code, words//': '//reprise_last_error())
    call expect(index(reprise_last_error(), words) > 0, words//': '//reprise_last_error())
  end subroutine

  subroutine arrays()
    type(reprise_buffer) :: buffer, other
    real(real32) :: cube(2, 3, 4), cube_back(2, 3, 4)
    integer(int64) :: wide(1, 2, 1, 2), wide_back(4)
    integer(int32) :: line(9), none(0)
    integer :: i

    cube = reshape([(real(i), i=1, 24)], shape(cube))
    call good(reprise_upload(session, cube, buffer))
    call good(reprise_zeros(session, REPRISE_F32, shape(cube), other))
    call expect(all(reprise_shape(buffer) == [2, 3, 4]), 'shape of an upload')
    call expect(all(reprise_shape(other) == [2, 3, 4]), 'shape of zeros')
    call good(reprise_copy(other, buffer))
    call good(reprise_read(other, cube_back))
    call expect(all(cube_back == cube), 'three axes')
    call reprise_free(other)
    call reprise_free(buffer)

    wide = huge(wide) - 1
    call good(reprise_upload(session, wide, buffer))
    call good(reprise_read(buffer, wide_back))
    call expect(all(wide_back == huge(wide) - 1), 'four axes of int64')
    call reprise_free(buffer)

    line = [(i, i=1, 9)]
    call good(reprise_upload(session, line(1:9:4), buffer))
    call good(reprise_read(buffer, line(6:2:-2)))
    call expect(all(line == [1, 9, 3, 5, 5, 1, 7, 8, 9]), 'sections with strides')
    call reprise_free(buffer)

    call good(reprise_upload(session, none, buffer))
    call good(reprise_read(buffer, none))
    call reprise_free(buffer)
    call expect(size(reprise_shape(buffer)) == 0, 'shape of a freed buffer')
  end subroutine

  subroutine replays()
    type(reprise_graph) :: graph
    type(reprise_buffer) :: a, a64, x, y, u
    type(reprise_executable) :: executable
    type(reprise_result) :: outcome
    real(real64), target :: grid(2, 3), product(2)

    ! [1 0 2; 0 3 0]
    call good(reprise_upload_csr(session, 2, 3, [1, 3, 4], [3, 1, 2], [2d0, 1d0, 3d0], a))
    call good(reprise_upload_csr(session, 2_int64, 3_int64, int([1, 1, 2], int64), [3_int64], [5d0], a64))
    call expect(all(reprise_shape(a) == [2, 3]), 'shape of a sparse matrix')
    call good(reprise_upload(session, [1d0, 10d0, 100d0], x))
    call good(reprise_zeros(session, REPRISE_F64, shape(grid), u))
    call good(reprise_load(session, description, graph))
    call good(reprise_instantiate(graph, executable, loop_mode=REPRISE_LOOP_HOST, arguments= &
      [reprise_arg('A', a), reprise_arg('x', x), reprise_arg('u  ', u), reprise_arg('passes', 3)]))
    call good(reprise_get_buffer(executable, 'y', y))

    call good(reprise_replay(executable, outcome, on_progress=count_samples, &
                             reads=[reprise_into(u, grid), reprise_into(y, product)]))
    call expect(all(grid == reshape([11, 21, 12, 22, 13, 23], [2, 3])), 'u(i, j) is u[j-1, i-1]')
    call expect(all(product == [201, 30]), 'CSR from 1')
    call expect(outcome%converged() .and. outcome%ok() .and. outcome%iterations == 3, outcome%summary)
    call expect(outcome%monitor('twice') == 6 .and. outcome%backend == 'cpu', 'the result')
    call expect(index(outcome%summary, 'CONVERGED') == 1 .and. outcome%stopped_in == '', 'its texts')
    call expect(samples == 4 .and. last%loop == 'count' .and. last%monitor('twice') == 6, 'samples')

    call good(reprise_write(a, [4d0, 1d0, 3d0]))
    call good(reprise_update(executable, [reprise_arg('gain', 0.5)]))
    call good(reprise_replay(executable, outcome, [reprise_into(y, product)]))
    call expect(all(product == [200.5, 15.0]), 'new values')
    call expect(outcome%instantiations == 1 .and. outcome%updates == 1, 'updated in place')

    call good(reprise_update(executable, [reprise_arg('A', a64), reprise_arg('gain', 2d0), &
                                          reprise_arg('passes', huge(1_int64))], graph))
    call good(reprise_replay(executable, outcome, timeout=0.05d0))
    call expect(outcome%reason == REPRISE_REASON_TIMED_OUT .and. .not. outcome%ok(), outcome%summary)
    call good(reprise_replay(executable, outcome, [reprise_into(y, product)], on_progress=count_samples))
    call expect(all(product == [0, 1000]), '64-bit indices')
    call expect(outcome%reason == REPRISE_REASON_CANCELLED, outcome%summary)

    call good(reprise_update(executable, [reprise_arg('Gain', 1)]))
    call bad(reprise_synchronize(session), REPRISE_INVALID_ARGUMENT, 'Gain')
    call reprise_free(graph)
    call reprise_free(executable)
    call bad(reprise_replay(executable, outcome), REPRISE_INVALID_ARGUMENT, 'executable')
  end subroutine

  subroutine failures()
    type(reprise_session) :: nowhere
    type(reprise_graph) :: graph
    type(reprise_buffer) :: buffer
    real(real64) :: three(3)

    call bad(reprise_open(nowhere, 'unix:no-such-socket'), REPRISE_UNAVAILABLE, 'no-such-socket')
    call bad(reprise_load_file(session, 'missing.txtpb  ', graph), REPRISE_NOT_FOUND, 'missing.txtpb:')
    call good(reprise_load(session, 'nodes { compute: "a = 1; b = 2" }', graph))
    call expect(index(reprise_warnings(graph), '"a" is never read') > 0, 'the first warning')
    call expect(index(reprise_warnings(graph), new_line('a')//'<string>:1: ') > 0, 'the second')
    call reprise_free(graph)
    call expect(reprise_warnings(graph) == '', 'no graph, no warnings')
    call bad(reprise_upload_csr(session, 1, 1, [1, 2], [0], [1d0], buffer), REPRISE_INVALID_ARGUMENT, 'column')
    call good(reprise_upload(session, [1d0, 2d0], buffer))
    call bad(reprise_read(buffer, three), REPRISE_INVALID_ARGUMENT, '3')
    call bad(reprise_write(buffer, [1, 2]), REPRISE_INVALID_ARGUMENT, 'I32')
  end subroutine

end program

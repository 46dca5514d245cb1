    ! The optional arguments of a replay, and what fill_options.inc makes of them.
    ! Without `target`, gfortran takes it that nothing is written through these.
    type(reprise_read_back), intent(in), optional, contiguous, target :: reads(:)
    real(c_double), intent(in), optional :: timeout, checkpoint_every
    procedure(reprise_progress), optional :: on_progress
    procedure(reprise_on_snapshot), optional :: on_snapshot
    character(*), intent(in), optional :: snapshot(:), snapshot_loop, checkpoint, resume
    integer, intent(in), optional :: snapshot_every
    type(c_replay_options) :: options
    type(c_texts), target :: texts, names
    type(c_ptr), allocatable, target :: list(:)

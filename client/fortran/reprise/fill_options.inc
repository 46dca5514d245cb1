    ! From the arguments of replay_options.inc to `options` and `user`.
    options%struct_size = c_sizeof(options)
    options%user_data = c_loc(user)
    if (present(reads)) options%read_count = size(reads, kind=c_size_t)
    if (options%read_count > 0) options%reads = c_loc(reads)
    if (present(timeout)) options%timeout_seconds = timeout
    if (present(on_progress)) then
      user%on_progress => on_progress
      options%on_progress = c_funloc(deliver_sample)
    end if
    if (present(on_snapshot)) then
      user%on_snapshot => on_snapshot
      options%on_snapshot = c_funloc(deliver_snapshot)
    end if
    if (present(snapshot)) then
      call names_to_c(snapshot, names, list)
      options%snapshot_names = c_loc(list)
      options%snapshot_count = size(snapshot, kind=c_size_t)
    end if
    if (present(snapshot_every)) options%snapshot_every = snapshot_every
    if (present(checkpoint_every)) options%checkpoint_seconds = checkpoint_every
    allocate (texts%items(3))
    options%snapshot_loop = kept(texts, snapshot_loop)
    options%checkpoint = kept(texts, checkpoint)
    options%resume = kept(texts, resume)

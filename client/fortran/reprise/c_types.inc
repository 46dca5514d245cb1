! The constants and structs of <reprise/types.h>.

module reprise_constants
  implicit none

  enum, bind(c)
    enumerator :: REPRISE_OK, REPRISE_CANCELLED, REPRISE_UNKNOWN, REPRISE_INVALID_ARGUMENT
    enumerator :: REPRISE_DEADLINE_EXCEEDED, REPRISE_NOT_FOUND, REPRISE_ALREADY_EXISTS
    enumerator :: REPRISE_PERMISSION_DENIED, REPRISE_RESOURCE_EXHAUSTED, REPRISE_FAILED_PRECONDITION
    enumerator :: REPRISE_ABORTED, REPRISE_OUT_OF_RANGE, REPRISE_UNIMPLEMENTED, REPRISE_INTERNAL
    enumerator :: REPRISE_UNAVAILABLE, REPRISE_DATA_LOSS, REPRISE_UNAUTHENTICATED
  end enum

  enum, bind(c)
    enumerator :: REPRISE_F64, REPRISE_F32, REPRISE_I32, REPRISE_I64, REPRISE_U32, REPRISE_U64, &
      REPRISE_U8, REPRISE_BOOL, REPRISE_I8, REPRISE_I16, REPRISE_U16, REPRISE_C128, REPRISE_C64
  end enum

  enum, bind(c)
    enumerator :: REPRISE_LOOP_AUTO, REPRISE_LOOP_WHILE, REPRISE_LOOP_RESIDENT, REPRISE_LOOP_HOST
  end enum

  enum, bind(c)
    enumerator :: REPRISE_REASON_UNFINISHED, REPRISE_REASON_CONVERGED, REPRISE_REASON_COMPLETED
    enumerator :: REPRISE_REASON_MAX_ITERATIONS, REPRISE_REASON_NON_FINITE, REPRISE_REASON_ABORTED
    enumerator :: REPRISE_REASON_CANCELLED, REPRISE_REASON_TIMED_OUT
  end enum
end module

module reprise_c_types
  use, intrinsic :: iso_c_binding
  implicit none

  ! Assignment copies a handle, not its object: free only one of the copies.
  type :: reprise_session
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: reprise_buffer
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: reprise_graph
    type(c_ptr) :: handle = c_null_ptr
  end type

  type :: reprise_executable
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! Strings for one call.
  type :: c_text
    character(:, kind=c_char), allocatable :: text
  end type

  type :: c_texts
    type(c_text), allocatable :: items(:)
    integer :: count = 0
  end type

  type, bind(c) :: reprise_read_back
    type(c_ptr) :: buffer
    integer(c_int32_t) :: element_type
    type(c_ptr) :: data
    integer(c_size_t) :: count
  end type

  type, bind(c) :: c_array
    integer(c_int32_t) :: element_type
    type(c_ptr) :: data
    integer(c_size_t) :: count
  end type

  type, bind(c) :: c_session_options
    integer(c_size_t) :: struct_size = 0
    type(c_ptr) :: address = c_null_ptr, backend = c_null_ptr, name = c_null_ptr
    integer(c_int32_t) :: create = 0, kernels = 0, has_device = 0, device = 0
    type(c_ptr) :: tls = c_null_ptr
  end type

  type, bind(c) :: c_tls_options
    integer(c_size_t) :: struct_size
    type(c_ptr) :: cert, key, ca, server_name
  end type

  type, bind(c) :: c_named_session
    type(c_ptr) :: name, graph
    integer(c_int32_t) :: running
    integer(c_int64_t) :: replays, device_bytes
    real(c_double) :: idle_seconds
  end type

  type, bind(c) :: c_list
    type(c_ptr) :: items
    integer(c_size_t) :: count
  end type

  type, bind(c) :: c_replay_options
    integer(c_size_t) :: struct_size = 0
    type(c_funptr) :: on_progress = c_null_funptr
    type(c_ptr) :: user_data = c_null_ptr, reads = c_null_ptr
    integer(c_size_t) :: read_count = 0
    real(c_double) :: timeout_seconds = 0
    type(c_funptr) :: on_snapshot = c_null_funptr
    type(c_ptr) :: snapshot_names = c_null_ptr
    integer(c_size_t) :: snapshot_count = 0
    integer(c_int64_t) :: snapshot_every = 1
    type(c_ptr) :: snapshot_loop = c_null_ptr, checkpoint = c_null_ptr
    real(c_double) :: checkpoint_seconds = 0
    type(c_ptr) :: resume = c_null_ptr
  end type

  type, bind(c) :: c_buffer_info
    integer(c_int32_t) :: element_type, sparse
    type(c_ptr) :: shape
    integer(c_size_t) :: rank, count
  end type

  type, bind(c) :: c_signature
    type(c_ptr) :: name, params
    integer(c_size_t) :: param_count
    type(c_ptr) :: buffers
    integer(c_size_t) :: buffer_count
    type(c_ptr) :: warnings
    integer(c_size_t) :: warning_count
  end type

  type, bind(c) :: c_monitor
    type(c_ptr) :: name
    real(c_double) :: value
  end type

  type, bind(c) :: c_sample
    type(c_ptr) :: loop
    integer(c_int64_t) :: iteration
    type(c_ptr) :: outer_iterations
    integer(c_size_t) :: outer_count
    type(c_ptr) :: monitors
    integer(c_size_t) :: monitor_count
    integer(c_int64_t) :: dropped
  end type

  type, bind(c) :: c_snapshot_array
    type(c_ptr) :: name
    integer(c_int32_t) :: element_type
    type(c_ptr) :: shape
    integer(c_size_t) :: rank
    type(c_ptr) :: data
    integer(c_size_t) :: count
  end type

  type, bind(c) :: c_snapshot
    type(c_list) :: arrays
    type(c_ptr) :: loop
    integer(c_int64_t) :: iteration
    type(c_list) :: outer_iterations
    integer(c_int32_t) :: occurrence, interrupted
  end type

  type, bind(c) :: c_result
    integer(c_int32_t) :: reason, interrupted
    integer(c_int64_t) :: iterations
    type(c_ptr) :: monitors
    integer(c_size_t) :: monitor_count
    type(c_ptr) :: loops
    integer(c_size_t) :: loop_count
    type(c_ptr) :: stopped_in
    real(c_double) :: seconds
    type(c_ptr) :: backend
    integer(c_int64_t) :: instantiations, updates, dropped_samples
    type(c_ptr) :: summary, message
    integer(c_int64_t) :: revision
    real(c_double) :: setup_seconds
    integer(c_int32_t) :: checkpointed
    type(c_ptr) :: checkpoint_error
  end type
end module

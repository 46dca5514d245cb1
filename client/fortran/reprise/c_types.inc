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
    enumerator :: REPRISE_F64, REPRISE_F32, REPRISE_I32, REPRISE_I64
    enumerator :: REPRISE_C128 = 11, REPRISE_C64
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
  end type

  type, bind(c) :: c_replay_options
    integer(c_size_t) :: struct_size = 0
    type(c_funptr) :: on_progress = c_null_funptr
    type(c_ptr) :: user_data = c_null_ptr, reads = c_null_ptr
    integer(c_size_t) :: read_count = 0
    real(c_double) :: timeout_seconds = 0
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
  end type
end module

! The Fortran 2008 interface of libreprise: compile this one file, and `use reprise`.
!
! Functions return a status: REPRISE_OK, or a code whose message reprise_last_error() has. Their
! outputs are set only on success. Order, ownership and threads are as in <reprise/reprise.h>.
!
! Axes. Arrays are sent as they lie in memory. Fortran's first subscript runs fastest and a
! description's last, so the axes are reversed: u(i, j) of an m by n array is u[j-1, i-1] of a
! buffer of shape [n, m]. A sparse matrix is the same matrix on both sides.

#include "reprise/c_types.inc"
#include "reprise/c_functions.inc"
#include "reprise/daemons.inc"
#include "reprise/sessions.inc"
#include "reprise/graphs.inc"
#include "reprise/results.inc"
#include "reprise/snapshots.inc"
#include "reprise/replays.inc"

! No macro may name a module: CMake's Makefiles read the names from the text as it stands.
module reprise_arrays_f64
#define ELEMENT real(c_double)
#define CODE REPRISE_F64
#include "reprise/arrays.inc"
end module

module reprise_arrays_f32
#define ELEMENT real(c_float)
#define CODE REPRISE_F32
#include "reprise/arrays.inc"
end module

module reprise_arrays_c128
#define ELEMENT complex(c_double_complex)
#define CODE REPRISE_C128
#include "reprise/arrays.inc"
end module

module reprise_arrays_c64
#define ELEMENT complex(c_float_complex)
#define CODE REPRISE_C64
#include "reprise/arrays.inc"
end module

module reprise_arrays_i32
#define ELEMENT integer(c_int32_t)
#define CODE REPRISE_I32
#include "reprise/arrays.inc"
end module

module reprise_arrays_i64
#define ELEMENT integer(c_int64_t)
#define CODE REPRISE_I64
#include "reprise/arrays.inc"
end module

module reprise
  use reprise_constants
  use reprise_c_types, only: reprise_session, reprise_buffer, reprise_graph, reprise_executable, &
                             reprise_read_back
  use reprise_daemons, only: reprise_tls, reprise_named_session, reprise_list_sessions, &
                             reprise_cancel_replay, reprise_destroy_session
  use reprise_sessions
  use reprise_graphs
  use reprise_results, only: reprise_monitor, reprise_sample, reprise_result
  use reprise_snapshots, only: reprise_snapshot, reprise_take_snapshot, reprise_free
  use reprise_replays
  use reprise_arrays_f64
  use reprise_arrays_f32
  use reprise_arrays_c128
  use reprise_arrays_c64
  use reprise_arrays_i32
  use reprise_arrays_i64
  implicit none
end module

! The body of a module: what depends on the type of an array. Its elements are ELEMENT, which the C
! library calls CODE. Fortran 2008 has no assumed rank, so each rank has procedures of its own.

  use reprise_constants
  use reprise_c_functions
  use reprise_snapshots
  implicit none
  private
  public :: reprise_upload, reprise_upload_csr, reprise_write, reprise_read, reprise_into, &
            reprise_values

  ! reprise_upload(session, values, buffer) makes a dense buffer, with the axes reversed.
  interface reprise_upload
    module procedure upload_1, upload_2, upload_3, upload_4
  end interface

  ! reprise_upload_csr(session, rows, cols, row_start, columns, values, buffer) makes a sparse
  ! matrix. Indices count from 1. Columns may come in any order, and repeated ones add up.
  interface reprise_upload_csr
    module procedure upload_csr_32, upload_csr_64
  end interface

  ! reprise_write(buffer, values) replaces all values, and does not wait. As for reads, the type
  ! and the size must be the buffer's. A sparse matrix's values are its entries as uploaded.
  ! With `first`, both take only as many values of the last subscript as fit, from that one.
  interface reprise_write
    module procedure write_1, write_2, write_3, write_4
  end interface

  ! reprise_read(buffer, values)
  interface reprise_read
    module procedure read_1, read_2, read_3, read_4
  end interface

  ! reprise_into(buffer, values) is one of a replay's `reads`. The array is filled later, so it
  ! must be a contiguous target.
  interface reprise_into
    module procedure into_1, into_2, into_3, into_4
  end interface

  ! reprise_values(snapshot, name, values) allocates and fills the array. It is false if the
  ! snapshot has none of that name, type and rank. One without axes counts as one element.
  interface reprise_values
    module procedure values_1, values_2, values_3, values_4
  end interface

contains

  ! c_loc() may not be given an empty array.
  type(c_array) function view(values, count)
    ELEMENT, intent(in), target :: values(*)
    integer(c_size_t), intent(in) :: count
    view = c_array(CODE, c_null_ptr, count)
    if (count > 0) view%data = c_loc(values)
  end function

#define RANK_SHAPE (:)
#define UPLOAD upload_1
#define WRITE_ALL write_1
#define READ_ALL read_1
#define INTO into_1
#define VALUES_OF values_1
#define RANK 1
#include "rank.inc"

#define RANK_SHAPE (:, :)
#define UPLOAD upload_2
#define WRITE_ALL write_2
#define READ_ALL read_2
#define INTO into_2
#define VALUES_OF values_2
#define RANK 2
#include "rank.inc"

#define RANK_SHAPE (:, :, :)
#define UPLOAD upload_3
#define WRITE_ALL write_3
#define READ_ALL read_3
#define INTO into_3
#define VALUES_OF values_3
#define RANK 3
#include "rank.inc"

#define RANK_SHAPE (:, :, :, :)
#define UPLOAD upload_4
#define WRITE_ALL write_4
#define READ_ALL read_4
#define INTO into_4
#define VALUES_OF values_4
#define RANK 4
#include "rank.inc"

#define UPLOAD_CSR upload_csr_32
#define INDEX_KIND c_int32_t
#define INDEX_CODE REPRISE_I32
#include "csr.inc"

#define UPLOAD_CSR upload_csr_64
#define INDEX_KIND c_int64_t
#define INDEX_CODE REPRISE_I64
#include "csr.inc"

#undef ELEMENT
#undef CODE

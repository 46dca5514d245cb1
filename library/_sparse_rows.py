"""What a complex sparse matrix does, row by row. The compiler's own products are of real ones."""

import _core
import _making
from _core import Value


def product(matrix: Value, transposed: Value, dense: Value) -> Value:
    rows, columns = _core.shape(matrix)[:: -1 if transposed else 1]
    if dense.ndim not in (1, 2) or len(dense) != columns:
        raise ValueError("shape mismatch: this sparse matrix cannot multiply ", dense)
    values = _core.matrix_part(matrix, 0)
    offsets, indices = [_core.matrix_part(matrix, part) for part in ((3, 4) if transposed else (1, 2))]
    result = _making.empty((rows, *dense.shape[1:]), dense.dtype)

    def row_sum(row: Value, *column: Value) -> Value:
        total = dense.dtype.type(0)
        for k in range(offsets[row], offsets[row + 1]):
            total += values[_core.matrix_part(matrix, 5)[k] if transposed else k] * dense[(indices[k], *column)]
        result[(row, *column)] = total

    for row in _core.make("prange", (0, rows, 1)):
        if dense.ndim == 1:
            row_sum(row)
        else:
            for column in range(dense.shape[1]):
                row_sum(row, column)
    return result


def diagonal(matrix: Value) -> Value:
    values, offsets, indices = [_core.matrix_part(matrix, part) for part in (0, 1, 2)]
    rows, columns = _core.shape(matrix)
    result = _making.zeros(rows if rows == columns else min(rows, columns), values.dtype)
    for row in _core.make("prange", (0, len(result), 1)):
        for k in range(offsets[row], offsets[row + 1]):
            if indices[k] == row:
                result[row] += values[k]
    return result

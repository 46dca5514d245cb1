"""What the compiler itself provides to the files of this folder, which it reads as it reads any program.

Here an `if` statement on sizes or parameters is settled when compiling, and a `raise` refuses the program at its
caller's line. A ValueError says that other sizes might do.
"""

from typing import Any, TypeAlias

# Whatever a program can have. The compiler, not a type checker, tells the kinds apart.
Value: TypeAlias = Any

def kind(x: Value) -> Value:
    """One of none, bool, int, float, complex, scalar (NumPy's), array, selection (x[mask]), sparse, matrix, text, tuple,
    list, dict, record, slice, range, iterate, generator, function, type, module and ellipsis."""

def make(kind: Value, items: Value) -> Value:
    """A tuple, slice, range, prange, sparse, complex or list of the items, or a dict, record or iterate of pairs.

    An `independent` is a prange whose items are trusted not to depend on each other."""

def parts(made: Value) -> Value:
    """The items that it was made of, as a tuple."""

def count(items: Value) -> Value: ...
def replace(container: Value, items: Value) -> Value: ...
def has_key(container: Value, key: Value) -> Value: ...
def identical(a: Value, b: Value) -> Value: ...
def join(texts: Value) -> Value: ...
def compare_texts(a: Value, b: Value) -> Value:
    """The sign of a - b."""

def formatted(x: Value) -> Value:
    """A string that serves only as a message."""

def type_named(name: Value, weak: Value = ...) -> Value:
    """None if there is none. With a second argument it is Python's own."""

def name_of(dtype: Value) -> Value: ...
def has_complex(*values: Value) -> Value:
    """Whether any is a complex value or type, or a tuple or list with one."""

def constant(integer: Value, role: Value) -> Value: ...
def is_known(number: Value) -> Value:
    """Whether it follows from the arguments alone."""

def is_length(number: Value) -> Value:
    """Whether it is the length of some array, and varies in a replay."""

def require(condition: Value, message: Value) -> Value: ...
def warn(message: Value) -> Value: ...
def inside_prange() -> Value: ...
def with_defaults(function: Value, defaults: Value) -> Value: ...
def poison(why: Value) -> Value:
    """A variable that is assigned this cannot be read."""

def seal() -> Value:
    """What exists now is constant, and the caller is reprise.jit."""

def shape(x: Value) -> Value: ...
def bounds(array: Value) -> Value:
    """Its shape, or where that varies in a replay, the largest."""

def result_type(*operands: Value) -> Value: ...
def apply(function: Value, *operands: Value) -> Value:
    """A ufunc, by its name in kernels/."""

def operate(function: Value, *operands: Value) -> Value:
    """The same, but Python's own numbers give one."""

def extreme(greatest: Value, a: Value, b: Value) -> Value:
    """Of two of Python's integers."""

def is_nan(x: Value) -> Value: ...
def where(condition: Value, then: Value, otherwise: Value) -> Value: ...
def cast(x: Value, dtype: Value) -> Value:
    """Always a new array, or a scalar."""

def as_python(number: Value, dtype: Value) -> Value: ...
def array(x: Value, dtype: Value) -> Value:
    """An array as it is. Only what is made from numbers and lists gets the type."""

def full(shape: Value, dtype: Value, value: Value) -> Value:
    """With None it holds anything."""

def counting(length: Value) -> Value: ...
def rearranged(array: Value, along: Value, rank: Value) -> Value:
    """A view in which axis k runs along axis along[k]. -1 drops one of length 1, and new ones have that length."""

def broadcast(array: Value, shape: Value) -> Value: ...
def reshaped(array: Value, shape: Value, as_ravel: Value) -> Value: ...
def rolled(array: Value, shift: Value, axis: Value) -> Value: ...
def laid_out(array: Value, in_c_order: Value) -> Value:
    """Says how NumPy would lay out a new array, which decides whether a reshape of it is a view."""

def store_result(out: Value, result: Value) -> Value: ...
def add_at(array: Value, index: Value, values: Value) -> Value: ...
def reduce(reducer: Value, x: Value, axes: Value) -> Value: ...
def contract(a: Value, a_labels: Value, b: Value, b_labels: Value, rank: Value) -> Value:
    """Labels below `rank` are the result's axes, and the others are summed over."""

def running_sums(vector: Value) -> Value: ...
def sort(key_count: Value, vectors: Value) -> Value: ...
def matrix_part(matrix: Value, part: Value) -> Value:
    """0 is its values, 1 its row offsets and 2 its columns; 3 and 4 those of its transpose, and 5 where their values are."""

def matrix_product(matrix: Value, transposed: Value, dense: Value) -> Value: ...
def matrix_diagonal(matrix: Value) -> Value: ...
def matrix_is_copied(matrix: Value) -> Value:
    """SciPy has copied its values, so the program may not write them."""

def reach(routine: Value) -> Value:
    """The size above which a library's routine should take the place of generated code, and its largest batch."""

def routine(name: Value, arrays: Value) -> Value:
    """Runs one of server/ops/fft or server/ops/dense on arrays that nothing else shows."""

def set_up(kind: Value, matrix: Value, transposed: Value, dense: Value) -> Value:
    """Asks for one of server/ops/preconditioners, and gives what its results' names start with."""

def set_up_number(name: Value, until_then: Value) -> Value:
    """`until_then` stands for it before the set-up has run."""

def set_up_array(name: Value, dtype: Value, shape: Value, sparse: Value) -> Value:
    """It is read-only by agreement."""

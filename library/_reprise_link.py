"""What the entry that reprise.jit writes needs, to stand for a call under Python."""

import _builtins
import _core
import _generator
import _objects
import _sparse
from _core import Value

seal = _core.seal
record = _objects.record
random = _generator.of_state
complex = _builtins.complex
range = _builtins.range
slice = _builtins.slice
with_defaults = _core.with_defaults
converted = _sparse.without_parts


def strided(array: Value) -> Value:
    return _core.laid_out(array, False)


unavailable = _core.poison

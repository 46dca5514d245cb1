"""What `import scipy.special` gives."""

import _core
import _making
import _ufuncs
from _core import Value


def _of_floats(function: Value) -> Value:
    return _ufuncs.unary(lambda x: function(_core.cast(x, _core.result_type(_core.result_type(x), _making.float32))))


erf = _of_floats(lambda x: _core.apply("Erf", x))
erfc = _of_floats(lambda x: _core.apply("Erfc", x))
gammaln = _of_floats(lambda x: _core.where(x == -_making.inf, x, _core.apply("LogGamma", x)))
expit = _of_floats(lambda x: 1 / (1 + _core.apply("Exp", -x)))

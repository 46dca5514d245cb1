"""What `import numpy.linalg` gives."""

import _reductions

norm = _reductions.norm

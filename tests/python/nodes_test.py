"""NumPy in the `compute` nodes of a description."""

import json

import numpy as np
import reprise
from oracle import Case, numbers, session

HELPERS = """
import numpy as np

def norm(x):
    return np.abs(x).max()

def halve_until_small(x, limit):
    while norm(x) > limit:
        x /= 2
"""


def run(*nodes, **arrays):
    """Each axis has an extent of its own."""
    buffers = [
        {
            "name": name,
            "shape": [f"{name}{axis}" for axis in range(array.ndim)],
            "type": "I64" if array.dtype == int else "F64",
        }
        for name, array in arrays.items()
    ]
    nodes = [{"compute": node} if isinstance(node, str) else node for node in nodes]
    graph = {"sources": [{"name": "helpers", "text": HELPERS}], "buffers": buffers, "nodes": nodes}
    executable = session().load(json.dumps(graph), "json").instantiate(arrays)
    assert executable.replay().ok
    return {name: executable.buffer(name).read() for name in arrays}


class NodesTest(Case):
    def test_expressions_beside_the_array_language(self):
        x, m = numbers(5), numbers((3, 5))
        out = run(
            "t = x; x[1:-1] = x[2:] - x[:-2]\nm = np.where(m > 0, m + t, 0)\ny[i] = m[i, 0]; y += m.sum(axis=1)",
            "d = diff(t)",
            x=x,
            m=m,
            y=np.zeros(3),
            d=np.zeros(4),
        )
        m = np.where(m > 0, m + x, 0)
        np.testing.assert_allclose(out["x"], [x[0], *(x[2:] - x[:-2]), x[4]])
        np.testing.assert_allclose(out["y"], m[:, 0] + m.sum(1))
        np.testing.assert_allclose(out["d"], np.diff(x))

    def test_assignment_copies(self):
        out = run("t = x[::-1]; x[:] = 0; t += 1", "x, y = y[:], t", x=np.arange(3.0), y=np.full(3, 9.0))
        self.assertEqual((list(out["x"]), list(out["y"])), ([9] * 3, [3, 2, 1]))

    def test_functions_may_loop_and_hide_built_in_ones(self):
        loop = {
            "loop": {
                "max_iterations": "2",
                "nodes": [{"compute": "x *= 3; helpers.halve_until_small(x, 1 + iteration); s = norm(x)"}],
            }
        }
        out = run(loop, x=np.array([1.0, -2]), s=np.zeros(()))
        self.assertEqual((list(out["x"]), out["s"]), ([0.5625, -1.125], 1.125))

    def test_refusals_name_the_node(self):
        for node, message in [
            ("k[:] = x", "needs a cast"),
            ("x = max(x - 2, 0)", "maximum"),
            ("x[i] = np.sin(x[i])", "index name"),
            ("k = u8(k[:] + 300)", "does not fit"),
            ({"loop": {"max_iterations": "1", "until": "norm(x) < 1"}}, "defined in a source"),
            ("x = x[1:]", "shape mismatch"),
            ("x = np.unique(x)", "allocates nothing"),
            ("x0 = x[:].size", "cannot assign"),
            ("x = norm(None)", "helpers.py:5.*called from"),
        ]:
            with self.assertRaisesRegex(reprise.Error, f'(?=.*node "0").*{message}'):
                run(node, x=np.zeros(3), k=np.zeros(3, int))

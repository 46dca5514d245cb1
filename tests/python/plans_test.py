"""Programs cost nothing over descriptions. Plans are those for a GPU, as `explain` gives them."""

import json
import re
from pathlib import Path

import numpy as np
from oracle import Case, poisson, simulator

EXAMPLES = Path(__file__).parents[2] / "examples"
AROUND = "({0}[2:, 1:-1] + {0}[:-2, 1:-1] + {0}[1:-1, 2:] + {0}[1:-1, :-2]) / 4"


def costs(plan):
    """What the headline of its last loop says of kernels, barriers and bytes."""
    return re.findall(r'loop ".*": (.*)', plan.text)[-1]


def body(plan):
    return re.split(r'loop ".*\n', plan.text)[-1].split("\nkernel")[0]


class PlansTest(Case):
    def test_the_examples_cost_what_their_descriptions_do(self):
        A = simulator().upload(poisson(300))
        for name, arguments in {"cg": {"A": A, "b": 1}, "heat": {"n": 300}}.items():
            for mode in ["while", "resident"]:
                program, description = [
                    simulator().load_file(EXAMPLES / f"{name}.{kind}").explain(arguments, loop_mode=mode)
                    for kind in ["py", "txtpb"]
                ]
                self.assertEqual(costs(program), costs(description))

    def test_a_stencil_is_one_loop_without_checks_or_copies(self):
        for statements in [
            f"u[1:-1, 1:-1] = {AROUND.format('u')}",
            f"old = u.copy(); u[1:-1, 1:-1] = {AROUND.format('old')}",
            f"new = np.zeros_like(u); new[1:-1, 1:-1] = {AROUND.format('u')}; u += new",
            f"v[1:-1, 1:-1] = {AROUND.format('u')}; u, v = v, u",
        ]:
            with self.subTest(statements):
                text = f"def f(u, v, n):\n    for _ in range(n):\n        {statements}"
                plan = self.jit(text, session=simulator(), loop_mode="while").explain(
                    np.zeros((100, 100)), np.zeros((100, 100)), 3
                )
                self.assertEqual(body(plan).count("over ["), 1)
                self.assertIn("= 160000 bytes a pass", costs(plan))
                forms = (
                    simulator()
                    .load(text + "\nimport numpy as np", "python")
                    .explain(u=np.zeros((9, 9)), v=np.zeros((9, 9)), n=3, ir=True)
                    .text
                )
                self.assertNotRegex(forms, "Fail|Position|Offset")
                for shape in [(12, 9), (3, 3), (2, 5)]:
                    self.agree(text, *np.random.default_rng(0).random((2, *shape)), 3)

    def test_a_loop_over_scalars_is_one_item_of_one_block(self):
        text = "def f(a):\n    for i in range(1, len(a)):\n        for j in range(i):\n            if a[j] > 0:\n                a[i] -= a[j]"
        plan = self.jit(text, session=simulator(), loop_mode="while").explain(np.zeros(99))
        self.assertEqual((plan.text.count('loop "'), plan.text.count("over [")), (1, 1))

    def test_multigrid_fits_resident_mode_and_explain_names_a_limit(self):
        plan = simulator().load_file(Path(__file__).parent / "programs/multigrid.py").explain(n=33)
        self.assertIn("resident", json.loads(plan.json)["estimates"])
        text = "def f(x):\n    for _ in range(9):\n" + "        x[:] = np.roll(x, 1) / x.sum()\n" * 150
        self.assertRegex(
            self.jit(text, session=simulator()).explain(np.zeros(99)).text,
            "does not consider `resident`: the graph has .*, and the limit is",
        )

"""PageRank, where links[i, j] is the weight of the link from i to j. It returns the pages by falling rank, and their ranks.

CONVERGED means that the errors of all ranks add up to at most `tolerance`.
"""

import numpy as np
from reprise import Sparse, iterate


def pagerank(links: Sparse["n", "n"], damping=0.85, tolerance=1e-10, max_iterations=100_000):
    n = links.shape[0]
    out = links @ np.ones(n)
    assert (links.data >= 0).all(), "a link has a negative weight"
    assert out.max() <= 1e290, "the weights of one page's links add up to more than 1e290"
    assert 0 <= damping < 1, "damping must be at least 0, and below 1"
    assert tolerance * (1 - damping) >= 1e-14, "rounding does not allow this tolerance"
    rank, change = np.full(n, 1 / n), 0.0
    for _ in iterate(
        max_iterations,
        until=lambda: change * damping / (1 - damping) <= tolerance,
        min_iterations=1,
        monitors={"change": lambda: change},
    ):
        share = np.where(out > 0, rank / out, 0)
        new = damping * (links.T @ share + rank[out == 0].sum() / n) + (1 - damping) / n
        change, rank = abs(new - rank).sum(), new
    page = np.argsort(-rank, kind="stable")
    rank = rank[page]
    return page, rank

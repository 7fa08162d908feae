"""Permutation evidence on two separate questions.

Is a category associated with the class at all (self-contained)? Does it stand out from the other
genes (competitive)? Both are asked of every category and adjusted for all of them, so the answers
do not depend on which were selected, nor on the method that selected them.
"""

from dataclasses import dataclass

import numpy as np

from markerscope.categories.problem import Problem, Singles, blocks
from markerscope.categories.shuffles import Shuffles
from markerscope.categories.yardstick import Yardstick, normalised
from markerscope.records import Floats

LEVEL = 0.05
_ROUNDING = 1e-3  # a shuffle that repeats the observed labels must tie with them


@dataclass(frozen=True, eq=False)
class Evidence:
    standing_p: Floats
    association_p: Floats
    signal_p: float | None  # None if the design or the permutations could never reach `LEVEL`


def weigh_evidence(problem: Problem, shuffles: Shuffles, permutations: int) -> Evidence:
    if permutations == 0:
        unknown = np.full(len(problem.categories), np.nan)
        return Evidence(unknown, unknown, None)
    used = slice(permutations + 1)
    yardstick = Yardstick.of(problem, shuffles.standing)
    standing = yardstick.z(shuffles.standing[:, used], shuffles.skewness[used])
    association = _association_z(shuffles.explained)[:, used]
    signs = np.array([shuffles.mean_gene[used], shuffles.best_gene[used], standing.max(axis=0)])
    least_p = (shuffles.likeness[used] > 1 - 1e-5).mean()
    return Evidence(
        standing_p=pooled_p_values(standing),
        association_p=pooled_p_values(association),
        signal_p=combined_p_value(signs) if least_p * len(signs) < LEVEL else None,
    )


def _association_z(explained: Singles) -> Singles:
    mean = np.maximum(explained.mean(axis=1, keepdims=True), 1e-12)
    spread = np.maximum(explained.std(axis=1, keepdims=True), 1e-3 * mean)
    return normalised((explained - mean) / spread, 2 * spread / mean)


def pooled_p_values(z: Singles) -> Floats:
    """Set the first column against all the cells, itself included.

    The categories share one scale, so they can share their shuffles, and a p-value can be small
    enough to survive an adjustment for thousands of tests.
    """
    observed = z[:, 0] - _ROUNDING
    pools = (np.sort(z[block], axis=None) for block in blocks(*z.shape))
    return np.asarray(sum(len(pool) - np.searchsorted(pool, observed) for pool in pools) / z.size)


def combined_p_value(statistics: Singles) -> float:
    """How often a labelling's best rank on any row is as good as the first's (Tippett's min-p)."""
    ranks = [len(row) - np.searchsorted(np.sort(row), row - 1e-5 * abs(row)) for row in statistics]
    best = np.min(ranks, axis=0)
    return float((best <= best[0]).mean())


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment. SciPy's takes longer to import than a run."""
    order = np.argsort(p_values)[::-1]
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(
        p_values[order] * len(order) / np.arange(len(order), 0, -1)
    )
    return adjusted

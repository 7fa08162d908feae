"""Judge each category by its own genes, discounting those that the chosen ones already cover."""

from collections.abc import Callable

import numpy as np

from markerscope.categories.associations import SHARPNESS, class_contrasts, closeness
from markerscope.categories.gene_scores import skewness
from markerscope.categories.problem import Singles
from markerscope.categories.search import Search, Selection
from markerscope.records import Ints
from markerscope.tasks import Progress

# A category with less than this share of its genes left has nothing to add. Its score is then
# about zero, which would otherwise beat the categories that fall below average.
_USED_UP = 0.05
_LAST = -1e6


def select_conditionally(search: Search, progress: Progress) -> Selection:
    problem = search.problem
    reach: dict[int, Singles] = {}

    def discount(category: int, weights: Singles) -> None:
        progress(len(reach) / search.n, "Selecting categories")
        reach[category] = closeness(problem, category)
        np.minimum(weights, 1 - reach[category] ** SHARPNESS, out=weights)

    scores = search.scorer.scores(class_contrasts(problem.codes[None]))
    order, gains = _forward(search, scores, discount)
    left = {category: 1 - close**SHARPNESS for category, close in reach.items()}

    def discount_quickly(category: int, weights: Singles) -> None:
        """Correlating every resample's picks with all genes would triple the time of a run."""
        if category in left:
            np.minimum(weights, left[category], out=weights)
        weights[problem.members(category)] = 0

    resampled = search.scorer.scores(class_contrasts(search.resamples))
    relevance = search.yardstick.z(problem.membership @ scores, skewness(scores))
    return Selection(
        order=order[0],
        gains=gains[0].astype(np.float64),
        relevance=relevance[:, 0].astype(np.float64),
        closeness=np.array(list(reach.values()), dtype=np.float64),
        reselected=_forward(search, resampled, discount_quickly)[0],
    )


def _forward(
    search: Search, scores: Singles, discount: Callable[[int, Singles], None]
) -> tuple[Ints, Singles]:
    """Select for each column of genes x labellings `scores`. Returns labellings x n, twice."""
    membership, yardstick = search.problem.membership, search.yardstick
    skew, runs = skewness(scores), np.arange(scores.shape[1])
    weights = np.ones_like(scores)
    order = np.empty((len(runs), search.n), dtype=np.int64)
    gains = np.empty(order.shape, dtype=np.float32)
    for step in range(search.n):
        weighted, left = weights * scores, membership @ weights
        mean = weighted.sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6)
        discounted = (1 - left / yardstick.size) * yardstick.centre  # what chance owed them
        gain = yardstick.z(membership @ weighted - left * mean + discounted, skew)
        merit = np.where(left < _USED_UP * yardstick.size, _LAST, gain)
        merit[order[:, :step], runs[:, None]] = -np.inf
        order[:, step] = merit.argmax(axis=0)
        gains[:, step] = np.maximum(merit[order[:, step], runs], 0)
        for run in runs:
            discount(int(order[run, step]), weights[:, run])
    return order, gains

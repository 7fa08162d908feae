"""SAFE (Barry, Nobel and Wright 2005): a Wilcoxon rank sum under label permutation."""

import numpy as np

from markerscope.categories.associations import class_contrasts, explained_variance
from markerscope.categories.comparison.peers.ranking import Ranking, RankingTask, best_first
from markerscope.categories.evidence.significance import q_values
from markerscope.categories.problem import Problem, Singles
from markerscope.records import Ints
from markerscope.tasks import runs

_CELLS_AT_ONCE = 2**19


def safe(task: RankingTask) -> Ranking:
    """By p-value. Ties, as at the least p that the permutations allow, go by the z-score."""
    problem = task.problem
    shuffled = problem.shuffles(task.permutations, task.seed)
    labellings = np.vstack([problem.codes, shuffled])
    parts = []
    for block in runs(len(labellings), len(problem.genes), _CELLS_AT_ONCE):
        task.progress(block.start / len(labellings), "Running SAFE")
        parts.append(rank_sums(problem, labellings[block]))
    sums = np.hstack(parts)
    p_values = (sums >= sums[:, :1]).mean(axis=1)
    z = ((sums[:, 0] - sums.mean(axis=1)) / np.maximum(sums.std(axis=1), 1)).astype(np.float64)
    return Ranking(best_first(task.length, p_values, -z), z, p_values, q_values(p_values))


def rank_sums(problem: Problem, labellings: Ints) -> Singles:
    """Categories x labellings. R^2 ranks genes as the absolute t statistic, or F, does."""
    explained = explained_variance(problem.vectors, class_contrasts(labellings))
    order = np.ascontiguousarray(explained.T).argsort(axis=1)
    ranks = np.empty(order.shape, dtype=np.float32)
    np.put_along_axis(ranks, order, np.arange(1, order.shape[1] + 1), axis=1)
    return np.asarray(problem.membership @ ranks.T)

"""GSEA's statistics for a study that GSEApy would take a gigabyte for.

A running sum peaks only at a member of the set, so it is worked out there alone.
"""

from functools import partial

import numpy as np
from scipy import sparse

from markerscope.categories.overlap import ranks_in_order
from markerscope.categories.problem import Problem, Singles
from markerscope.records import Flags, Floats
from markerscope.tasks import on_threads, runs


def enrichment_by_running_sums(
    problem: Problem, in_class: Flags, permutations: int, seed: int
) -> Floats:
    """Each category's NES, p and q for one class against the rest, by signal-to-noise ratio."""
    shuffled = np.random.default_rng(seed).permuted(np.tile(in_class, (permutations, 1)), axis=1)
    labellings, vectors = np.vstack([in_class, shuffled]), problem.vectors
    spans = runs(*vectors.shape)
    ratios = np.vstack(on_threads(lambda run: signal_to_noise(vectors[run], labellings), spans))
    scores = np.column_stack(
        on_threads(partial(enrichment_scores, sets=problem.membership), list(ratios.T))
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        return significance(scores[:, 0], scores[:, 1:])


def signal_to_noise(vectors: Singles, in_class: Flags) -> Singles:
    """Genes x labellings. As in GSEA, no SD counts as less than a fifth of its mean."""
    squares, means, spreads = np.square(vectors), [], []
    for side in (in_class.T, ~in_class.T):
        count = int(side[:, 0].sum())
        weights = side.astype(np.float32) / count
        means.append(vectors @ weights)
        variance = np.maximum(squares @ weights - means[-1] ** 2, 0) * count / max(count - 1, 1)
        spreads.append(np.maximum(np.sqrt(variance), 0.2 * np.abs(means[-1])))
    return np.asarray((means[0] - means[1]) / np.maximum(spreads[0] + spreads[1], 1e-9))


def enrichment_scores(ratios: Singles, sets: sparse.csr_array) -> Floats:
    order, sizes, starts = np.argsort(-ratios), np.diff(sets.indptr), sets.indptr[:-1]
    ranks = ranks_in_order(order, sets)
    steps = np.abs(ratios[order][ranks], dtype=np.float64)
    steps /= np.maximum(np.add.reduceat(steps, starts), 1e-30).repeat(sizes)
    risen = steps.cumsum()
    risen -= (risen[starts] - steps[starts]).repeat(sizes)
    misses = ranks - (np.arange(len(ranks)) - starts.repeat(sizes))
    after = risen - misses / np.maximum(len(ratios) - sizes, 1).repeat(sizes)
    peak, trough = np.maximum.reduceat(after, starts), np.minimum.reduceat(after - steps, starts)
    return np.where(peak > -trough, peak, trough)


def significance(scores: Floats, by_chance: Floats) -> Floats:
    """NES, p and q. Positive and negative scores are each set against their own kind."""
    found = np.tile([0.0, 1.0, 1.0], (len(scores), 1))
    for sign in (1, -1):
        real, null = sign * scores, np.maximum(sign * by_chance, 0)
        counts = np.count_nonzero(null, axis=1)
        typical, side = null.sum(axis=1) / counts, (real > 0) & (counts > 0)
        nes, null_nes = (real / typical)[side], (null / typical[:, None])[null > 0]
        as_far = [1 - np.searchsorted(np.sort(it), nes) / len(it) for it in (null_nes, nes)]
        p_values = ((null >= real[:, None]).sum(axis=1) / counts)[side]
        found[side] = np.column_stack([sign * nes, p_values, np.minimum(as_far[0] / as_far[1], 1)])
    return found

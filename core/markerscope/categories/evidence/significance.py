"""Whether a category can be reported.

It must be related to the class (a self-contained test) and stand out from the other genes (a
competitive one). Its p-value is the larger of the two (Berger 1982), and is adjusted over all the
categories, so that the answer does not depend on which were selected, nor on the method.
"""

from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np
from scipy import sparse

from markerscope.categories.associations import class_contrasts, explained_variance
from markerscope.categories.evidence.enrichment import Enrichment, gamma_tail
from markerscope.categories.overlap import ranks_in_order
from markerscope.categories.problem import Problem, Singles
from markerscope.records import Flags, Floats, Ints
from markerscope.statistics.layout import orthonormal
from markerscope.tasks import run_tasks, runs

LEVEL = 0.05
_USUAL_SHUFFLES = 1000, 0  # their number and seed
_FEWEST_SHUFFLES = 100  # to tell the skewness of a sum
_CELLS_A_TASK = 2**21


@dataclass(frozen=True, eq=False)
class Significance:
    gene_q: Floats
    association_p: Floats
    p_value: Floats
    q_value: Floats
    signal_p: float  # do the classes differ at all?
    clear: Flags  # significant on the usual shuffles, so that no seed can move a list

    @classmethod
    def of(cls, enrichment: Enrichment, permutations: int, seed: int) -> Self:
        problem, standing = enrichment.scores.problem, enrichment.p_value
        gene_p = np.maximum(np.nan_to_num(problem.test.p_value, nan=1), 1e-300)
        gene_q, by_genes = q_values(gene_p), simes(gene_p, problem.membership)
        adjusted = partial(_adjusted, standing, any_gene=float(gene_q.min()))
        pending = np.flatnonzero((q_values(standing) < LEVEL) & (adjusted(by_genes)[1] >= LEVEL))

        @cache
        def association(count: int, seed: int) -> Floats:
            p_values = by_genes.copy()
            if len(pending) and count >= _FEWEST_SHUFFLES and _is_exchangeable(problem):
                together = joint_change(problem, pending, problem.shuffles(count, seed))
                p_values[pending] = np.minimum(p_values[pending], 2 * together)
            return p_values

        asked, usual = association(permutations, seed), association(*_USUAL_SHUFFLES)
        return cls(gene_q, asked, *adjusted(asked), clear=adjusted(usual)[1] < LEVEL)


def _adjusted(
    standing: Floats, association: Floats, any_gene: float
) -> tuple[Floats, Floats, float]:
    """The p- and q-values, and the p-value for any signal: no category is surer than that."""
    p_values = np.maximum(standing, association)
    q = q_values(p_values)
    signal = min(2 * min(any_gene, float(q.min())), 1)
    return p_values, np.maximum(q, signal), signal


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment."""
    from scipy.stats import false_discovery_control

    return np.asarray(false_discovery_control(p_values))


def simes(p_values: Floats, sets: sparse.csr_array) -> Floats:
    """Simes' (1986) test of each set: does any of its genes differ?"""
    order, sizes = p_values.argsort(), np.diff(sets.indptr)
    ascending = p_values[order][ranks_in_order(order, sets)]
    places = np.arange(1, len(ascending) + 1) - sets.indptr[:-1].repeat(sizes)
    return np.asarray(np.minimum.reduceat(ascending / places, sets.indptr[:-1]) * sizes)


def _is_exchangeable(problem: Problem) -> bool:
    """Not if the classes differ in spread, or if the labels helped to find hidden batches."""
    return not (problem.test.notes or problem.hidden_batches)


def joint_change(problem: Problem, categories: Ints, shuffles: Ints) -> Floats:
    """A test for many small changes, none clear alone: the genes' summed R^2, against shuffles.

    The shuffles give the sum's first three moments, and a gamma distribution gives its tail.
    """
    sets = problem.membership[categories]
    genes = np.unique(sets.indices)
    sets, vectors = sets[:, genes], problem.vectors[genes]
    labellings = np.vstack([problem.codes, shuffles])
    nuisance = orthonormal(problem.layout.covariates).astype(np.float32)
    width = max(len(genes), vectors.shape[1] * len(problem.classes))
    batches = [labellings[run] for run in runs(len(labellings), width, _CELLS_A_TASK)]
    parts = run_tasks(partial(_summed_explained, sets, vectors, nuisance), batches)
    sums = np.hstack(parts).astype(np.float64)
    as_high = (sums[:, 1:] >= sums[:, :1] * (1 - 1e-4)).mean(axis=1)
    sums -= sums.mean(axis=1, keepdims=True)
    spread = np.maximum(sums[:, 1:].std(axis=1), 1e-9)
    skewness = ((sums[:, 1:] - sums[:, 1:].mean(axis=1, keepdims=True)) ** 3).mean(axis=1)
    return np.asarray(np.maximum(gamma_tail(sums[:, 0] / spread, skewness / spread**3), as_high))


def _summed_explained(
    sets: sparse.csr_array, vectors: Singles, nuisance: Singles, labellings: Ints
) -> Singles:
    """Sets x labellings."""
    contrasts = class_contrasts(labellings)
    contrasts -= nuisance @ (nuisance.T @ contrasts)
    contrasts /= np.maximum(np.linalg.norm(contrasts, axis=1, keepdims=True), 1e-3)
    return np.asarray(sets @ explained_variance(vectors, contrasts))

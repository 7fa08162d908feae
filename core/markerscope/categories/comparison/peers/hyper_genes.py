"""The average-based method: forward search on the mutual information of category means."""

import numpy as np

from markerscope.categories.comparison.peers.ranking import Ranking, RankingTask
from markerscope.categories.problem import Singles
from markerscope.records import Floats, Ints
from markerscope.tasks import on_threads, runs

# The estimate takes every pair of samples, so a large study lends it a random few.
_MOST_SAMPLES = 200


def average_based(task: RankingTask) -> Ranking:
    """A selected category's score is the joint information, in nats, once it has been added."""
    problem = task.problem
    rows = np.sort(np.random.default_rng(task.seed).permutation(len(problem.codes))[:_MOST_SAMPLES])
    hyper_genes = problem.membership @ problem.vectors[:, rows]
    hyper_genes /= np.maximum(hyper_genes.std(axis=1, keepdims=True), 1e-6)
    unknown = np.full(len(hyper_genes), np.nan)
    order: list[int] = []
    scores = unknown.copy()
    for step in range(min(task.length, len(hyper_genes))):
        task.progress(step / task.length, "Running the average-based method")
        information = parzen_information(hyper_genes[order], hyper_genes, problem.codes[rows])
        information[order] = -np.inf
        order.append(int(information.argmax()))
        scores[order[-1]] = information[order[-1]]
    return Ranking(np.array(order), scores, unknown, unknown)


def parzen_information(chosen: Singles, candidates: Singles, codes: Ints) -> Floats:
    """MI(chosen + one candidate, class) for each candidate. Rows are variables of unit variance.

    A Gaussian window of Silverman's width gives each sample's probability of its own class from
    the other samples. Counting the sample itself would make any few variables look perfect.
    """
    samples, dimensions = len(codes), len(chosen) + 1
    width = (4 / ((dimensions + 2) * samples)) ** (1 / (dimensions + 4))
    unit = 1 / (width * 2**0.5)
    known = _squared_gaps(chosen * unit).sum(axis=0)
    np.fill_diagonal(known, np.inf)
    known -= known.min(axis=1, keepdims=True)  # cancels in the ratio, and keeps it from 0 / 0
    alike = (codes[:, None] == codes).astype(np.float32)

    def own_class(block: slice) -> Singles:
        gaps = _squared_gaps(candidates[block] * unit)
        np.subtract(-known, gaps, out=gaps)
        windows = np.exp(np.maximum(gaps, -60, out=gaps), out=gaps)
        return np.asarray(np.einsum("cij,ij->ci", windows, alike) / np.einsum("cij->ci", windows))

    own = on_threads(own_class, runs(len(candidates), samples**2 // 2))
    prior = alike.mean(axis=1)
    # One sample's worth of the prior keeps an outlier from deciding the estimate.
    posterior = (np.vstack(own) * (samples - 1) + prior) / samples
    return np.asarray(np.log(posterior / prior).mean(axis=1), dtype=np.float64)


def _squared_gaps(variables: Singles) -> Singles:
    """Variables x samples x samples."""
    gaps = variables[:, :, None] - variables[:, None, :]
    return np.asarray(np.square(gaps, out=gaps))

"""k nearest neighbours by Euclidean distance, with k from 1 to 10 chosen by cross-validation."""

from collections.abc import Iterator, Sequence
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from markerscope.classifiers.base import Classifier, Decisions, FittedModel, Training
from markerscope.compiled import kernel, subroutine
from markerscope.records import Floats, Ints, require_shape
from markerscope.statistics.scoring import score_calls
from markerscope.tasks import on_threads

LARGEST_K = 10


class NeighbourModel(FittedModel):
    """The training samples themselves. A score is a share of the k votes."""

    kind: Literal["knn"] = "knn"
    k: int = Field(ge=1, le=LARGEST_K)
    points: Floats  # samples x genes
    codes: Ints

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_shape("points", self.points, None, None)
        require_shape("codes", self.codes, len(self.points))
        if self.codes.min() < 0 or self.codes.max() >= len(self.codes):
            raise ValueError("codes must number the classes from 0")
        return self

    @property
    def n_genes(self) -> int:
        return int(self.points.shape[1])

    @property
    def n_classes(self) -> int:
        return int(self.codes.max()) + 1

    def _decide(self, values: Floats) -> Decisions:
        stored = Training.of(self.points, self.codes)
        folds = np.zeros(len(values), dtype=np.int64)
        by_gene = stored.values.T.copy()
        _, shares = _vote(by_gene, stored.codes, stored.folds, values, folds, self.n_classes)
        return Decisions.by_highest(shares[self.k - 1])


class NearestNeighbours(Classifier):
    label = "k-nearest neighbours"
    citation = "Dasarathy 1991"

    def fit(self, values: Floats, codes: Ints, folds: Ints | None = None) -> NeighbourModel:
        training = Training.of(values, codes, np.arange(len(codes)) if folds is None else folds)
        k, _ = self._best_k(training, np.arange(values.shape[1]))
        return NeighbourModel(k=k, points=training.values, codes=training.codes)

    def cross_validate(self, training: Training, panels: Sequence[Ints]) -> Iterator[Decisions]:
        return iter(on_threads(lambda panel: self._best_k(training, panel)[1], panels))

    def _best_k(self, training: Training, panel: Ints) -> tuple[int, Decisions]:
        """The smallest k with the best held-out score, and its decisions."""
        points = training.values.take(panel, axis=1)
        codes, folds = training.codes, training.folds
        calls, shares = _vote(points.T.copy(), codes, folds, points, folds, training.n_classes)
        best = int(score_calls(calls, codes, self.scoring).argmax())
        return best + 1, Decisions(calls[best].copy(), shares[best].copy())


@kernel
def _vote(
    by_gene: Floats, codes: Ints, folds: Ints, queries: Floats, query_folds: Ints, n_classes: int
) -> tuple[Ints, Floats]:
    """For each k, the call (k x queries) and the shares of the vote (k x queries x classes).

    `by_gene` is genes x training samples. A query's own fold does not vote.
    """
    calls = np.zeros((LARGEST_K, len(queries)), dtype=np.int64)
    shares = np.zeros((LARGEST_K, len(queries), n_classes))
    distances = np.empty(len(codes))
    nearest = np.empty(LARGEST_K, dtype=np.int64)
    votes = np.empty(n_classes)
    for query in range(len(queries)):
        _squared_distances(by_gene, queries[query], distances)
        found = _nearest(distances, folds, query_folds[query], nearest)
        votes[:] = 0
        for k in range(LARGEST_K):
            if k < found:
                votes[codes[nearest[k]]] += 1
            for code in range(n_classes):
                shares[k, query, code] = votes[code] / min(k + 1, found)
                if votes[code] > votes[calls[k, query]]:
                    calls[k, query] = code
    return calls, shares


@subroutine
def _squared_distances(by_gene: Floats, query: Floats, distances: Floats) -> None:
    distances[:] = 0
    fours = len(query) // 4 * 4
    for gene in range(0, fours, 4):  # four genes to a pass over the distances
        a, b, c, d = query[gene], query[gene + 1], query[gene + 2], query[gene + 3]
        for sample in range(len(distances)):
            distances[sample] += (
                (by_gene[gene, sample] - a) ** 2
                + (by_gene[gene + 1, sample] - b) ** 2
                + (by_gene[gene + 2, sample] - c) ** 2
                + (by_gene[gene + 3, sample] - d) ** 2
            )
    for gene in range(fours, len(query)):
        value = query[gene]
        for sample in range(len(distances)):
            distances[sample] += (by_gene[gene, sample] - value) ** 2


@subroutine
def _nearest(distances: Floats, folds: Ints, held_out: int, nearest: Ints) -> int:
    """Fill `nearest` in order of distance, the earlier sample first in a tie; return how many."""
    found = 0
    for sample in range(len(distances)):
        distance = distances[sample]
        full = found == len(nearest)
        if (full and distance >= distances[nearest[found - 1]]) or folds[sample] == held_out:
            continue
        found += not full
        place = found - 1
        while place > 0 and distance < distances[nearest[place - 1]]:
            nearest[place] = nearest[place - 1]
            place -= 1
        nearest[place] = sample
    return found

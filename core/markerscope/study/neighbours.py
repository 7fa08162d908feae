"""Samples that lie unusually near to each other, or far from all others."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from markerscope.preparation.blocks import ALL
from markerscope.preparation.chain import Prepared
from markerscope.preparation.scaling import fill_gaps
from markerscope.records import Floats, Ints
from markerscope.tasks import runs

VARIABLE_GENES = 1000
_GENES_READ = 4000
_FEWEST_GENES = 20
_LARGEST_GROUP = 8
# A sample's isolation is its distance to its third-nearest neighbour.
_NEIGHBOURS = 3
_OUTLIER_DISTANCE = 1.5
_OUTLIER_SPREADS = 4


def spaced_genes(prepared: Prepared) -> Floats:
    """The values as the analyses see them; of a large study, those of evenly spaced genes."""
    usable = np.flatnonzero(prepared.usable) if prepared.usable.any() else np.array([0])
    return prepared.take(ALL, usable[:: 1 + len(usable) // _GENES_READ])


def most_variable(logged: Floats) -> Floats:
    """Those genes, centred, with missing values at the mean."""
    centred = (filled := fill_gaps(logged)) - filled.mean(axis=0)
    order = np.argsort(-np.einsum("sg,sg->g", centred, centred))
    return np.asarray(centred.take(order[:VARIABLE_GENES], axis=1))


@dataclass(frozen=True)
class Neighbours:
    """Each sample's nearest others, the nearest first. The labels have no say."""

    nearest: Ints
    distances: Floats
    comparable: bool  # are there enough genes and samples for distances to mean much?

    @classmethod
    def of(cls, centred: Floats) -> Self:
        lengths = np.einsum("sg,sg->s", centred, centred)
        count = min(_LARGEST_GROUP, len(centred) - 1)
        nearest, distances = [], []
        for run in runs(len(centred), len(centred)):
            squared = np.maximum(lengths[run, None] + lengths - 2 * centred[run] @ centred.T, 0)
            np.fill_diagonal(squared[:, run], np.inf)
            near = np.argpartition(squared, count - 1)[:, :count]
            order = np.take_along_axis(squared, near, axis=1).argsort(axis=1)
            nearest.append(np.take_along_axis(near, order, axis=1))
            distances.append(np.take_along_axis(squared, nearest[-1], axis=1))
        comparable = centred.shape[1] >= _FEWEST_GENES and len(centred) > _NEIGHBOURS + 2
        return cls(np.vstack(nearest), np.sqrt(np.vstack(distances)), comparable)

    @property
    def isolation(self) -> Floats:
        return self.distances[:, :_NEIGHBOURS][:, -1]

    def outliers(self) -> Ints:
        usual = np.median(self.isolation)
        spread = 1.4826 * np.median(np.abs(self.isolation - usual))  # as a standard deviation
        bound = max(_OUTLIER_DISTANCE * usual, usual + _OUTLIER_SPREADS * spread)
        return np.flatnonzero(self.comparable & (self.isolation > bound))

    def tight_groups(self, tightness: float) -> list[tuple[int, ...]]:
        """Groups whose members all lie within this share of their distance to any other sample."""
        gaps = self.distances[:, :-1] < tightness * self.distances[:, 1:]
        votes: dict[tuple[int, ...], int] = {}
        for sample, last in np.argwhere(gaps & self.comparable).tolist():
            group = tuple(sorted([sample, *self.nearest[sample, : last + 1].tolist()]))
            votes[group] = votes.get(group, 0) + 1
        return [group for group, count in votes.items() if count == len(group)]

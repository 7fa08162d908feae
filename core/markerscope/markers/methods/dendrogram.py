"""The distances between the top genes, and the tree that joins them.

Genes are columns in rank order, so the lower of two positions is the better-ranked gene.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from markerscope.records import Floats, Ints, Record

Distance = Literal["correlation", "absolute_correlation", "euclidean"]

# Distances and their sums that agree to this many decimals are tied.
DECIMALS = 10


@dataclass(frozen=True)
class GeneDistance:
    label: str
    of_correlation: Callable[[Floats, int], Floats]  # given r and the number of samples


DISTANCES: dict[Distance, GeneDistance] = {
    "correlation": GeneDistance("1 − r", lambda r, samples: 1 - r),
    "absolute_correlation": GeneDistance("1 − |r|", lambda r, samples: 1 - np.abs(r)),
    "euclidean": GeneDistance("Euclidean", lambda r, samples: np.sqrt(2 * samples * (1 - r))),
}


def gene_distances(scaled: Floats, distance: Distance = "correlation") -> Floats:
    """Genes x genes, from standardised columns. A constant gene has r = 0 with every other."""
    r = np.clip(np.round(scaled.T @ scaled / len(scaled), DECIMALS + 2), -1, 1)
    upper = np.triu(DISTANCES[distance].of_correlation(r, len(scaled)), 1)
    return upper + upper.T


class Dendrogram(Record):
    """A row per merge, lowest first, in SciPy's layout: two nodes, the height and the size."""

    merges: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        nodes = self.linkage[:, :2]
        made = self.n_genes + np.arange(len(nodes))[:, None]
        if (np.sort(nodes, axis=None) != np.arange(nodes.size)).any() or (nodes >= made).any():
            raise ValueError("merges must join each earlier node exactly once")
        return self

    @property
    def linkage(self) -> Floats:
        return self.merges.reshape(-1, 4)

    @property
    def n_genes(self) -> int:
        return len(self.linkage) + 1

    def members(self) -> list[list[int]]:
        """The genes under each node, left to right. The first nodes are the genes themselves."""
        members = [[gene] for gene in range(self.n_genes)]
        for left, right in self.linkage[:, :2].astype(int).tolist():
            members.append(members[left] + members[right])
        return members

    def leaf_order(self) -> Ints:
        return np.array(self.members()[-1])

    def clusters(self, count: int) -> Ints:
        """Each gene's cluster in the cut that leaves `count`, from 0 in order of best rank."""
        leaders = np.arange(self.n_genes)
        for genes in self.members()[self.n_genes : 2 * self.n_genes - count]:
            leaders[genes] = min(genes)
        return np.unique(leaders, return_inverse=True)[1]

    def cut_height(self, count: int) -> float:
        """A height at which the sweep line leaves `count` clusters."""
        heights = np.concatenate([[0.0], self.linkage[:, 2]])
        above = np.append(heights[1:], heights[-1] * 1.1)
        return float((heights + above)[self.n_genes - count] / 2)

    def collapse(
        self, representative: Callable[[list[int]], int], most: int | None = None
    ) -> list[Ints]:
        """One gene for each cluster of every cut, in rank order, from one cluster to `most`."""
        members, children = self.members(), self.linkage[:, :2].astype(int).tolist()
        root = len(members) - 1
        chosen = {root: representative(sorted(members[root]))}
        in_cut = np.arange(self.n_genes) == chosen[root]
        cuts = [in_cut.nonzero()[0]]
        for node in range(root, self.n_genes - 1, -1)[: most and most - 1]:
            in_cut[chosen[node]] = False
            for child in children[node - self.n_genes]:
                chosen[child] = representative(sorted(members[child]))
                in_cut[chosen[child]] = True
            cuts.append(in_cut.nonzero()[0])
        return cuts

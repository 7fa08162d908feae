"""Gene sets as a sparse matrix over some of a study's columns."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from markerscope import limits
from markerscope.errors import InputError, listed
from markerscope.records import Flags, Ints


@dataclass(frozen=True, eq=False)
class GeneSets:
    names: NDArray[np.object_]
    genes: NDArray[np.object_]  # all that are measured, in a set or not
    columns: Ints  # the genes' positions in the matrix
    membership: sparse.csr_array  # sets x genes, 1 for a member

    @classmethod
    def of(cls, gene_sets: Mapping[Any, Iterable[Any]], genes: Sequence[str]) -> Self:
        """From lists of the names of a matrix's columns. Other names are passed over."""
        _check(gene_sets)
        members = [it if isinstance(it, Sized) else list(it) for it in gene_sets.values()]
        position = dict(zip(genes, range(len(genes)), strict=True))
        names = map(str, chain.from_iterable(members))
        columns = np.fromiter(map(position.get, names, repeat(-1)), dtype=np.int32)
        rows = np.repeat(np.arange(len(members), dtype=np.int32), list(map(len, members)))
        known = columns >= 0
        membership = sparse.csr_array(
            (known[known], (rows[known], columns[known])), shape=(len(members), len(genes))
        )
        return cls(
            names=np.array(list(map(str, gene_sets)), dtype=object),
            genes=np.array(genes, dtype=object),
            columns=np.arange(len(genes)),
            membership=membership.astype(np.float32),
        )

    def among(self, usable: Flags) -> Self:
        """With only those genes, and the sets that hold one."""
        if usable.sum() < 2:
            raise InputError("Fewer than two genes vary between samples, so nothing can be ranked.")
        membership = self.membership if usable.all() else self.membership[:, usable]
        filled = np.diff(membership.indptr) > 0
        if not filled.any():
            raise InputError(
                f"No gene set holds a usable gene of the matrix, whose genes are named like "
                f"{listed(self.genes[:3])}. Name the sets' genes as the matrix names its columns."
            )
        membership = membership if filled.all() else membership[filled]
        return type(self)(self.names[filled], self.genes[usable], self.columns[usable], membership)

    def as_lists(self) -> dict[str, list[str]]:
        parts = np.split(self.genes[self.membership.indices], self.membership.indptr[1:-1])
        return {name: part.tolist() for name, part in zip(self.names, parts, strict=True)}


def _check(gene_sets: Any) -> None:
    if not isinstance(gene_sets, Mapping) or not gene_sets:
        raise InputError("gene_sets must map at least one category's name to a list of its genes.")
    limits.GENE_SETS.check(len(gene_sets), "gene_sets")
    for name, genes in gene_sets.items():
        if isinstance(genes, (str, bytes)) or not hasattr(genes, "__iter__"):
            raise InputError(f"Gene set '{name}' is a single value. Give its genes as a list.")
    if len(set(map(str, gene_sets))) < len(gene_sets):
        raise InputError("Two gene sets have names that read the same. Rename one of them.")

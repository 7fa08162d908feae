"""The Gene Ontology as tables: its terms, and the edges that annotations travel along."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Ontology:
    """Current terms only. An edge is `is_a` or `part_of`: to regulate a process is not to be it."""

    release: str
    terms: pd.DataFrame  # by GO ID: title, definition, branch
    edges: pd.DataFrame  # term, parent, relation
    successors: pd.Series  # the current ID of each alternative or replaced one

    def branch(self, name: str) -> "Ontology":
        """The terms of one namespace, such as `biological_process`, and the edges among them."""
        terms = self.terms[self.terms["branch"] == name]
        inside = self.edges["term"].isin(terms.index) & self.edges["parent"].isin(terms.index)
        return Ontology(self.release, terms, self.edges[inside], self.successors)

    @cached_property
    def parents(self) -> sparse.csr_array:
        """Terms x terms, true where the column is a parent of the row."""
        ends = [self.terms.index.get_indexer(self.edges[end]) for end in ("term", "parent")]
        shape = (len(self.terms), len(self.terms))
        return sparse.csr_array((np.ones(len(self.edges), dtype=bool), ends), shape=shape)

    @cached_property
    def descendants(self) -> sparse.csr_array:
        """Terms x terms, true where the column is the row or lies below it."""
        lineage = generation = sparse.eye_array(len(self.terms), dtype=bool, format="csr")
        while generation.nnz:
            generation = (generation @ self.parents) > lineage
            lineage = lineage + generation
        return lineage.T.tocsr()

    def relatives(self, terms: Iterable[str], generations: int) -> pd.Index:
        """The terms, with their ancestors and descendants up to so many edges away."""
        above = below = self.terms.index.isin(list(terms))
        for _ in range(generations):
            above = above | (above @ self.parents)
            below = below | (self.parents @ below)
        return self.terms.index[above | below]

    def edges_above(self, terms: Iterable[str]) -> pd.DataFrame:
        """Every edge on a path from one of the terms to its root."""
        lineage = self.terms.index[self.descendants @ self.terms.index.isin(list(terms))]
        return self.edges[self.edges["term"].isin(lineage)]

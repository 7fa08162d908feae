"""The Gene Ontology, as goatools reads it, in tables that take a tenth of its objects' memory."""

from collections.abc import Iterable
from dataclasses import dataclass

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
    parents: sparse.csr_array  # terms x terms, true where the column is a parent of the row
    descendants: sparse.csr_array  # true where the column is the row or lies below it

    def branch(self, name: str) -> Ontology:
        """The terms of one namespace, such as `biological_process`, and the edges among them."""
        rows = np.flatnonzero(self.terms["branch"] == name)
        terms = self.terms.iloc[rows]
        inside = self.edges["term"].isin(terms.index) & self.edges["parent"].isin(terms.index)
        links = (matrix[rows][:, rows] for matrix in (self.parents, self.descendants))
        return Ontology(self.release, terms, self.edges[inside], self.successors, *links)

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

"""A matrix, its design and its gene sets, in the form that every category method takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from markerscope.categories.gene_sets import GeneSets
from markerscope.design.model import Design
from markerscope.errors import InputError
from markerscope.preparation.chain import Prepared
from markerscope.preparation.scale import Scale
from markerscope.preparation.scaling import fill_gaps
from markerscope.records import Floats, Ints
from markerscope.statistics.gene_tests import GeneTest
from markerscope.statistics.hidden_batches import find_hidden_batches
from markerscope.statistics.layout import Layout, orthonormal
from markerscope.statistics.linear_model import GeneFit, LinearModel
from markerscope.statistics.permutation import permuted_labels

# Single precision halves the time and memory of the matrix products that dominate here.
Singles = NDArray[np.float32]

_GENES_FOR_BATCHES = 5000


@dataclass(frozen=True, eq=False)
class Problem:
    """A *row* is one subject in one class, as in the linear model: replicates are averaged."""

    # Genes x rows, without the part of subjects and covariates. Each has unit length, so that a
    # product is Pearson's r, and `lengths` gives back its scale.
    vectors: Singles
    lengths: Floats
    genes: NDArray[np.object_]
    design: Design
    fit: GeneFit
    membership: sparse.csr_array  # categories x genes, 1 for a member
    categories: NDArray[np.object_]
    scale: Scale
    hidden_batches: int
    notes: tuple[str, ...]

    @classmethod
    def of(
        cls, prepared: Prepared, design: Design, sets: GeneSets, *, hidden_batches: bool = False
    ) -> Self:
        """Of the rows that `prepared` was fitted on, less the genes that say nothing there."""
        usable = sets.among(prepared.usable[sets.columns])
        covariates = design.covariate_matrix
        model = LinearModel.of(design.codes, design.subjects, covariates)
        if model.df < 1:
            raise InputError(
                "Categories need replicates, and no class has a second sample. Add samples."
            )
        hidden = np.empty((len(design.codes), 0))
        if hidden_batches:
            columns = usable.columns[:: -(-len(usable.columns) // _GENES_FOR_BATCHES)]
            hidden = find_hidden_batches(prepared.take(prepared.rows, columns), model)
            model = LinearModel.of(design.codes, design.subjects, np.hstack([covariates, hidden]))
        vectors = np.empty((len(usable.genes), len(model.layout.codes)), dtype=np.float32)
        lengths = np.empty(len(vectors))
        nuisance = orthonormal(model.layout.covariates)

        def logged(genes: slice) -> Floats:
            values = prepared.take(prepared.rows, usable.columns[genes])
            vectors[genes], lengths[genes] = _standardised(values, model.layout, nuisance)
            return values

        return cls(
            fit=model.fit_in_runs(logged, len(vectors)),
            vectors=vectors,
            lengths=lengths,
            genes=usable.genes,
            design=design,
            membership=usable.membership,
            categories=usable.names,
            scale=prepared.preparation.scale,
            hidden_batches=hidden.shape[1],
            notes=_losses(sets, usable, counts=prepared.preparation.logarithm.counts),
        )

    @property
    def layout(self) -> Layout:
        return self.fit.model.layout

    @property
    def codes(self) -> Ints:
        """Each row's class."""
        return self.layout.codes

    @property
    def classes(self) -> tuple[str, ...]:
        return self.design.classes

    @cached_property
    def test(self) -> GeneTest:
        """The moderated t of the second class over the first, or F for more than two."""
        return self.fit.t_test([-1, 1]) if len(self.classes) == 2 else self.fit.f_test()

    @cached_property
    def subjects(self) -> Ints:
        """Of the rows, numbered by their values, so that no name or order can move a shuffle."""
        subjects = self.design.subjects[self._first_samples]
        if len(np.unique(subjects * len(self.classes) + self.codes)) < len(subjects):
            subjects = np.arange(len(subjects))  # the model had to take replicates for subjects
        marks = np.einsum("gs,gs->s", self.vectors, self.vectors, dtype=np.float64)
        return np.bincount(subjects, marks).argsort(kind="stable").argsort()[subjects]

    def shuffles(self, count: int, seed: int) -> Ints:
        """Of the rows' classes, within pairs and batches."""
        batches = self.design.batches[self._first_samples]
        return permuted_labels(self.codes, self.subjects, count, seed, batches)

    @cached_property
    def sizes(self) -> Ints:
        return np.asarray(np.diff(self.membership.indptr), dtype=np.int64)

    def members(self, category: int) -> Ints:
        start, end = self.membership.indptr[category : category + 2]
        return np.asarray(self.membership.indices[start:end], dtype=np.int64)

    @property
    def _first_samples(self) -> Ints:
        return np.unique(self.layout.row_of_sample, return_index=True)[1]


def _standardised(values: Floats, layout: Layout, nuisance: Floats) -> tuple[Floats, Floats]:
    """Genes x rows of unit length, and their lengths. Mere rounding error becomes zero."""
    rows = layout.centre(fill_gaps(layout.join(values)))
    if nuisance.size:
        rows -= nuisance @ (nuisance.T @ rows)
    lengths = np.sqrt(np.einsum("sg,sg->g", rows, rows))
    varies = lengths > 1e-9 * lengths.max()
    rows *= varies / np.where(varies, lengths, 1)
    return rows.T, lengths


def _losses(given: GeneSets, usable: GeneSets, *, counts: bool) -> tuple[str, ...]:
    why = "too few reads or no variation" if counts else "no variation"
    losses = {
        f"Genes left out for {why}": len(given.genes) - len(usable.genes),
        "Gene sets with no usable gene": len(given.names) - len(usable.names),
    }
    return tuple(f"{what}: {count:,}." for what, count in losses.items() if count)

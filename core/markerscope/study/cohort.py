"""The training samples of a study or a matrix, from which every analysis starts."""

from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from markerscope.design.inputs import as_frame, expression_matrix
from markerscope.design.model import Design
from markerscope.errors import InputError, listed
from markerscope.preparation.chain import ALL, Prepared
from markerscope.preparation.normalisation import FEWEST_UNTARGETED
from markerscope.preparation.scale import SCALE_LABELS, Scale, detect_scale
from markerscope.records import Floats, Ints
from markerscope.statistics.folds import fingerprints, number_subjects
from markerscope.study import concerns
from markerscope.study.model import Study
from markerscope.study.neighbours import Neighbours, most_variable, spaced_genes
from markerscope.study.replicates import Replicates, find_replicates

# Comparing every pair takes time by the square. Larger studies are of cells, not of replicates.
_MOST_COMPARED = 3000


@dataclass(frozen=True, eq=False)
class Cohort:
    values: Floats  # samples x genes, as read, in C order, with NaN for missing
    scale: Scale
    genes: tuple[str, ...]
    design: Design  # the copies and technical replicates of a sample are one subject
    prints: Ints  # see `fingerprints`
    whole: Prepared  # fitted on all of them
    normalise: bool
    symbols: tuple[str, ...]  # of a targeted set, to find its housekeeping genes
    concerns: tuple[str, ...]

    @classmethod
    def of_study(cls, study: Study) -> Cohort:
        """Its test samples are not in it. The analyses of one study share the checks."""
        if study not in _COHORT_OF:
            design, values = study.design, study.expression.to_numpy()
            used = (study.class_column, study.subject_column, *study.covariates)
            unused = concerns.batch_columns(study.samples, used)
            if design.is_test.any():
                rows = np.flatnonzero(~design.is_test)
                design, values, unused = design.take(rows), values[rows], unused.iloc[rows]
            _COHORT_OF[study] = cls.of(
                values,
                study.scale,
                tuple(study.expression.columns.tolist()),
                design,
                normalise=study.normalise,
                symbols=targeted_symbols(study),
                unused_batches=unused,
            )
        return _COHORT_OF[study]

    @classmethod
    def of_matrix(
        cls,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        covariates: Any = None,
        scale: Scale | None = None,
    ) -> Self:
        """`X` is samples x genes, as read. Without `scale`, the values themselves tell it."""
        if scale is not None and scale not in tuple(SCALE_LABELS):
            raise InputError(f"There is no scale '{scale}'. Choose from {listed(SCALE_LABELS)}.")
        frame = as_frame(X)
        matrix = expression_matrix(frame)
        design = Design.of(frame.index, y, groups, covariates)
        scale = scale or detect_scale(matrix.values).scale
        return cls.of(matrix.values, scale, matrix.genes, design)

    @classmethod
    def of(
        cls,
        values: Floats,
        scale: Scale,
        genes: tuple[str, ...],
        design: Design,
        *,
        normalise: bool = True,
        symbols: tuple[str, ...] = (),
        unused_batches: pd.DataFrame | None = None,
    ) -> Self:
        values = np.ascontiguousarray(values)
        symbols = symbols or genes
        _check_samples(values, scale, design)
        smallest = int(np.bincount(design.codes).min())
        whole = Prepared.of(
            values, scale, normalise=normalise, symbols=symbols, smallest_class=smallest
        )
        prints = fingerprints(values)
        design = replace(design, subjects=number_subjects(prints, design.subjects))
        replicates, outliers = _compare_samples(whole, design)
        design = replace(design, subjects=number_subjects(prints, replicates.subjects))
        found = (
            *concerns.batch_concerns(design, pd.DataFrame(unused_batches)),
            *concerns.level_concerns(design, whole),
            *concerns.replicate_concerns(design, prints, replicates),
            *concerns.sample_concerns(design, whole, outliers),
        )
        return cls(values, scale, genes, design, prints, whole, normalise, symbols, found)

    def with_samples(self, values: Floats, design: Design) -> Self:
        """Other samples of the same genes, treated as these are."""
        return self.of(
            values, self.scale, self.genes, design, normalise=self.normalise, symbols=self.symbols
        )

    def prepared(self, rows: Ints | None = None, *, as_read: bool = False) -> Prepared:
        """All the samples, through a chain that is fitted on `rows` alone.

        `as_read` is the paper's protocol: only counts are transformed, and nothing is normalised.
        """
        if not as_read and (rows is None or len(rows) == len(self.values)):
            return self.whole
        _, sizes = np.unique(self.design.codes[ALL if rows is None else rows], return_counts=True)
        return Prepared.of(
            self.values,
            self.scale,
            rows,
            as_read=as_read,
            normalise=self.normalise,
            whole=self.whole,
            symbols=self.symbols,
            smallest_class=int(sizes.min()),
        )


_COHORT_OF: WeakKeyDictionary[Study, Cohort] = WeakKeyDictionary()


def targeted_symbols(study: Study) -> tuple[str, ...]:
    """By which a targeted set's housekeeping genes are found. No larger study needs them."""
    if study.expression.shape[1] >= FEWEST_UNTARGETED:
        return ()
    return tuple(symbol or column for column, symbol in study.genes["symbol"].items())


def _compare_samples(prepared: Prepared, design: Design) -> tuple[Replicates, Ints]:
    """The technical replicates and the outliers."""
    if len(design.codes) > _MOST_COMPARED:
        return Replicates(design.subjects, [], []), np.empty(0, dtype=np.int64)
    neighbours = Neighbours.of(most_variable(spaced_genes(prepared)))
    counts = prepared.values if prepared.preparation.scale == "counts" else None
    return find_replicates(neighbours, design, counts), neighbours.outliers()


def _check_samples(values: Floats, scale: Scale, design: Design) -> None:
    if len(design.labels) < 2:
        raise InputError(
            f"Every training sample is of class {listed(design.classes)}. "
            "Put samples of at least two classes in the training set."
        )
    varying = np.fmax.reduce(values) > np.fmin.reduce(values)
    if not varying.any():
        raise InputError("No gene varies between the samples. Check the expression matrix.")
    for name, sample in zip(design.samples, values, strict=True):
        if scale == "counts" and not np.fmax.reduce(sample) > 0:
            raise InputError(f"Sample '{name}' has no counts. Remove it.")
        if not (varying & ~np.isnan(sample)).any():
            raise InputError(f"Sample '{name}' has no value for any usable gene. Remove it.")

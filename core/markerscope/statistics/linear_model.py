"""One linear model for every gene: class, subject and covariates, as limma fits it (Smyth 2004)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from markerscope.records import Flags, Floats, Ints
from markerscope.statistics.gene_tests import GeneTest
from markerscope.statistics.layout import Layout
from markerscope.statistics.moderation import moderate
from markerscope.statistics.unequal_variances import box_correction, class_variances
from markerscope.tasks import on_threads, runs

_DEEPEST_RUN = 512  # samples, so that a run of genes in a large study is not too narrow
# Added to the normal equations. It moves nothing that the data decide, and gives what they leave
# open, such as the mean of a class with no values, a variance near its inverse.
_RIDGE = 1e-10


def against_rest(code: int, class_count: int) -> Floats:
    """The contrast of one class with the mean of the other classes' means."""
    return np.where(np.arange(class_count) == code, 1.0, -1 / (class_count - 1))


class _Sums(NamedTuple):
    """Least squares, gene by gene along the last axis."""

    mean_level: Floats
    effects: Floats  # of each class but the first, over the first
    residual_squares: Floats
    df: Floats
    class_squares: Floats  # what the classes explain beyond subjects and covariates
    class_df: Floats
    squares_by_class: Floats  # the residual squares again, class by class
    is_gappy: Flags
    gappy_covariance: Floats  # of the effects, at unit variance, for the genes with gaps alone


@dataclass(frozen=True, eq=False)
class LinearModel:
    layout: Layout

    @classmethod
    def of(
        cls, codes: Ints, subjects: Ints | None = None, covariates: Floats | None = None
    ) -> Self:
        """`covariates` is samples x terms, with no intercept. See `Layout` for the subjects."""
        return cls(Layout.of(codes, subjects, covariates))

    @property
    def notes(self) -> tuple[str, ...]:
        return self.layout.notes

    @property
    def df(self) -> int:
        return self.layout.df

    @property
    def is_paired(self) -> bool:
        return self.layout.is_paired

    def fit(self, values: Floats) -> GeneFit:
        """`values` is samples x genes, on a log scale."""
        return self.fit_in_runs(lambda genes: values[:, genes], values.shape[1])

    def fit_in_runs(self, values_of: Callable[[slice], Floats], genes: int) -> GeneFit:
        """The same, where the values are made a run of genes at a time, on any thread."""
        spans = _runs(genes, len(self.layout.row_of_sample))
        parts = on_threads(lambda run: self._sums(values_of(run)), spans)
        sums = _Sums(*(np.concatenate(field, axis=-1) for field in zip(*parts, strict=True)))
        with np.errstate(invalid="ignore", divide="ignore"):
            own = np.where(sums.df > 0, sums.residual_squares / sums.df, np.nan)
        return GeneFit(self, sums, own, *moderate(own, sums.df, sums.mean_level))

    def residuals(self, values: Floats) -> Floats:
        """What the model leaves: a row for each subject in each class, with 0 for a gap."""
        means = self.layout.join(values)
        centred = self.layout.centre(self._filled(means))
        residuals = centred - self.layout.terms @ (self._solver @ centred)
        return np.where(np.isnan(means), 0.0, residuals)

    def adjusted(self, values: Floats) -> Floats:
        """Each sample without the part of its subject and covariates. Class and level stay."""
        layout = self.layout
        means = self._filled(layout.join(values))
        centred = layout.centre(means)
        but_class, classes = layout.terms.copy(), np.arange(1, layout.class_count)
        but_class[:, : len(classes)] -= layout.codes[:, None] == classes
        unwanted = but_class @ (self._solver @ centred)
        unwanted += means
        unwanted -= centred
        unwanted -= unwanted.mean(axis=0)
        return np.asarray(values - unwanted[layout.row_of_sample])

    @cached_property
    def covariance(self) -> Floats:
        """Of the coefficients of a gene with no gaps and unit variance."""
        return _inverse(self.layout.terms.T @ self.layout.terms)

    @cached_property
    def _solver(self) -> Floats:
        return np.asarray(self.covariance @ self.layout.terms.T)

    @cached_property
    def _class_information(self) -> Floats:
        split = self.layout.class_count - 1
        return np.asarray(np.linalg.inv(self.covariance[:split, :split]), dtype=float)

    def _filled(self, means: Floats) -> Floats:
        """Gaps take their fitted values, so that the other residuals are those of the true fit."""
        gappy = np.flatnonzero(np.isnan(means).any(axis=0))
        if not len(gappy):
            return means
        filled = means.copy()
        for run in _runs(len(gappy), len(means)):
            part = means[:, gappy[run]]
            coefficients = self._solve_gappy(part)[0]
            explained = self.layout.terms @ coefficients
            rest = self.layout.block_means(part - explained)
            fitted = explained + np.where(np.isnan(rest), _mean(part), rest)
            filled[:, gappy[run]] = np.where(np.isnan(part), np.nan_to_num(fitted), part)
        return filled

    def _sums(self, values: Floats) -> _Sums:
        layout, split = self.layout, self.layout.class_count - 1
        means = layout.join(values)
        level = np.full(len(means), 1 / len(means)) @ means
        gappy = np.isnan(level)
        residuals = layout.centre(means)
        coefficients = self._solver @ residuals
        effects = coefficients[:split]
        residuals -= layout.terms @ coefficients
        class_squares = (self._class_information @ effects * effects).sum(axis=0)
        df = np.full(len(level), float(layout.df))
        class_df = np.full(len(level), float(np.count_nonzero(layout.class_sizes) - 1))
        covariance = np.empty((split, split, 0))
        if gappy.any():
            part = means[:, gappy]
            found, covariance, class_squares[gappy], rank, class_df[gappy] = self._solve_gappy(part)
            left = part - layout.terms @ found
            residuals[:, gappy] = np.nan_to_num(left - layout.block_means(left))
            effects[:, gappy], level[gappy] = found[:split], _mean(part)
            df[gappy] = layout.free_values(~np.isnan(part)) - rank
        by_class = layout.membership @ np.square(residuals, out=residuals)
        squares = by_class.sum(axis=0)
        return _Sums(
            level, effects, squares, df, class_squares, class_df, by_class, gappy, covariance
        )

    def _solve_gappy(self, means: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Each gene on the samples that have it.

        Gives the coefficients, the class effects' covariance, the squares that the classes
        explain, the rank of the model and the classes' part of that rank.
        """
        layout, split = self.layout, self.layout.class_count - 1
        gram = layout.gram(~np.isnan(means))
        moments = np.nan_to_num(means - layout.block_means(means)).T @ layout.terms
        explained, ranks = [], []
        for first in (split, 0):  # without the classes, then with them
            inverse = _inverse(gram[:, first:, first:])
            solved = np.linalg.solve(_ridged(gram[:, first:, first:]), moments[:, first:, None])
            coefficients = np.asarray(solved[..., 0], dtype=float)
            explained.append((coefficients * moments[:, first:]).sum(axis=1))
            ranks.append(np.round(inverse.shape[1] - _RIDGE * np.einsum("gii->g", inverse)))
        return (
            coefficients.T,
            inverse[:, :split, :split].transpose(1, 2, 0),
            np.maximum(explained[1] - explained[0], 0),
            ranks[1],
            ranks[1] - ranks[0],
        )


@dataclass(frozen=True, eq=False)
class GeneFit:
    model: LinearModel
    sums: _Sums
    residual_variance: Floats
    variance: Floats  # moderated
    prior_df: float

    @property
    def mean_level(self) -> Floats:
        return self.sums.mean_level

    @cached_property
    def class_means(self) -> Floats:
        """Classes x genes, adjusted for subjects and covariates.

        A class with no value for a gene is put level with another, so that no NaN spreads.
        """
        effects = np.vstack([np.zeros(len(self.variance)), self.sums.effects])
        sizes = self.model.layout.class_sizes
        return np.asarray(effects + (self.mean_level - sizes @ effects / sizes.sum()))

    def t_test(self, contrast: Sequence[float] | Floats) -> GeneTest:
        """`contrast` has a weight for each class, and they sum to zero."""
        weights = np.asarray(contrast, dtype=float)[1:]
        split = len(weights)
        spread = np.full(
            len(self.variance), weights @ self.model.covariance[:split, :split] @ weights
        )
        spread[self.sums.is_gappy] = np.einsum(
            "i,ijg,j->g", weights, self.sums.gappy_covariance, weights
        )
        spread[spread > 1e-5 / _RIDGE] = np.nan
        inflation, _, df, notes = self._corrected(weights[None])
        effect = np.where(np.isnan(spread), np.nan, weights @ self.sums.effects)
        error = np.sqrt(spread * inflation * self.variance)
        with np.errstate(invalid="ignore", divide="ignore"):
            return GeneTest(effect, error, effect / error, df, notes=notes)

    def f_test(self) -> GeneTest:
        """Whether any of the classes differ."""
        inflation, share, df, notes = self._corrected(np.eye(len(self.sums.effects)))
        between = np.where(self.sums.class_df > 0, self.sums.class_df, np.nan)
        with np.errstate(invalid="ignore", divide="ignore"):
            statistic = self.sums.class_squares / between / (inflation * self.variance)
        gap = np.where(np.isnan(between), np.nan, np.ptp(self.class_means, axis=0))
        return GeneTest(gap, None, statistic, df, between * share, notes)

    @cached_property
    def _class_variances(self) -> Floats:
        return class_variances(self.sums.squares_by_class, self.sums.df, self.model.layout)

    def _corrected(self, contrasts: Floats) -> tuple[float, float, Floats, tuple[str, ...]]:
        """What divides F, the share of its numerator's df that is left, its denominator's df."""
        layout = self.model.layout
        directions = layout.terms @ self.model.covariance[:, : contrasts.shape[1]] @ contrasts.T
        box = box_correction(directions, self._class_variances, layout)
        df = np.minimum(self.sums.df * box.residual_share + self.prior_df, self.sums.df.sum())
        return box.inflation, box.between_share, np.where(df > 0, df, np.nan), box.notes


def _runs(genes: int, samples: int) -> list[slice]:
    return runs(genes, min(samples, _DEEPEST_RUN))


def _ridged(gram: Floats) -> Floats:
    return np.asarray(gram + _RIDGE * np.eye(gram.shape[-1]))


def _inverse(gram: Floats) -> Floats:
    return np.asarray(np.linalg.inv(_ridged(gram)), dtype=float)


def _mean(values: Floats) -> Floats:
    """Of each column's known values, or NaN where it has none."""
    with np.errstate(invalid="ignore"):
        return np.asarray(np.nansum(values, axis=0) / (~np.isnan(values)).sum(axis=0))

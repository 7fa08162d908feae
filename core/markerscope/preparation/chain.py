"""The one chain from values as read to the values that are analysed.

It is fitted on training samples, blind to their labels, and then treats every sample on its own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field

from markerscope.preparation.blocks import ALL, GeneSummary, Positions, block_of
from markerscope.preparation.detection import common_range, detection_floors
from markerscope.preparation.logarithm import Logarithm
from markerscope.preparation.normalisation import Normalisation, housekeeping_columns
from markerscope.preparation.scale import Scale
from markerscope.records import Flags, Floats, Ints, Record
from markerscope.tasks import runs

__all__ = ["ALL", "Positions", "Preparation", "Prepared"]

# The low-count filter asks for edgeR's ten reads, and for fewer in shallow samples such as cells.
_FEWEST_READS = 10
_MOST_EXPRESSING = 10


class Preparation(Record):
    """The fitted steps. A panel saves them."""

    scale: Scale  # "log" stands for any values that are not logged
    logarithm: Logarithm = Field(default_factory=lambda given: Logarithm.fixed(given["scale"]))
    normalisation: Normalisation | None = None
    bounds: tuple[float, float] | None = None  # see `common_range`
    floors: Floats | None = None  # see `detection_floors`

    @property
    def description(self) -> str:
        """What is done to the values, for a methods section."""
        steps = [_logging(self.scale, self.logarithm)]
        if self.normalisation:
            genes = {"profile": "well-expressed", "housekeeping": "housekeeping"}
            steps.append(
                "Samples are normalised by the median of ratios, on "
                f"{len(self.normalisation.columns):,} {genes[self.normalisation.basis]} genes."
            )
        if self.floors is not None:
            steps.append("Values that are not detected take a level below the gene's lowest.")
        return " ".join(steps)

    def factors(self, values: Floats, by_depth: Floats | None = None) -> Floats:
        """What multiplies each sample, from its whole profile in the training genes' order."""
        by_depth = self.logarithm.depth_factors(values) if by_depth is None else by_depth
        if not self.normalisation:
            return by_depth
        factors = self.normalisation.factors(values, self.logarithm)
        return np.where(np.isnan(factors), by_depth, factors)

    def apply(self, values: Floats) -> Floats:
        """Whole profiles on the training scale. NaN is a value that is missing by accident."""
        return self.apply_to(values.copy(), self.factors(values), ALL)

    def apply_to(self, block: Floats, factors: Floats, columns: Positions) -> Floats:
        """As `apply`, in place, for some `columns` of samples whose `factors` are known."""
        self.logarithm.apply(block, factors)
        if self.bounds:
            np.clip(block, *self.bounds, out=block)
        if self.floors is not None:
            np.copyto(block, self.floors[columns], where=np.isnan(block))
        return block


def _logging(scale: Scale, logarithm: Logarithm) -> str:
    if logarithm.counts:
        given = "The values are logged counts. " if logarithm.base else ""
        return (
            f"{given}Counts are divided by each sample's depth and logged, as log2(CPM + "
            f"{logarithm.pseudocount:.2g}), and genes with hardly any reads are left out."
        )
    zeros = " Zeros count as missing." if logarithm.zero_is_missing else ""
    return {
        "linear": "Values are logged, as log2(x + 1).",
        "signed": "Negative values count as 0, and values are logged as log2(x + 32), which damps "
        "the background noise.",
        "ct": "Ct values are turned round, as 40 − Ct, so that higher means more RNA.",
        "log": "Values are on a log scale as given.",
    }[scale] + zeros


@dataclass(frozen=True, eq=False)
class Prepared:
    """A matrix seen through a fitted chain. No whole copy is made unless it is asked for."""

    values: Floats  # samples x genes, as read
    preparation: Preparation
    rows: Ints  # those that the chain was fitted on
    factors: Floats
    by_depth: Floats  # the factors that the samples' totals alone would give
    varies: Flags  # as read, for normalising makes even a constant gene vary
    fewest_per_million: float = 1  # what the low-count filter asks for
    smallest_class: int = _MOST_EXPRESSING

    @classmethod
    def of(
        cls,
        values: Floats,
        scale: Scale,
        rows: Ints | None = None,
        *,
        as_read: bool = False,
        normalise: bool = True,
        whole: Prepared | None = None,
        symbols: Sequence[str] = (),
        smallest_class: int = _MOST_EXPRESSING,
    ) -> Self:
        """Learn from `rows`, by default all. With `as_read`, counts become log CPM and no more.

        The `whole` of these values lends a fold what no fold changes: how the values were written,
        and each sample's own depth.
        """
        values = np.ascontiguousarray(values)
        rows = np.arange(len(values)) if rows is None else rows
        if as_read:
            chain = Preparation(scale=scale if scale in ("counts", "ct") else "log")
            factors = chain.factors(values)
            return cls(values, chain, rows, factors, factors, GeneSummary.of(values, rows).varies)
        written = whole.preparation.logarithm if whole else Logarithm.recognise(values, scale, rows)
        by_depth = whole.by_depth if whole else written.depth_factors(values)
        logarithm = written.at_depth(by_depth[rows])
        genes = GeneSummary.of(values, rows, zero_is_missing=logarithm.zero_is_missing)
        normalisation = None
        if normalise:
            housekeepers = housekeeping_columns(symbols)
            normalisation = Normalisation.fit(values, rows, logarithm, genes, housekeepers)
        if not (normalisation or logarithm.counts) and logarithm.base:
            logarithm = Logarithm.fixed(scale)
        chain = Preparation(scale=scale, logarithm=logarithm, normalisation=normalisation)
        factors = chain.factors(values, by_depth)
        if normalisation and not logarithm.counts:
            bounds = common_range(values, rows, genes, logarithm, factors[rows])
            chain = chain.model_copy(update={"bounds": bounds})

        def levels_of(columns: Ints) -> Floats:
            return chain.apply_to(block_of(values, rows, columns), factors[rows], columns)

        varies = genes.varies & (genes.highest > 0 if logarithm.pseudocount else True)
        if (floors := detection_floors(genes, len(rows), logarithm, levels_of)) is not None:
            chain = chain.model_copy(update={"floors": floors})
            varies |= ~np.isnan(floors) & (genes.missing > 0)
        fewest = np.clip(
            _FEWEST_READS * logarithm.per_read, 0, max(_FEWEST_READS, logarithm.per_read / 2)
        )
        return cls(values, chain, rows, factors, by_depth, varies, float(fewest), smallest_class)

    def take(self, rows: Positions = ALL, columns: Positions = ALL) -> Floats:
        """A fresh C-ordered block of log values. `fill_gaps` fills those that are still NaN."""
        block = block_of(self.values, rows, columns)
        return self.preparation.apply_to(block, self.factors[rows], columns)

    @cached_property
    def usable(self) -> Flags:
        """The genes that vary in the fitted rows and, in counts, have more than a few reads."""
        if self.preparation.logarithm.counts:
            return self.varies & self._expressed()
        if not self.preparation.bounds:
            return self.varies
        blocks = (self.take(self.rows, run) for run in runs(len(self.varies), len(self.rows)))
        spans = [np.fmax.reduce(block) > np.fmin.reduce(block) for block in blocks]
        return np.asarray(self.varies & np.concatenate(spans))

    def _expressed(self) -> Flags:
        """Enough reads in a tenth of the samples (2 to 10), or in as many as a class has."""
        expressing = np.zeros(len(self.varies), dtype=np.int64)
        for run in runs(len(self.rows), len(expressing)):
            rows = self.rows[run]
            reads = self.preparation.logarithm.amounts(self.values[rows])
            expressing += (reads >= self.fewest_per_million / self.factors[rows, None]).sum(axis=0)
        enough = min(len(self.rows) / 10, self.smallest_class, _MOST_EXPRESSING)
        return np.asarray(expressing >= max(enough, 2))

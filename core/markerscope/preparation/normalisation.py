"""The second step: take out each sample's overall level, by the median of ratios.

This is the size factor of Anders and Huber (2010), against a reference of training samples. It
assumes that most genes do not change, which a small targeted set may well break.
"""

from collections.abc import Sequence
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from markerscope.preparation.blocks import GeneSummary, block_of
from markerscope.preparation.logarithm import Logarithm
from markerscope.records import Floats, Ints, Record
from markerscope.tasks import runs

# A smaller set may be targeted, and is normalised to its housekeeping genes if it has some.
FEWEST_UNTARGETED = 300
# In a set that fits on a plate, every gene may have been picked for changing.
MOST_ON_A_PLATE = 100
HOUSEKEEPING = frozenset(
    {
        *("18S", "ACTB", "B2M", "G6PD", "GAPDH", "GUSB", "HMBS", "HPRT", "HPRT1", "IPO8", "PGK1"),
        *("POLR2A", "PPIA", "RNA18S5", "RPL13A", "RPL19", "RPLP0", "RPS18", "SDHA", "TBP", "TFRC"),
        *("UBC", "YWHAZ"),
    }
)
_FEWEST_HOUSEKEEPERS = 2
_FEWEST_GENES = 10
_MOST_GENES = 2000
_DETECTED_SHARE = 0.9


class Normalisation(Record):
    basis: Literal["profile", "housekeeping"]
    columns: Ints  # the reference genes
    levels: Floats  # their mean log2 level in the training samples

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        fits = self.columns.ndim == 1 and self.columns.shape == self.levels.shape
        if not (fits and len(self.columns) and self.columns.min() >= 0):
            raise ValueError("expected a level for each reference gene")
        if not np.isfinite(self.levels).all():
            raise ValueError("expected finite levels")
        return self

    @classmethod
    def fit(
        cls,
        values: Floats,
        rows: Ints,
        logarithm: Logarithm,
        genes: GeneSummary,
        housekeepers: Ints,
    ) -> Self | None:
        """None where no genes can be trusted to hold still."""
        if len(genes.mean) < FEWEST_UNTARGETED:
            columns, levels = _levels(values, rows, logarithm, housekeepers)
            if len(columns) >= _FEWEST_HOUSEKEEPERS:
                return cls(basis="housekeeping", columns=columns, levels=levels)
        # Counts are relative to their total in any case.
        if len(genes.mean) <= MOST_ON_A_PLATE and not logarithm.counts:
            return None
        candidates = _well_expressed(genes, logarithm)
        columns, levels = _levels(values, rows, logarithm, candidates)
        # In sparse data, such as single cells, the few genes that are always seen are no sample.
        if len(columns) < max(_FEWEST_GENES, len(candidates) / 10):
            return None
        return cls(basis="profile", columns=columns, levels=levels)

    def factors(self, values: Floats, logarithm: Logarithm) -> Floats:
        """NaN for a sample in which most of the reference genes are not detected."""
        offsets = np.empty(len(values))
        for samples in runs(len(values), len(self.columns)):
            ratios = logarithm.bare(block_of(values, samples, self.columns)) - self.levels
            ratios.sort(axis=1)
            known = len(self.columns) - np.isnan(ratios).sum(axis=1)
            middle = np.column_stack([(known - 1) // 2, known // 2])
            offsets[samples] = np.take_along_axis(ratios, middle, axis=1).mean(axis=1)
        return np.asarray(np.exp2(-np.where(np.abs(offsets) < 500, offsets, np.nan)))


def housekeeping_columns(symbols: Sequence[str]) -> Ints:
    """The usual reference genes of a targeted set."""
    targeted = symbols if len(symbols) < FEWEST_UNTARGETED else ()
    return np.flatnonzero([symbol.upper() in HOUSEKEEPING for symbol in targeted])


def _well_expressed(genes: GeneSummary, logarithm: Logarithm) -> Ints:
    """Genes at even steps through the upper half of those that vary."""
    varying = np.flatnonzero(genes.varies)
    means = -genes.mean if logarithm.cycles else genes.mean
    order = varying[_order_by(means[varying].astype(np.float32), genes.highest[varying])]
    upper = order[len(order) // 2 :] if len(order) >= FEWEST_UNTARGETED else order
    return upper[:: 1 + len(upper) // _MOST_GENES]


def _order_by(first: NDArray[np.float32], second: Floats) -> Ints:
    """As `np.lexsort`, which is several times slower than a plain sort, so it sees only ties."""
    order = first.argsort()
    is_tied = np.diff(first[order], prepend=np.nan, append=np.nan) == 0
    places = np.flatnonzero(is_tied[:-1] | is_tied[1:])
    tied = np.sort(order[places])
    order[places] = tied[np.lexsort((second[tied], first[tied]))]
    return order


def _levels(values: Floats, rows: Ints, logarithm: Logarithm, columns: Ints) -> tuple[Ints, Floats]:
    """Those of the genes that are nearly always detected, and their mean levels."""
    totals, detected = np.zeros((2, len(columns)))
    # Counts get their depth as a whole, so that the reference is in counts per million.
    shift = np.log2(logarithm.per_read) if logarithm.counts else 0
    for run in runs(len(rows), len(columns)):
        logs = logarithm.bare(block_of(values, rows[run], columns))
        seen = np.isfinite(logs)
        totals += logs.sum(axis=0, where=seen)
        detected += seen.sum(axis=0)
    kept = detected >= _DETECTED_SHARE * len(rows)
    # Rounded, so that the order of the samples cannot move the last digit.
    return columns[kept], np.round(totals[kept] / detected[kept] + shift, 6)

"""Pieces of a samples x genes matrix, small enough that no step copies the whole."""

from typing import NamedTuple, Self

import numpy as np

from markerscope.records import Flags, Floats, Ints
from markerscope.tasks import runs

Positions = Ints | slice
ALL = slice(None)


def block_of(values: Floats, rows: Positions, columns: Positions) -> Floats:
    """A fresh copy. Both it and `values` are in C order."""
    if isinstance(rows, slice):
        part = values[rows]
        return part[:, columns].copy() if isinstance(columns, slice) else part.take(columns, axis=1)
    if isinstance(columns, slice):
        return np.ascontiguousarray(values[rows, columns])
    # Picking by flat positions is several times as fast as by row and column.
    cells, block = values.ravel(), np.empty((len(rows), len(columns)))
    for run in runs(*block.shape):
        block[run] = cells.take(rows[run, None] * values.shape[1] + columns)
    return block


class GeneSummary(NamedTuple):
    """Each gene's values in some samples, as read."""

    lowest: Floats
    highest: Floats
    mean: Floats
    missing: Ints

    @property
    def varies(self) -> Flags:
        return np.asarray(self.highest > self.lowest)

    @classmethod
    def of(cls, values: Floats, rows: Ints, *, zero_is_missing: bool = False) -> Self:
        lowest, highest = np.full((2, values.shape[1]), np.nan)
        total, missing = np.zeros(len(lowest)), np.zeros(len(lowest), dtype=np.int64)
        for run in runs(len(rows), len(lowest)):
            block = values[rows[run]]
            if zero_is_missing:
                block[block == 0] = np.nan
            np.fmin(lowest, np.fmin.reduce(block), out=lowest)
            np.fmax(highest, np.fmax.reduce(block), out=highest)
            if np.isnan(sums := block.sum(axis=0)).any():
                missing += np.isnan(block).sum(axis=0)
                sums = np.nansum(block, axis=0)
            total += sums
        return cls(lowest, highest, total / np.maximum(len(rows) - missing, 1), missing)

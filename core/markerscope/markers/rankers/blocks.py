"""Walk over a large matrix in pieces that stay in the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from markerscope.markers.scaling import fill_gaps
from markerscope.records import Floats, Ints

_WIDTH = 512


@dataclass(frozen=True)
class GeneBlocks:
    """Chosen rows of a samples x genes matrix, a few hundred genes at a time.

    Each block is a complete, C-ordered copy that its user may overwrite.
    """

    values: Floats
    rows: Ints

    def __iter__(self) -> Iterator[Floats]:
        for start in range(0, self.values.shape[1], _WIDTH):
            block = self.values[self.rows, start : start + _WIDTH]
            yield np.ascontiguousarray(fill_gaps(block), dtype=np.float64)

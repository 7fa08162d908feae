"""Walk over a large matrix in pieces that stay in the processor's cache."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from markerscope.compiled import kernel
from markerscope.markers.rankers.summary import ClassSummary
from markerscope.preparation.blocks import block_of
from markerscope.preparation.chain import Prepared
from markerscope.preparation.scaling import fill_gaps
from markerscope.records import Floats, Ints
from markerscope.statistics.linear_model import LinearModel
from markerscope.tasks import runs

_WIDTH = 480
_CACHE_LINE = 64  # bytes; SIMD loads that straddle two lines take twice as long


@dataclass(frozen=True)
class GeneBlocks:
    """Chosen rows of a samples x genes matrix, a few hundred genes at a time.

    Each block is a complete, C-ordered copy. Its user may overwrite it, and the next block will.
    """

    values: Floats
    rows: Ints
    codes: Ints  # of `rows`, numbered from 0
    prepared: Prepared | None = None  # its chain is applied to each block
    model: LinearModel | None = None  # its subjects and covariates are taken out of each block

    @cached_property
    def summary(self) -> ClassSummary:
        """This takes no compiled code, so the default ranker starts at once on a new server."""
        spans = runs(self.values.shape[1], min(len(self.rows), _WIDTH))
        blocks = (self._finished(block_of(self.values, self.rows, span), span) for span in spans)
        summary = ClassSummary.of(
            blocks, self.codes, self.prepared.usable if self.prepared else None
        )
        if self.model is None:
            return summary
        plain_df = len(self.model.layout.codes) - len(summary.sizes)
        return replace(summary, sd=summary.sd * np.sqrt(max(plain_df, 1) / max(self.model.df, 1)))

    def __iter__(self) -> Iterator[Floats]:
        return self.share(0, 1)

    def share(self, part: int, parts: int) -> Iterator[Floats]:
        """The blocks of one of several equal runs of genes."""
        count, genes = len(self.rows), self.values.shape[1]
        first, stop = genes * part // parts, genes * (part + 1) // parts
        space = np.empty(count * _WIDTH + _CACHE_LINE)
        space = space[-space.ctypes.data % _CACHE_LINE // space.itemsize :]
        for start in range(first, stop, _WIDTH):
            block = space[: count * min(_WIDTH, stop - start)].reshape(count, -1)
            if _copy_block(self.values, self.rows, start, block) or self.prepared:
                block[:] = self._finished(block, slice(start, start + block.shape[1]))
            yield block

    def _finished(self, block: Floats, columns: slice) -> Floats:
        if self.prepared:
            self.prepared.preparation.apply_to(block, self.prepared.factors[self.rows], columns)
        block = fill_gaps(block)
        return self.model.adjusted(block) if self.model else block


@kernel
def _copy_block(values: Floats, rows: Ints, start: int, block: Floats) -> bool:
    """Fill `block` with the genes from `start` on. Return whether any value is missing."""
    missing = False
    for place, row in enumerate(rows):
        source = values[row, start:]
        for gene in range(block.shape[1]):
            block[place, gene] = source[gene]
            missing |= np.isnan(source[gene])
    return missing

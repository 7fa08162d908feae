"""The first step: each value as a log2 level."""

from typing import Self

import numpy as np
from pydantic import Field

from markerscope.preparation.scale import LAST_CYCLE, Scale, base_of_logged_counts, judged_cells
from markerscope.records import Floats, Ints, Record

# Background-subtracted arrays are mostly noise below 10 to 100, where their studies put a floor.
# A fixed offset in that range does the same for one sample, or one gene, at a time.
_PSEUDOCOUNTS = {"counts": 1.0, "linear": 1.0, "signed": 32.0}
# In reads, as limma's guide advises for limma-trend. With fewer, genes with few reads come out
# lower in shallow samples.
_PRIOR_COUNT = 3
_HIGHEST_LOG = 64


class Logarithm(Record):
    """log2(x × factor + pseudocount). With no pseudocount they are logs, which a factor shifts."""

    pseudocount: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    counts: bool = False  # the factor then gives counts per million
    cycles: bool = False  # of qPCR, each of which is a halving
    base: float | None = Field(default=None, gt=1)  # of values that come as log(x + 1)
    zero_is_missing: bool = False

    @classmethod
    def fixed(cls, scale: Scale) -> Self:
        """The one that learns nothing from the values."""
        pseudocount = _PSEUDOCOUNTS.get(scale)
        return cls(pseudocount=pseudocount, counts=scale == "counts", cycles=scale == "ct")

    @classmethod
    def recognise(cls, values: Floats, scale: Scale, rows: Ints) -> Self:
        """What the scale leaves open about how the values were written."""
        judged = judged_cells(values, rows)
        known = judged[~np.isnan(judged)]
        logarithm = cls.fixed(scale)
        if scale in ("linear", "log") and _zeros_stand_apart(known, scale):
            return logarithm.model_copy(update={"zero_is_missing": True})
        if scale == "log" and len(known) and known.min() >= 0 and known.max() < _HIGHEST_LOG:
            if base := base_of_logged_counts(known):
                return cls(pseudocount=1, counts=True, base=base)
            if (known == 0).mean() > 0.005:
                return cls(pseudocount=1, base=2)
        return logarithm

    def at_depth(self, depth_factors: Floats) -> Self:
        """For counts, with a pseudocount that suits samples of those depths."""
        if not self.counts:
            return self
        per_read = float(np.median(depth_factors))
        return self.model_copy(update={"pseudocount": _PRIOR_COUNT * per_read})

    @property
    def per_read(self) -> float:
        """The counts per million that one read makes in a typical training sample."""
        return (self.pseudocount or 0) / _PRIOR_COUNT

    def amounts(self, block: Floats) -> Floats:
        """In place: linear amounts or, with no pseudocount, logs that rise with the amount."""
        if self.zero_is_missing:
            block[block == 0] = np.nan
        if self.cycles:
            np.subtract(LAST_CYCLE, block, out=block)
        if self.base:
            block *= np.log(self.base)
            np.expm1(np.minimum(block, 200, out=block), out=block)
        return block if self.pseudocount is None else np.maximum(block, 0.0, out=block)

    def depth_factors(self, values: Floats) -> Floats:
        """What gives counts per million, or 1 for other values."""
        if not self.counts:
            return np.ones(len(values))
        depths = np.array([np.fmax(self._reads(sample), 0).sum() for sample in values])
        return np.asarray(1e6 / np.where(depths > 0, depths, 1))

    def bare(self, block: Floats) -> Floats:
        """In place, with no pseudocount, so that a factor is an exact shift. Zero gives -inf."""
        self.amounts(block)
        with np.errstate(divide="ignore"):
            return block if self.pseudocount is None else np.log2(block, out=block)

    def apply(self, block: Floats, factors: Floats) -> Floats:
        """In place."""
        self.amounts(block)
        if self.pseudocount is None:
            return np.add(block, np.log2(factors)[:, None], out=block)
        block *= factors[:, None]
        block += self.pseudocount
        return np.log2(block, out=block)

    def _reads(self, sample: Floats) -> Floats:
        return self.amounts(sample.copy()) if self.base else sample


def _zeros_stand_apart(known: Floats, scale: Scale) -> bool:
    """Mass spectrometry writes 0 for what it did not see, far below all that it did."""
    others = known[known != 0]
    return 0 < len(others) < len(known) and others.min() > (10 if scale == "log" else 1000)

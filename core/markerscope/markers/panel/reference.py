"""The training samples' scale, and how new samples are brought onto it.

Every sample is judged and mapped on its own, from the genes that it shares with the training data.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from markerscope.errors import InputError
from markerscope.preparation.chain import ALL, Preparation
from markerscope.preparation.logarithm import Logarithm
from markerscope.preparation.scale import Scale
from markerscope.records import Floats, Record, require_shape

_LEVELS = np.array([0.25, 0.5, 0.75, 0.95])
_FEWEST_GENES = 20
FEWEST_IN_PROFILE = 300
_ANCHORED = 0.5  # The least correlation of a training sample with the typical one.
_USUAL_BRIGHTNESS = 2  # In log2. A sample that normalising moves further was on another scale.


class Aligned(NamedTuple):
    """A whole profile on the training scale."""

    values: Floats
    rescaled: bool
    correlation: float  # with the typical sample
    unmappable: bool  # as when only one side is centred gene by gene


class Reference(Record):
    """A typical training sample, and how far the real ones strayed from it."""

    genes: tuple[str, ...]
    entrez: tuple[str, ...] = ()  # for each gene, if any is known
    scale: Scale  # of the training values as read
    preparation: Preparation
    # The mean of the sorted samples, dealt to the genes in order of their means. NaN for a gene
    # that never varied, as one that is not detected.
    typical: Floats
    lowest_offsets: Floats
    highest_offsets: Floats
    least_correlation: float

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        count = len(self.genes)
        if self.typical.shape != (count,) or len(set(self.genes)) < count:
            raise ValueError("expected one typical value for each of its distinct genes")
        if len(self.entrez) not in (0, count) or not np.isfinite(self.typical).any():
            raise ValueError("expected an Entrez ID for each gene, and some typical values")
        floors, normalisation = self.preparation.floors, self.preparation.normalisation
        if (floors is not None and floors.shape != (count,)) or (
            normalisation and normalisation.columns.max() >= count
        ):
            raise ValueError("its preparation is for other genes")
        require_shape("lowest_offsets", self.lowest_offsets, len(_LEVELS))
        require_shape("highest_offsets", self.highest_offsets, len(_LEVELS))
        return self

    @classmethod
    def of(
        cls,
        values: Floats,
        genes: tuple[str, ...],
        preparation: Preparation,
        scale: Scale | None = None,
        entrez: Sequence[str] = (),
    ) -> Self:
        """Summarise training samples that `preparation` has already been applied to."""
        typical = _typical_sample(values)
        comparisons = [_Comparison.of(sample, typical) for sample in values]
        offsets = np.array([comparison.offsets for comparison in comparisons])
        return cls(
            genes=genes,
            entrez=tuple(entrez) if any(entrez) else (),
            scale=scale or preparation.scale,
            preparation=preparation,
            typical=typical,
            lowest_offsets=offsets.min(axis=0),
            highest_offsets=offsets.max(axis=0),
            least_correlation=min(comparison.correlation for comparison in comparisons),
        )

    @property
    def is_anchored(self) -> bool:
        """Whether genes keep their levels from sample to sample. In centred data they do not."""
        return self.least_correlation >= _ANCHORED

    @property
    def is_unlogged(self) -> bool:
        """Whether intensities were analysed as read, as the paper does."""
        return self.scale != self.preparation.scale

    def levels(self, values: Floats) -> Floats:
        """Values on the training scale as log2 levels."""
        return np.log2(np.maximum(values, 0) + self._offset) if self.is_unlogged else values

    def from_levels(self, levels: Floats) -> Floats:
        return np.exp2(levels) - self._offset if self.is_unlogged else levels

    def doubling(self, values: Floats) -> Floats:
        """How far such values on the training scale move with twice the RNA."""
        return np.log(2) * 2 ** self.levels(values) if self.is_unlogged else np.ones_like(values)

    def holds_profile(self, sample: Floats, name: str, enough: float = np.inf) -> bool:
        """Whether half of the training genes are there, or `enough`, to tell the sample's scale."""
        profile = sample[~np.isnan(self.typical)]
        measured = profile[~np.isnan(profile)]
        whole = len(measured) >= max(min(len(profile) / 2, enough), _FEWEST_GENES)
        if np.isnan(sample).all() or (whole and measured.min() == measured.max()):
            raise InputError(f"Sample '{name}' is blank or has one value throughout. Remove it.")
        return whole

    def align_profile(self, sample: Floats, *, cycles: bool | None = None) -> Aligned:
        """Prepare it as the training samples were or, if that leaves it on another scale, map it.

        `cycles` says whether it holds Ct values. By default it does if the training samples did.
        """
        cycles = self.scale == "ct" if cycles is None else cycles
        excess = np.inf
        if cycles == (self.scale == "ct"):
            factors = self.preparation.factors(sample[None])
            values = self.preparation.apply_to(sample[None].copy(), factors, ALL)[0]
            comparison = _Comparison.of(np.where(np.isnan(sample), np.nan, values), self.typical)
            if (excess := self._excess(comparison)) <= 0:
                by_depth = self.preparation.logarithm.counts
                rescaled = not by_depth and abs(np.log2(factors[0])) > _USUAL_BRIGHTNESS
                return Aligned(values, bool(rescaled), comparison.correlation, False)
        mapped = _map_quantiles(-sample if cycles else sample, self.typical)
        comparison = _Comparison.of(mapped, self.typical)
        unverifiable = not self.is_anchored and excess > comparison.spread
        if self.preparation.floors is not None:
            mapped = np.where(np.isnan(mapped), self.preparation.floors, mapped)
        return Aligned(mapped, True, comparison.correlation, unverifiable)

    def is_foreign(self, aligned: Aligned) -> bool:
        """Whether it correlates with the typical sample half as well as any real one, or less."""
        return self.is_anchored and aligned.correlation < self.least_correlation / 2

    @property
    def _offset(self) -> float:
        return Logarithm.fixed(self.scale).pseudocount or 0

    def _excess(self, comparison: _Comparison) -> float:
        """How far a sample's quantiles lie beyond those of every training sample, less a margin."""
        low, high = self.lowest_offsets, self.highest_offsets
        margin = (high - low) / 10 + comparison.spread * (0.02 + comparison.genes**-0.5)
        beyond = np.maximum(low - comparison.offsets, comparison.offsets - high)
        return float((beyond - margin).max())


class _Comparison(NamedTuple):
    """A sample beside the typical one, on the genes that both have."""

    genes: int
    offsets: Floats
    spread: float
    correlation: float

    @classmethod
    def of(cls, sample: Floats, typical: Floats) -> Self:
        shared = np.isfinite(sample + typical)
        pair = np.stack([sample[shared], typical[shared]])
        # arcsinh treats intensities by ratio and takes centred values too.
        own, expected = np.arcsinh(np.sort(pair)[:, (_LEVELS * pair.shape[1]).astype(int)])
        pair -= pair.mean(axis=1, keepdims=True)
        correlation = pair[0] @ pair[1] / (np.linalg.norm(pair, axis=1).prod() or 1)
        return cls(pair.shape[1], own - expected, float(np.ptp(expected)), float(correlation))


def _typical_sample(values: Floats) -> Floats:
    detected = np.fmax.reduce(values) > np.fmin.reduce(values)
    totals, counts, quantiles = np.zeros((3, detected.sum()))
    for sample in (row[detected] for row in values):
        measured = ~np.isnan(sample)
        totals += np.where(measured, sample, 0)
        counts += measured
        quantiles += _stretched(np.sort(sample[measured]), len(sample)) / len(values)
    typical = np.full(len(detected), np.nan)
    by_mean = np.flatnonzero(detected)[np.argsort(totals / counts, kind="stable")]
    # Five digits keep the panel file small.
    typical[by_mean] = [float(f"{quantile:.5g}") for quantile in quantiles]
    return typical


def _stretched(ordered: Floats, length: int) -> Floats:
    """Sorted values of a sample with gaps, as that many quantiles."""
    return ordered[np.arange(length) * len(ordered) // length]


def _map_quantiles(sample: Floats, typical: Floats) -> Floats:
    """Give each gene the typical sample's value at its rank. Tied genes share the middle rank."""
    shared = ~np.isnan(sample + typical)
    own, target = np.sort(sample[shared]), np.sort(typical[shared])
    ranks = (own.searchsorted(sample, "left") + own.searchsorted(sample, "right") - 1) // 2
    return np.where(np.isnan(sample), np.nan, target[np.maximum(ranks, 0)])

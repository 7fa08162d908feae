"""Each gene's class means and noise, from which the default ranks and prefers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from markerscope.records import Flags, Floats, Ints

GENES_PER_CLASS = 5  # the usual size of a panel
_NOISE_PERCENTILE = 90  # as in Efron et al. 2001


@dataclass(frozen=True)
class ClassSummary:
    means: Floats  # classes x genes, less the gene's `origin`
    origin: Floats
    sd: Floats  # pooled within classes
    sizes: Ints
    usable: Flags

    @classmethod
    def of(cls, blocks: Iterable[Floats], codes: Ints, usable: Flags | None = None) -> Self:
        """The blocks are complete runs of genes, and are overwritten."""
        sizes = np.bincount(codes)
        membership = np.eye(len(sizes))[:, codes] / sizes[:, None]
        parts = []
        for block in blocks:
            origin = block[0].copy()
            block -= origin  # keeps the sums small, and a constant gene exactly zero
            means = membership @ block
            within = np.einsum("sg,sg->g", block, block) - sizes @ means**2
            parts.append((means, origin, np.maximum(within, 0)))
        means, origin, within = map(np.hstack, zip(*parts, strict=True))
        sd = np.sqrt(within / max(len(codes) - len(sizes), 1))
        return cls(means, origin, sd, sizes, np.ones(len(sd), bool) if usable is None else usable)

    @cached_property
    def noise(self) -> float:
        """The SD of a noisy gene. Added to every SD, it lets large fold changes lead."""
        varying = self.sd[self.usable & (self.sd > 0)]
        return float(np.percentile(varying, _NOISE_PERCENTILE)) if len(varying) else 1.0

    @cached_property
    def marked(self) -> Ints:
        """The class that each gene comes nearest to leading. Of two, that in which it is higher."""
        if len(self.means) == 2:
            return np.asarray(self.means[1] > self.means[0], dtype=np.int64)
        effects = self._gaps * (self.usable / (self.sd + self.noise))
        count = min(GENES_PER_CLASS, len(self.sd))
        leaders = np.partition(effects, -count, axis=1)[:, -count:].sum(axis=1, keepdims=True)
        return np.asarray((effects / np.where(leaders > 0, leaders, 1)).argmax(axis=0))

    @cached_property
    def gap(self) -> Floats:
        if len(self.means) == 2:
            return np.asarray(np.abs(self.means[1] - self.means[0]))
        return np.asarray(self._gaps[self.marked, np.arange(len(self.sd))])

    @cached_property
    def effect(self) -> Floats:
        return self.gap / (self.sd + self.noise)

    @cached_property
    def _gaps(self) -> Floats:
        """Each class's distance from the centre of all classes and from its nearest one, blended.

        The second part finds what tells two similar classes apart. With two classes, or for a gene
        that marks only one, the blend is the plain difference of the means.
        """
        means, nearest = self.means, np.empty(self.means.shape)
        rising = means.argsort(axis=0) * len(self.sd) + np.arange(len(self.sd))  # flat positions
        steps = np.diff(means.take(rising), axis=0, prepend=-np.inf, append=np.inf)
        nearest.ravel()[rising] = np.minimum(steps[:-1], steps[1:])
        return np.asarray((np.abs(means - means.mean(axis=0)) + nearest) / (2 - 1 / len(means)))

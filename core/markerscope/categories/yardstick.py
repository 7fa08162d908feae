"""Put categories of any size and any coherence on one scale: a z-score under shuffled labels."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from markerscope.categories.problem import Problem, Singles
from markerscope.categories.shuffles import REFERENCE_SHUFFLES, Shuffles


@dataclass(frozen=True, eq=False)
class Yardstick:
    """What the sum of a category's standardised gene scores does by chance. Fields are columns."""

    centre: Singles
    spread: Singles
    size: Singles

    @classmethod
    def of(cls, problem: Problem, sums: Singles) -> Self:
        """From categories x labellings `sums`.

        Genes that move together widen the spread. It is never taken as less than that of a
        random set, size (1 - size / genes).
        """
        size = problem.sizes[:, None].astype(np.float32)
        least = np.maximum(size * (1 - size / len(problem.genes)), 0.5)
        spread = np.sqrt(np.maximum(sums.var(axis=1, keepdims=True), least))
        return cls(sums.mean(axis=1, keepdims=True), spread, size)

    @classmethod
    def for_selection(cls, problem: Problem, shuffles: Shuffles) -> Self:
        """With the spread of the half of the shuffles least like the observed labels.

        The genes of a real effect move together because of the classes. Shuffles that resemble
        the classes would count that as chance, and the more so the stronger the effect.
        """
        reference = slice(REFERENCE_SHUFFLES + 1)
        sums, likeness = shuffles.standing[:, reference], shuffles.likeness[reference]
        unlike = sums.compress(likeness <= np.median(likeness) + 1e-6, axis=1)
        return replace(cls.of(problem, unlike), centre=sums.mean(axis=1, keepdims=True))

    def z(self, sums: Singles, gene_skewness: Singles) -> Singles:
        """Few genes, or coherent ones, reach a high sum by chance more often: allow for it."""
        skewness = gene_skewness * (self.spread / self.size)
        return normalised((sums - self.centre) / self.spread, skewness)


def normalised(standardised: Singles, skewness: Singles) -> Singles:
    """Wilson and Hilferty's (1931) cube root, which makes a gamma variable nearly normal."""
    skewness = np.maximum(skewness, 0.01)
    return np.asarray((np.cbrt(1 + skewness / 2 * standardised) - 1) * 6 / skewness + skewness / 6)

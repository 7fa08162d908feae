"""The third step: values beyond what the assay can see."""

from collections.abc import Callable

import numpy as np

from markerscope.preparation.blocks import GeneSummary, block_of
from markerscope.preparation.logarithm import Logarithm
from markerscope.records import Flags, Floats, Ints
from markerscope.tasks import runs

_FALSE_DISCOVERY_RATE = 0.05
_SWITCHED_OFF = 0.2
_GENES_READ = 500


def common_range(
    values: Floats, rows: Ints, genes: GeneSummary, logarithm: Logarithm, factors: Floats
) -> tuple[float, float] | None:
    """The log2 levels that every training sample can show, if all were cut at one limit.

    Normalising moves a floor or a ceiling by the sample's factor, and the genes that sit on it
    would then tell bright samples from dim ones. A floor at zero does not move.
    """
    ends = [(genes.lowest, np.fmin, np.max, -np.inf), (genes.highest, np.fmax, np.min, np.inf)]
    if logarithm.cycles:
        ends = [(genes.highest, np.fmax, np.max, -np.inf), (genes.lowest, np.fmin, np.min, np.inf)]
    bounds = []
    for extremes, outermost, tightest, unbounded in ends:
        limit = outermost.reduce(extremes)
        moves = np.isfinite(logarithm.bare(np.array([limit])))[0]
        on_it = np.flatnonzero(moves & (extremes == limit) & genes.varies)
        reached = (block_of(values, rows, on_it) == limit).any(axis=1)
        if len(on_it) > 1 and reached.mean() > 1 / 3:
            levels = logarithm.apply(np.full((reached.sum(), 1), limit), factors[reached])
            bounds.append(float(tightest(levels)))
        else:
            bounds.append(unbounded)
    low, high = bounds
    return (low, high) if low < high and np.isfinite(bounds).any() else None


def detection_floors(
    genes: GeneSummary, samples: int, logarithm: Logarithm, levels_of: Callable[[Ints], Floats]
) -> Floats | None:
    """The level that a gene's missing values take, or NaN where they are missing by accident.

    A gene that is missing more often than accidents explain is below detection there. Its mean
    would erase that, so it takes its lowest level less one SD or, if it is missing in many samples,
    the lowest level that the assay shows. The labels have no say.
    """
    if not genes.missing.any():
        return None
    seen = genes.missing < samples
    undetected = seen if logarithm.cycles else seen & _often_missing(genes, samples)
    if not len(columns := np.flatnonzero(undetected)):
        return None
    lowest, spread = np.empty((2, len(columns)))
    for run in runs(len(columns), samples):
        levels = levels_of(columns[run])
        lowest[run], spread[run] = np.fmin.reduce(levels), np.nanstd(levels, axis=0)
    varies = spread > 1e-9
    floors = np.full(len(seen), np.nan)
    floors[columns] = lowest - np.where(
        varies, spread, np.median(spread[varies]) if varies.any() else 1
    )
    switched_off = undetected & (genes.missing >= _SWITCHED_OFF * samples)
    rising = np.flatnonzero(seen)[np.argsort(genes.lowest[seen], kind="stable")]
    spaced = rising[:: 1 + len(rising) // _GENES_READ]
    limit = np.quantile(np.fmin.reduce(levels_of(spaced)), 0.05)
    floors[switched_off] = np.minimum(floors[switched_off], limit)
    return floors.round(6)


def _often_missing(genes: GeneSummary, samples: int) -> Flags:
    """Against the rate in the better-expressed half, which is far from the limit of detection."""
    from scipy.stats import binom, false_discovery_control

    seen = genes.missing < samples
    rate = genes.missing[seen & (genes.mean >= np.median(genes.mean[seen]))].mean() / samples
    chances = binom.sf(np.arange(samples + 1) - 1, samples, rate)[genes.missing]
    unlikely = false_discovery_control(np.where(seen, chances, 1)) < _FALSE_DISCOVERY_RATE
    return np.asarray(unlikely & (genes.missing > 1))

"""How well each gene alone separates two groups of samples."""

import numpy as np

from markerscope.records import Flags, Floats
from markerscope.tasks import on_threads, runs

_LAST = 1e300  # stands for a gap, so that gaps sort behind every value


def gene_aucs(values: Floats, positive: Flags) -> Floats:
    """The chance that a positive sample has the higher value, with ties as a half.

    `values` is samples x genes, with NaN for a gap. `positive` is that shape, or samples x 1.
    """
    flags = np.broadcast_to(positive, values.shape)
    spans = runs(values.shape[1], 2 * len(values))
    return np.concatenate(on_threads(lambda run: _aucs(values[:, run].T, flags[:, run].T), spans))


def _aucs(values: Floats, positive: Flags) -> Floats:
    """Each sample's group rides in the last bit of its value: a sort is far quicker than ranking.

    Sorting again with that bit flipped breaks every tie the other way.
    """
    keys = np.add(values, 0.0, order="C")  # a copy, in which -0 has become 0
    samples, gaps = np.full(len(keys), keys.shape[1]), np.isnan(keys)
    if gaps.any():
        keys[gaps], positive, samples = _LAST, positive & ~gaps, samples - gaps.sum(axis=1)
    bits = keys.view(np.int64)
    bits &= -2
    bits |= positive
    places = np.column_stack([np.arange(keys.shape[1]), np.ones(keys.shape[1])])
    keys.sort(axis=1)
    one_way, positives = ((bits & 1) @ places).T
    bits ^= 1
    keys.sort(axis=1)
    other_way = places[:, 0].sum() - (bits & 1) @ places[:, 0]
    wins = (one_way + other_way - positives * (positives - 1)) / 2
    with np.errstate(invalid="ignore"):
        return np.asarray(wins / (positives * (samples - positives)))

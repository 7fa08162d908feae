"""Turn a classifier's scores into probabilities, by temperature scaling (Guo et al. 2017)."""

import numpy as np

from markerscope.records import Floats, Ints

_SHARPNESSES = np.geomspace(0.01, 100, 81)
_STRIDE = 5


def probabilities(scores: Floats, sharpness: float) -> Floats:
    """The softmax over the last axis, which runs over the classes."""
    weights = np.exp(sharpness * (scores - scores.max(axis=-1, keepdims=True)))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def fit_sharpness(scores: Floats, codes: Ints) -> float:
    """The sharpness that best fits held-out scores (repeats x samples x classes).

    Classes weigh the same. As in Platt's method, an imaginary error keeps a small study without
    errors from claiming certainty: here half of one per class, which is Jeffreys' prior.
    """
    scores = np.asfortranarray(scores)  # sums over a few classes are slow along the inner axis
    sizes = np.bincount(codes)[codes, None]
    own = codes[:, None] == np.arange(scores.shape[-1])
    targets = np.where(own, sizes + 0.5, 0.5 / (own.shape[1] - 1)) / (sizes + 1) / sizes

    def loss(step: int) -> float:
        return float(-(targets * np.log(probabilities(scores, _SHARPNESSES[step]) + 1e-12)).sum())

    # The loss has one valley, so a rough scan says where to look closely.
    steps = range(len(_SHARPNESSES))
    rough = min(steps[::_STRIDE], key=loss)
    return float(_SHARPNESSES[min(steps[max(rough - _STRIDE + 1, 0) : rough + _STRIDE], key=loss)])

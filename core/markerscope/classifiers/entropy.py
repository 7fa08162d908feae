"""Entropy by look-up: n times the entropy of counts that sum to n is n ln n - sum(k ln k)."""

import numpy as np

from markerscope.records import Floats


def n_log_n(largest: int) -> Floats:
    """k ln k for every count k from 0 to `largest`."""
    counts = np.arange(largest + 1)
    return np.asarray(counts * np.log(np.maximum(counts, 1)))

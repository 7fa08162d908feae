"""How far gene sets hold the same genes. Sets are the rows of a sparse 0/1 matrix."""

import numpy as np
from scipy import sparse

from markerscope.records import Floats

NEAR_COPY = 0.5


def jaccard(first: sparse.csr_array, second: sparse.csr_array) -> Floats:
    """For each pair of sets, the genes in both over the genes in either."""
    shared = (second @ first.T).toarray().T.astype(np.float64)
    either = np.diff(first.indptr)[:, None] + np.diff(second.indptr) - shared
    return np.asarray(shared / either)


def mean_overlap(sets: sparse.csr_array) -> float:
    """The mean Jaccard index over all pairs."""
    pairs = jaccard(sets, sets)[np.triu_indices(sets.shape[0], 1)]
    return float(pairs.mean()) if len(pairs) else 0.0

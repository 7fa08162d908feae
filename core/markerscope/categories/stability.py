"""How often a category is selected again when some of the subjects are left out."""

import numpy as np

from markerscope.categories.associations import LEFT_OUT
from markerscope.categories.overlap import NEAR_COPY, jaccard
from markerscope.categories.problem import Problem
from markerscope.categories.search import Selection
from markerscope.records import Floats, Ints

RESAMPLES = 40


def resampled_labels(problem: Problem, seed: int) -> Ints:
    """Labellings that each leave out a third of every class's subjects, but never a whole class."""
    random = np.random.default_rng([seed, 1])  # a stream apart from the shuffles'
    _, first, owner = np.unique(problem.subjects, return_index=True, return_inverse=True)
    absent = np.zeros((RESAMPLES, len(first)), dtype=bool)
    for code in np.unique(problem.codes[first]):
        own = np.flatnonzero(problem.codes[first] == code)
        places = random.random((RESAMPLES, len(own))).argsort(axis=1)
        absent[:, own] = places < round(len(own) / 3)
    resamples = np.where(absent[:, owner], LEFT_OUT, problem.codes)
    for code in range(len(problem.classes)):
        resamples[np.ix_((resamples != code).all(axis=1), problem.codes == code)] = code
    return resamples


def stability(problem: Problem, selection: Selection) -> Floats:
    """The share of resamples that select each category again, or a near copy of it."""
    copies = jaccard(problem.membership[selection.order], problem.membership) >= NEAR_COPY
    return np.asarray(copies[:, selection.reselected].any(axis=2).mean(axis=1))

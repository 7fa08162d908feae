"""Step A of Huang and Chow (2007): how genes relate to each other and to the response.

A *labelling* is a row of class codes, one for each sample: the observed labels, a shuffle of them,
or a resample in which `LEFT_OUT` marks the samples that do not count.
"""

import numpy as np

from markerscope.categories.problem import Problem, Singles
from markerscope.records import Ints
from markerscope.tasks import on_threads, runs

LEFT_OUT = -1
SHARPNESS = 6  # the paper's exponent, which keeps strong associations and sinks weak ones
_BINS = 5
_MOST_IN_THE_CACHE = 512  # members of a category, against as few as 256 genes at a time


def closeness(problem: Problem, category: int) -> Singles:
    """s(c, g): each gene's largest absolute correlation with a member of the category."""
    members = problem.members(category)
    own, closest = problem.vectors[members], np.empty(len(problem.genes), dtype=np.float32)
    for genes in runs(len(closest), min(len(members), _MOST_IN_THE_CACHE)):
        correlations = own @ problem.vectors[genes].T
        closest[genes] = np.abs(correlations, out=correlations).max(axis=0)
    closest[members] = 1
    return np.minimum(closest, 1)


def class_contrasts(labellings: Ints) -> Singles:
    """(classes - 1) x samples x labellings: an orthonormal basis of the class differences.

    Each class is set against those before it (Helmert's contrasts).
    """
    codes = labellings.T
    contrasts = np.empty((codes.max(), *codes.shape), dtype=np.float32)
    for code in range(1, codes.max() + 1):
        own, earlier = codes == code, (codes != LEFT_OUT) & (codes < code)
        contrast = own / own.sum(axis=0) - earlier / earlier.sum(axis=0)
        contrasts[code - 1] = contrast / np.linalg.norm(contrast, axis=0)
    return contrasts


def explained_variance(vectors: Singles, contrasts: Singles) -> Singles:
    """Genes x labellings: R^2, the share of each gene's variance that lies between classes."""
    explained: Singles = vectors @ contrasts[0]
    explained *= explained
    for contrast in contrasts[1:]:
        explained += np.square(vectors @ contrast)
    return explained


def gaussian_information(explained: Singles, codes: Ints) -> Singles:
    """Turn R^2 into mutual information in nats, -ln(1 - R^2) / 2, in place.

    No gene can say more about the class than its entropy.
    """
    shares = np.bincount(codes) / len(codes)
    entropy = -float(shares @ np.log(shares))
    np.negative(explained, out=explained)
    np.maximum(explained, float(np.expm1(-2 * entropy)), out=explained)
    np.log1p(explained, out=explained)
    explained *= -0.5
    return explained


def gene_separation(vectors: Singles, codes: Ints) -> Singles:
    """Each gene's R^2. It orders genes as their information does, with no ties at the cap."""
    return explained_variance(vectors, class_contrasts(codes[None]))[:, 0]


def histogram_information(vectors: Singles, labellings: Ints) -> Singles:
    """Genes x labellings: mutual information in nats, over five bins of equal frequency."""
    classes = labellings.max() + 1
    indicators = (labellings.T[:, None, :] == np.arange(classes)[:, None]).astype(np.float32)
    class_sizes = indicators.sum(axis=0)
    totals = class_sizes.sum(axis=0)
    # n I = sum(n ln n) over the cells, less the same over bins and over classes, plus n ln n.
    information = np.tile(_n_log_n(totals) - _n_log_n(class_sizes).sum(axis=0), (len(vectors), 1))

    def add_cells(genes: slice) -> None:
        bins = _equal_frequency_bins(vectors[genes])
        for number in range(_BINS):
            cells = np.tensordot((bins == number).astype(np.float32), indicators, axes=1)
            information[genes] += _n_log_n(cells).sum(axis=1) - _n_log_n(cells.sum(axis=1))

    on_threads(add_cells, runs(len(vectors), min(class_sizes.size, 2048)))
    information /= totals
    return np.asarray(np.maximum(information, 0, out=information))


def _equal_frequency_bins(vectors: Singles) -> Ints:
    """Equal values share a bin."""
    firsts = np.arange(1, _BINS) * vectors.shape[1] // _BINS
    edges = np.sort(vectors, axis=1)[:, firsts]
    above = vectors[None] >= edges.T[:, :, None]
    # Where the lowest value fills several bins, as zeros do, the rest must still stand apart.
    return np.asarray((above & (vectors > vectors.min(axis=1, keepdims=True))).sum(axis=0))


def _n_log_n(counts: Singles) -> Singles:
    return np.asarray(counts * np.log(np.maximum(counts, 1)))

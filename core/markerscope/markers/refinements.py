"""Where the refined method departs from the paper: its SVM, its clusters and its choice of cut.

The constants were chosen on the tuning studies of benchmarks/panels.py, and on no others.
"""

import numpy as np

from markerscope.markers.dendrogram import Dendrogram
from markerscope.records import Floats, Ints

# A panel of this many genes per class pays this price, which grows with the square of its size.
_USUAL_GENES, _USUAL_PRICE = 5, 0.02
# A gene with less than this share of the mean score of those before it is taken for noise.
_WEAKEST_SHARE = 1 / 3


def svm_cost(codes: Ints) -> float:
    """C is low, so that every sample has a say in the plane.

    Below 15 samples a class it rises. Otherwise all multipliers would sit at their bound, and
    leaving a sample out would hand every call to the other class.
    """
    return max(0.05, 0.75 / float(np.bincount(codes).mean()))


def cluster_by_evidence(distances: Floats, scores: Floats) -> Dendrogram:
    """Join each gene to its nearest better-ranked gene, at a height of score x sqrt(distance).

    A gene thus keeps a cluster of its own only if it is both strong and unlike those above it, as
    in density-peak clustering (Rodriguez and Laio 2014). Under average linkage the first clusters
    to split off are the weakest genes, since noise resembles nothing.
    """
    n_genes = len(scores)
    to_better = np.where(np.tri(n_genes, k=-1, dtype=bool), distances, np.inf)[1:]
    parents = to_better.argmin(axis=1)
    heights = np.maximum(scores[1:], 0) * np.sqrt(to_better.min(axis=1))
    nodes, merges = np.arange(n_genes), []  # the node that each gene is under so far
    for step, link in enumerate(np.argsort(-heights, kind="stable")[::-1]):
        pair = nodes[parents[link]], nodes[link + 1]
        joined = (nodes == pair[0]) | (nodes == pair[1])
        nodes[joined] = n_genes + step
        merges.append([*pair, heights[link], joined.sum()])
    return Dendrogram(merges=np.reshape(merges, (-1, 4)))


def margin_losses(margins: Floats, codes: Ints, panel_sizes: Ints) -> Floats:
    """Per cut, the hinge loss of its held-out margins (cuts x samples) plus a price for its size.

    Unlike an error count, this seldom ties. Margins are relative to their mean size, so that a
    copy of a marker, which only stretches them, gains nothing. Classes weigh the same.
    """
    class_sizes = np.bincount(codes)
    relative = margins / np.maximum(np.abs(margins).mean(axis=1, keepdims=True), 1e-9)
    hinge = np.maximum(1 - relative, 0) @ (1 / class_sizes[codes]) / len(class_sizes)
    price = _USUAL_PRICE * (panel_sizes / (_USUAL_GENES * len(class_sizes))) ** 2
    return np.asarray(hinge + price)


def strong_cuts(dendrogram: Dendrogram, scores: Floats) -> int:
    """The most clusters before one splits off that is led by a far weaker gene than the others.

    The top genes were ranked on the very samples that the sweep holds out, so even noise among
    them seems to help. Its score gives it away.
    """
    leaders = np.array([min(genes) for genes in dendrogram.members()])
    split_off = leaders[dendrogram.linkage[::-1, :2].astype(int)].max(axis=1)
    entering = scores[np.append(0, split_off)]
    weak = entering < _WEAKEST_SHARE * entering.cumsum() / np.arange(1, len(scores) + 1)
    return int(np.append(weak[1:], True).argmax()) + 1

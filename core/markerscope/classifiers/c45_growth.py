"""Growing a C4.5 tree on numeric genes, with the rules and tolerances of Weka's J48."""

from typing import NamedTuple, Self

import numpy as np

from markerscope.classifiers.base import Training
from markerscope.classifiers.entropy import n_log_n
from markerscope.compiled import kernel
from markerscope.records import Floats, Ints

LEAF = -1
WEKA_EPSILON = 1e-6  # Weka takes numbers this close to be equal
_LEAF_SIZE = 2
_DISTINCT = 1e-5  # a split needs this gap between two values


class Samples(NamedTuple):
    by_gene: Floats  # genes x samples
    order: Ints  # genes x samples: each gene's samples from its lowest value up
    codes: Ints
    n_classes: int
    n_log_n: Floats

    @classmethod
    def of(cls, training: Training) -> Self:
        by_gene = training.values.T.copy()
        table = n_log_n(len(training.codes)) / np.log(2)
        return cls(by_gene, by_gene.argsort(axis=1), training.codes, training.n_classes, table)


class Tree(NamedTuple):
    """Node 0 is the root. A node holds `rows[start:stop]`; its right child follows its left."""

    genes: Ints
    thresholds: Floats  # the highest value that goes left
    left: Ints
    start: Ints
    stop: Ints
    rows: Ints

    @classmethod
    def for_samples(cls, count: int) -> Self:
        genes, left, start, stop, rows = np.zeros((5, count), dtype=np.int64)
        return cls(genes, np.zeros(count), left, start, stop, rows)


class Splits(NamedTuple):
    """Each gene's best split of each subset of samples met so far: subsets x genes.

    Panels that share genes pass through the same subsets, so most splits are found only once.
    Subset 0 is the whole training fold.
    """

    gains: Floats  # NaN until found; 0 if there is no useful split
    ratios: Floats
    thresholds: Floats
    left: Ints  # the subset that the split sends left, 0 until made; the right one follows it
    count: Ints  # of subsets in use
    subset_of: Ints  # the subset in which each sample was last seen; -1 if it is held out

    @classmethod
    def for_samples(cls, count: int, genes: int) -> Self:
        gains, ratios, thresholds = np.empty((3, 2 * count + 256, genes))
        left = np.empty(gains.shape, dtype=np.int64)
        return cls(gains, ratios, thresholds, left, np.array([0]), np.full(count, -1))


@kernel
def start_fold(folds: Ints, fold: int, splits: Splits, tree: Tree) -> None:
    """Give the root every sample outside `fold`, and forget the splits of other folds."""
    splits.count[0] = tree.stop[0] = 0
    for sample in range(len(folds)):
        splits.subset_of[sample] = -1
        if folds[sample] != fold:
            tree.rows[tree.stop[0]] = sample
            tree.stop[0] += 1


@kernel
def grow(samples: Samples, panel: Ints, splits: Splits, tree: Tree) -> int:
    """Split the root's samples until no split is useful. Return the number of nodes."""
    if splits.count[0] == 0 or splits.count[0] + len(tree.rows) > len(splits.gains):
        splits.count[0] = 0
        _new_subsets(splits)
    subsets = np.zeros(len(tree.rows), dtype=np.int64)
    counts = np.empty((3, samples.n_classes), dtype=np.int64)
    node, nodes = 0, 1
    while node < nodes:
        subset, size = subsets[node], tree.stop[node] - tree.start[node]
        tree.genes[node] = LEAF
        if tally(samples, tree, node, counts[0]) > 0 and size >= 2 * _LEAF_SIZE:
            for place in range(tree.start[node], tree.stop[node]):
                splits.subset_of[tree.rows[place]] = subset
            for gene in panel:
                if np.isnan(splits.gains[subset, gene]):
                    _find_split(samples, gene, subset, size, counts, splits)
            tree.genes[node] = _choose_gene(splits.gains[subset], splits.ratios[subset], panel)
        gene = tree.genes[node]
        if gene != LEAF:
            if splits.left[subset, gene] == 0:
                splits.left[subset, gene] = _new_subsets(splits)
            subsets[nodes] = splits.left[subset, gene]
            subsets[nodes + 1] = subsets[nodes] + 1
            tree.thresholds[node], tree.left[node] = splits.thresholds[subset, gene], nodes
            hand_down(samples, tree, node)
            nodes += 2
        node += 1
    return nodes


@kernel
def tally(samples: Samples, tree: Tree, node: int, counts: Ints) -> int:
    """Count a node's samples by class. Return the errors that it would make as a leaf."""
    counts[:] = 0
    most = 0
    for place in range(tree.start[node], tree.stop[node]):
        code = samples.codes[tree.rows[place]]
        counts[code] += 1
        most = max(most, counts[code])
    return int(tree.stop[node] - tree.start[node] - most)


@kernel
def hand_down(samples: Samples, tree: Tree, node: int) -> None:
    """Share a node's samples between its children."""
    gene, threshold, rows = tree.genes[node], tree.thresholds[node], tree.rows
    middle = tree.start[node]
    for place in range(tree.start[node], tree.stop[node]):
        sample = rows[place]
        rows[place], rows[middle] = rows[middle], sample
        middle += samples.by_gene[gene, sample] <= threshold
    left = tree.left[node]
    tree.start[left], tree.stop[left] = tree.start[node], middle
    tree.start[left + 1], tree.stop[left + 1] = middle, tree.stop[node]


@kernel
def _new_subsets(splits: Splits) -> int:
    first = int(splits.count[0])
    splits.count[0] += 2
    for subset in range(first, first + 2):
        for gene in range(splits.gains.shape[1]):
            splits.gains[subset, gene], splits.left[subset, gene] = np.nan, 0
    return first


@kernel
def _choose_gene(gains: Floats, ratios: Floats, panel: Ints) -> int:
    """The first gene with the best gain ratio, among those with at least the average gain."""
    total, useful = 0.0, 0
    for gene in panel:
        total += gains[gene]
        useful += gains[gene] > 0
    least_gain = max(total / max(useful, 1) - 1e-3, WEKA_EPSILON)
    chosen, best = LEAF, 0.0
    for gene in panel:
        if gains[gene] >= least_gain and ratios[gene] > best + WEKA_EPSILON:
            chosen, best = gene, ratios[gene]
    return chosen


@kernel
def _find_split(
    samples: Samples, gene: int, subset: int, size: int, counts: Ints, splits: Splits
) -> None:
    """Record a gene's split of most gain. `counts[0]` holds the subset's classes.

    Entropies here are in bits and multiplied by the number of samples.
    """
    values, order, table = samples.by_gene[gene], samples.order[gene], samples.n_log_n
    fewest = min(max(0.1 * size / samples.n_classes, _LEAF_SIZE), 25) - WEKA_EPSILON
    above, below, purity = counts[1], counts[2], 0.0
    for code in range(samples.n_classes):
        above[code], below[code] = counts[0, code], 0
        purity += table[above[code]]
    before, previous, moved = table[size] - purity, -np.inf, 0
    best, best_size, middle, candidates = 0.0, 0, 0.0, 0
    for sample in order:
        if splits.subset_of[sample] != subset:
            continue
        if min(moved, size - moved) >= fewest and previous + _DISTINCT < values[sample]:
            candidates += 1
            saved = before - (table[moved] + table[size - moved] - purity)
            if saved > best + WEKA_EPSILON * size:
                best, best_size, middle = saved, moved, (previous + values[sample]) / 2
        code = samples.codes[sample]
        purity += table[below[code] + 1] - table[below[code]]
        purity += table[above[code] - 1] - table[above[code]]
        below[code], above[code] = below[code] + 1, above[code] - 1
        previous, moved = values[sample], moved + 1
    best -= np.log2(max(candidates, 1))  # release 8's charge for choosing among the splits
    splits.gains[subset, gene] = best / size if best > WEKA_EPSILON * size else 0.0
    splits.ratios[subset, gene] = best / (table[size] - table[best_size] - table[size - best_size])
    for sample in order:  # the threshold is a value seen in training
        if values[sample] > middle + WEKA_EPSILON:
            break
        if splits.subset_of[sample] >= 0:
            splits.thresholds[subset, gene] = values[sample] + WEKA_EPSILON

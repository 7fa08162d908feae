"""Growing a C4.5 tree, then pruning it by expected error with subtree raising, as J48 does."""

from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np

from markerscope.classifiers.c45_splits import (
    LEAF,
    LEAF_SIZE,
    WEKA_EPSILON,
    Samples,
    Splits,
    choose_split,
)
from markerscope.compiled import kernel, subroutine
from markerscope.records import Floats, Ints

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
# The simpler tree wins unless it is expected to make this many more errors.
_ALLOWANCE = 0.1 + WEKA_EPSILON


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
        """A root that holds all the samples, and room for the largest tree."""
        genes, left, start, stop = np.zeros((4, count), dtype=np.int64)
        return cls(genes, np.zeros(count), left, start, stop + count, np.arange(count))


@kernel
def build(samples: Samples, panel: Ints, splits: Splits, tree: Tree) -> None:
    """Learn a tree on the panel's genes from the samples at the root."""
    errors = _grow(samples, panel, splits, tree)
    _collapse(tree, errors)
    _prune(samples, tree, len(errors))


@subroutine
def _grow(samples: Samples, panel: Ints, splits: Splits, tree: Tree) -> Ints:
    """Split until no split is useful. Return the errors that each node would make as a leaf."""
    errors = np.empty(len(tree.rows), dtype=np.int64)
    counts = np.empty(samples.n_classes, dtype=np.int64)
    node, nodes = 0, 1
    while node < nodes:
        rows = tree.rows[tree.start[node] : tree.stop[node]]
        errors[node] = tally(samples.codes, rows, counts)
        gene, midpoint = LEAF, 0.0
        if errors[node] > 0 and len(rows) >= 2 * LEAF_SIZE:
            gene, midpoint = choose_split(samples, rows, panel, splits)
        tree.genes[node], tree.left[node] = gene, nodes
        if gene != LEAF:
            values = samples.by_gene[gene]
            tree.thresholds[node] = _threshold(values, tree.rows[: tree.stop[0]], midpoint)
            _hand_down(values, tree, node)
            nodes += 2
        node += 1
    return errors[:nodes]


@kernel
def tally(codes: Ints, rows: Ints, counts: Ints) -> int:
    """Count samples by class. Return how many are outside the largest class."""
    counts[:] = 0
    for sample in rows:
        counts[codes[sample]] += 1
    most = 0
    for count in counts:
        most = max(most, count)
    return len(rows) - most


@subroutine
def _threshold(values: Floats, training: Ints, midpoint: float) -> float:
    """C4.5 moves a midpoint down to the nearest value seen anywhere in training."""
    nearest = -np.inf
    for sample in training:
        nearest = max(
            nearest, values[sample] if values[sample] < midpoint + WEKA_EPSILON else -np.inf
        )
    return nearest + WEKA_EPSILON


@subroutine
def _hand_down(values: Floats, tree: Tree, node: int) -> None:
    """Share a node's samples between its children, by their values of its gene."""
    rows, threshold, middle = tree.rows, tree.thresholds[node], tree.start[node]
    for place in range(tree.start[node], tree.stop[node]):
        sample = rows[place]
        rows[place], rows[middle] = rows[middle], sample
        middle += values[sample] <= threshold
    left = tree.left[node]
    tree.start[left], tree.stop[left] = tree.start[node], middle
    tree.start[left + 1], tree.stop[left + 1] = middle, tree.stop[node]


@subroutine
def _collapse(tree: Tree, errors: Ints) -> None:
    """Make a leaf of every subtree that does no better than a leaf on its training samples."""
    for node in range(len(errors) - 1, -1, -1):
        if tree.genes[node] != LEAF:
            below = errors[tree.left[node]] + errors[tree.left[node] + 1]
            if below >= errors[node]:
                tree.genes[node] = LEAF
            errors[node] = below


@subroutine
def _prune(samples: Samples, tree: Tree, nodes: int) -> None:
    """From the leaves up, replace each subtree by a leaf or by its larger branch if as good."""
    counts = np.empty((nodes, samples.n_classes), dtype=np.int64)
    expected = np.empty(nodes)  # the errors of each subtree that has been pruned
    pending = np.zeros(2 * nodes, dtype=np.int64)  # a node on the way down, ~node on the way up
    waiting = 1
    while waiting:
        waiting -= 1
        node = pending[waiting]
        if node < 0:
            if _simplify(samples, tree, ~node, expected, counts):
                pending[waiting] = ~node  # a raised branch has new samples, so it is pruned again
                waiting += 1
        elif tree.genes[node] == LEAF:
            expected[node] = _leaf_errors(samples, tree, node, counts)
        else:
            _hand_down(samples.by_gene[tree.genes[node]], tree, node)
            pending[waiting] = ~node
            pending[waiting + 1], pending[waiting + 2] = tree.left[node], tree.left[node] + 1
            waiting += 3


@subroutine
def _simplify(samples: Samples, tree: Tree, node: int, expected: Floats, counts: Ints) -> bool:
    """Prune a node whose children are done. Return whether a branch was raised into its place."""
    size, left = tree.stop[node] - tree.start[node], tree.left[node]
    larger = left if 2 * (tree.stop[left] - tree.start[left]) > size else left + 1
    as_grown = expected[node] = expected[left] + expected[left + 1]
    as_leaf = as_raised = _leaf_errors(samples, tree, node, counts)
    if tree.genes[larger] != LEAF:
        as_raised = _branch_errors(samples, tree, node, larger, counts)
    if as_leaf < min(as_grown, as_raised) + _ALLOWANCE:
        tree.genes[node], expected[node] = LEAF, as_leaf
    elif as_raised < as_grown + _ALLOWANCE:
        tree.genes[node], tree.left[node] = tree.genes[larger], tree.left[larger]
        tree.thresholds[node] = tree.thresholds[larger]
        return True
    return False


@subroutine
def _leaf_errors(samples: Samples, tree: Tree, node: int, counts: Ints) -> float:
    """The errors expected if `node` were a leaf."""
    rows = tree.rows[tree.start[node] : tree.stop[node]]
    return _pessimistic_errors(len(rows), tally(samples.codes, rows, counts[0]))


@subroutine
def _branch_errors(samples: Samples, tree: Tree, node: int, branch: int, counts: Ints) -> float:
    """The errors expected if all the samples of `node` went down `branch`."""
    counts[:] = 0
    for sample in tree.rows[tree.start[node] : tree.stop[node]]:
        leaf = leaf_for(tree.genes, tree.thresholds, tree.left, branch, samples.by_gene, sample)
        counts[leaf, samples.codes[sample]] += 1
    errors = 0.0
    for leaf in range(len(counts)):
        size = most = 0
        for code in range(samples.n_classes):
            size, most = size + counts[leaf, code], max(most, counts[leaf, code])
        errors += _pessimistic_errors(size, size - most)
    return errors


@kernel
def leaf_for(
    genes: Ints, thresholds: Floats, left: Ints, node: int, by_gene: Floats, sample: int
) -> int:
    """The leaf that a sample reaches from `node`."""
    while genes[node] != LEAF:
        node = left[node] + (by_gene[genes[node], sample] > thresholds[node])
    return node


@subroutine
def _pessimistic_errors(size: int, errors: int) -> float:
    """The upper confidence limit on a leaf's errors: exact for none, otherwise Wilson's."""
    if size == 0:
        return 0.0
    if errors == 0:
        return float(size * (1 - _CONFIDENCE ** (1 / size)))
    rate = (errors + 0.5) / size
    spread = np.sqrt(rate * (1 - rate) / size + _Z * _Z / (4 * size * size))
    return float(size * (rate + _Z * _Z / (2 * size) + _Z * spread) / (1 + _Z * _Z / size))

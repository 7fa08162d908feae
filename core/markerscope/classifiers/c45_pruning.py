"""C4.5's pruning: collapse, then error-based pruning with subtree raising, as in Weka's J48."""

from statistics import NormalDist

import numpy as np

from markerscope.classifiers.c45_growth import LEAF, WEKA_EPSILON, Samples, Tree, hand_down, tally
from markerscope.compiled import kernel
from markerscope.records import Floats, Ints

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
# The simpler tree wins unless it is expected to make this many more errors.
_ALLOWANCE = 0.1 + WEKA_EPSILON


@kernel
def collapse(samples: Samples, tree: Tree, nodes: int) -> None:
    """Make a leaf of every subtree that does no better than a leaf on its training samples."""
    errors = np.empty(nodes, dtype=np.int64)
    counts = np.empty(samples.n_classes, dtype=np.int64)
    for node in range(nodes - 1, -1, -1):
        errors[node] = tally(samples, tree, node, counts)
        if tree.genes[node] != LEAF:
            below = errors[tree.left[node]] + errors[tree.left[node] + 1]
            if below >= errors[node]:
                tree.genes[node] = LEAF
            errors[node] = below


@kernel
def prune(samples: Samples, tree: Tree, nodes: int) -> None:
    """From the leaves up, replace each subtree by a leaf or by its larger branch if as good."""
    counts = np.empty((nodes, samples.n_classes), dtype=np.int64)
    pending = np.zeros(2 * nodes, dtype=np.int64)  # a node on the way down, ~node on the way up
    waiting = 1
    while waiting:
        waiting -= 1
        node = pending[waiting]
        if node >= 0 and tree.genes[node] != LEAF:
            hand_down(samples, tree, node)
            pending[waiting] = ~node
            pending[waiting + 1], pending[waiting + 2] = tree.left[node], tree.left[node] + 1
            waiting += 3
        elif node < 0 and _simplify(samples, tree, ~node, counts):
            pending[waiting] = ~node  # a raised branch has new samples, so it is pruned again
            waiting += 1


@kernel
def _simplify(samples: Samples, tree: Tree, node: int, counts: Ints) -> bool:
    """Prune one node. Return whether a branch was raised into its place."""
    size, left = tree.stop[node] - tree.start[node], tree.left[node]
    larger = left if 2 * (tree.stop[left] - tree.start[left]) > size else left + 1
    as_leaf = _pessimistic_errors(size, tally(samples, tree, node, counts[0]))
    as_grown = _branch_errors(samples, tree, node, node, counts)
    as_raised = _branch_errors(samples, tree, node, larger, counts)
    if as_leaf < min(as_grown, as_raised) + _ALLOWANCE:
        tree.genes[node] = LEAF
    elif as_raised < as_grown + _ALLOWANCE:
        tree.genes[node], tree.left[node] = tree.genes[larger], tree.left[larger]
        tree.thresholds[node] = tree.thresholds[larger]
        return True
    return False


@kernel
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


@kernel
def _pessimistic_errors(size: int, errors: int) -> float:
    """The upper confidence limit on a leaf's errors: exact for none, otherwise Wilson's."""
    if size == 0:
        return 0.0
    if errors == 0:
        return float(size * (1 - _CONFIDENCE ** (1 / size)))
    rate = (errors + 0.5) / size
    spread = np.sqrt(rate * (1 - rate) / size + _Z * _Z / (4 * size * size))
    return float(size * (rate + _Z * _Z / (2 * size) + _Z * spread) / (1 + _Z * _Z / size))

"""Information gain and chi-squared on Fayyad and Irani's MDL intervals, as Weka computes them."""

import numpy as np

from markerscope.classifiers.entropy import n_log_n
from markerscope.compiled import kernel, subroutine
from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints

_LN_2 = float(np.log(2))


def information_gain(blocks: GeneBlocks) -> Floats:
    """The bits of class information in each gene's interval; 0 for a gene with no cut."""
    return _statistics(blocks)[:, 0]


def chi_squared(blocks: GeneBlocks) -> Floats:
    """Pearson's statistic for each gene's table of intervals by classes; 0 with no cut."""
    return _statistics(blocks)[:, 1]


def _statistics(blocks: GeneBlocks) -> Floats:
    codes = blocks.codes
    sizes, table = np.bincount(codes), n_log_n(len(codes))
    by_gene = (block.T.copy() for block in blocks)
    return np.concatenate(
        [_score_intervals(genes, genes.argsort(axis=1), codes, sizes, table) for genes in by_gene]
    )


@kernel
def _score_intervals(
    by_gene: Floats, order: Ints, codes: Ints, sizes: Ints, table: Floats
) -> Floats:
    """Cut each gene while MDL allows. Return genes x (information gain, chi-squared)."""
    n = len(codes)
    statistics = np.zeros((len(by_gene), 2))
    values = np.empty(n)
    below = np.zeros((n + 1, len(sizes)), dtype=np.int64)  # the classes of the lowest i samples
    stops = np.empty(n + 1, dtype=np.int64)
    for gene in range(len(by_gene)):
        for place in range(n):
            sample = order[gene, place]
            values[place] = by_gene[gene, sample]
            for code in range(len(sizes)):
                below[place + 1, code] = below[place, code] + (code == codes[sample])
        start, stops[0], waiting = 0, n, 1
        while waiting:
            stop = stops[waiting - 1]
            cut = _best_cut(values, below, start, stop, table)
            if cut:
                stops[waiting], waiting = cut, waiting + 1
                continue
            for code, size in enumerate(sizes):
                observed = below[stop, code] - below[start, code]
                expected = (stop - start) * size / n
                if observed:
                    statistics[gene, 0] += observed / n * np.log2(observed / expected)
                statistics[gene, 1] += (observed - expected) ** 2 / expected
            start, waiting = stop, waiting - 1
    return statistics


@subroutine
def _best_cut(values: Floats, below: Ints, start: int, stop: int, table: Floats) -> int:
    """The first cut of least entropy, or 0 if it does not pay for its description."""
    size = stop - start
    entropy, classes = _entropy(below, start, stop, table)
    least, best, candidates = entropy, 0, 0
    for cut in range(start + 1, stop):
        if values[cut - 1] < values[cut]:
            candidates += 1
            total = 0.0  # summed in Weka's order, so that rounding breaks ties in the same way
            for code in range(below.shape[1]):
                total += table[below[cut, code] - below[start, code]]
            total -= table[cut - start]
            for code in range(below.shape[1]):
                total += table[below[stop, code] - below[cut, code]]
            after = (table[stop - cut] - total) / (size * _LN_2)
            if after < least:
                least, best = after, cut
    if best == 0:
        return 0
    left, left_classes = _entropy(below, start, best, table)
    right, right_classes = _entropy(below, best, stop, table)
    delta = np.log2(3.0**classes - 2) - (
        classes * entropy - right_classes * right - left_classes * left
    )
    return best if entropy - least > (np.log2(candidates) + delta) / size else 0


@subroutine
def _entropy(below: Ints, start: int, stop: int, table: Floats) -> tuple[float, int]:
    """An interval's class entropy in bits, and how many classes it holds."""
    total, classes = 0.0, 0
    for code in range(below.shape[1]):
        count = below[stop, code] - below[start, code]
        total, classes = total - table[count], classes + (count > 0)
    return (total + table[stop - start]) / ((stop - start) * _LN_2), classes

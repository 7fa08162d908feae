"""Relief-F with Weka's defaults: every sample, and its ten nearest neighbours in each class."""

import numpy as np

from markerscope.classifiers.summing import summing_kernel
from markerscope.compiled import kernel
from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints

_NEIGHBOURS = 10


def relieff(blocks: GeneBlocks, codes: Ints) -> Floats:
    """How much more a gene differs between near misses than near hits, as a share of its range."""
    weights = _neighbour_weights(_manhattan_distances(blocks), codes, np.bincount(codes))
    weights = np.tril(weights + weights.T) / len(codes)  # mutual neighbours are visited once
    first, second = np.array(np.nonzero(weights))
    pairs = first, second, weights[first, second]
    return np.concatenate([_weighted_gaps(block, *pairs) / _ranges(block) for block in blocks])


def _ranges(block: Floats) -> Floats:
    ranges = np.ptp(block, axis=0)
    return np.where(ranges > 0, ranges, 1.0)


def _manhattan_distances(blocks: GeneBlocks) -> Floats:
    """Between samples, on genes scaled to [0, 1], as |a - b| = a + b - 2 min(a, b)."""
    overlaps = np.zeros((len(blocks.rows), len(blocks.rows)))
    for block in blocks:
        block -= block.min(axis=0)
        block /= _ranges(block)
        _add_overlaps(block, overlaps)
    own = overlaps.diagonal()
    below = np.tril(own[:, None] + own - 2 * overlaps, -1)
    return np.round(below + below.T, 9)  # so that the order of summing decides no tie


@summing_kernel
def _add_overlaps(block: Floats, overlaps: Floats) -> None:
    """Add each pair's sum of minima to the lower triangle, four rows to a pass over the rest."""
    last = len(block) - 1
    for row in range(0, len(block), 4):
        b, c, d = min(row + 1, last), min(row + 2, last), min(row + 3, last)
        for other in range(d + 1):
            with_row = with_b = with_c = with_d = 0.0
            for gene in range(block.shape[1]):
                value = block[other, gene]
                with_row += min(value, block[row, gene])
                with_b += min(value, block[b, gene])
                with_c += min(value, block[c, gene])
                with_d += min(value, block[d, gene])
            sums = (with_row, with_b, with_c, with_d)
            for offset in range(d + 1 - row):
                overlaps[row + offset, other] += sums[offset]


@kernel
def _neighbour_weights(distances: Floats, codes: Ints, sizes: Ints) -> Floats:
    """In each sample's row, its hits share -1 and its misses share +1 by their class's prior.

    As in Weka, a later sample takes the place of the farthest neighbour only if it is nearer.
    """
    weights = np.zeros(distances.shape)
    nearest = np.empty(_NEIGHBOURS, dtype=np.int64)
    for sample, own in enumerate(codes):
        distance = distances[sample]
        for code, size in enumerate(sizes):
            found = farthest = 0
            for other in range(len(codes)):
                if codes[other] != code or other == sample:
                    continue
                if found < _NEIGHBOURS or distance[other] < distance[nearest[farthest]]:
                    nearest[found if found < _NEIGHBOURS else farthest] = other
                    found, farthest = min(found + 1, _NEIGHBOURS), 0
                    for place in range(found):
                        if distance[nearest[place]] > distance[nearest[farthest]]:
                            farthest = place
            share = -1.0 if code == own else size / (len(codes) - sizes[own])
            for place in range(found):
                weights[sample, nearest[place]] = share / found
    return weights


@kernel
def _weighted_gaps(block: Floats, first: Ints, second: Ints, weights: Floats) -> Floats:
    scores = np.zeros(block.shape[1])
    for pair, weight in enumerate(weights):
        one, other = first[pair], second[pair]
        for gene in range(len(scores)):
            scores[gene] += weight * abs(block[one, gene] - block[other, gene])
    return scores

"""Relief-F with Weka's defaults: every sample, and its ten nearest neighbours in each class."""

import numpy as np

from markerscope.compiled import inner_kernel, kernel
from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints

_NEIGHBOURS = 10


def relieff(blocks: GeneBlocks, codes: Ints) -> Floats:
    """How much more a gene differs between near misses than near hits, as a share of its range."""
    overlaps = np.zeros((len(codes), len(codes)))
    for block in blocks:
        _add_overlaps(_range_scaled(block), overlaps)
    weights = _pair_weights(overlaps, codes, np.bincount(codes))
    gaps = [_weighted_gaps(_range_scaled(block), weights) for block in blocks]
    return np.concatenate(gaps) / len(codes)


@kernel
def _range_scaled(block: Floats) -> Floats:
    """Stretch each gene, in place, to run from 0 to 1."""
    genes = block.shape[1]
    low, high, stretch = np.full(genes, np.inf), np.full(genes, -np.inf), np.empty(genes)
    for sample in range(len(block)):
        for gene in range(genes):
            value = block[sample, gene]
            low[gene], high[gene] = min(low[gene], value), max(high[gene], value)
    for gene in range(genes):
        stretch[gene] = 1 / (high[gene] - low[gene]) if high[gene] > low[gene] else 0
    for sample in range(len(block)):
        for gene in range(genes):
            block[sample, gene] = (block[sample, gene] - low[gene]) * stretch[gene]
    return block


@inner_kernel
def _add_overlaps(block: Floats, overlaps: Floats) -> None:
    """Add each pair's sum of minima to the lower triangle, four rows to a pass over the rest.

    They give the Manhattan distance with less arithmetic, since |a - b| = a + b - 2 min(a, b).
    """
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
def _pair_weights(overlaps: Floats, codes: Ints, sizes: Ints) -> Floats:
    """A sample's hits share -1, and its misses +1 by their class's prior. A lower triangle."""
    weights, distances = np.zeros(overlaps.shape), np.empty(len(codes))
    nearest = np.empty((len(sizes), _NEIGHBOURS), dtype=np.int64)
    for sample, own in enumerate(codes):
        for other in range(len(codes)):
            overlap = overlaps[max(sample, other), min(sample, other)]
            distance = overlaps[sample, sample] + overlaps[other, other] - 2 * overlap
            distances[other] = np.rint(distance * 1e9)  # so that rounding error decides no tie
        _find_nearest(distances, codes, sample, nearest)
        for code, size in enumerate(sizes):
            found = min(size - (code == own), _NEIGHBOURS)
            share = -1.0 if code == own else size / (len(codes) - sizes[own])
            for other in nearest[code, :found]:
                weights[max(sample, other), min(sample, other)] += share / found
    return weights


@kernel
def _find_nearest(distances: Floats, codes: Ints, sample: int, nearest: Ints) -> None:
    """Fill a row for each class. As in Weka, only a nearer sample ousts the first farthest."""
    kept = np.full(nearest.shape, np.inf)
    farthest = np.zeros(len(nearest), dtype=np.int64)
    for other, code in enumerate(codes):
        place = farthest[code]
        if distances[other] < kept[code, place] and other != sample:
            nearest[code, place], kept[code, place] = other, distances[other]
            worst = -np.inf
            for slot in range(_NEIGHBOURS):
                if kept[code, slot] > worst:
                    place, worst = slot, kept[code, slot]
            farthest[code] = place


@kernel
def _weighted_gaps(block: Floats, weights: Floats) -> Floats:
    scores = np.zeros(block.shape[1])
    for one in range(len(block)):
        for other in range(one):
            weight = weights[one, other]
            if weight != 0:
                for gene in range(len(scores)):
                    scores[gene] += weight * abs(block[one, gene] - block[other, gene])
    return scores

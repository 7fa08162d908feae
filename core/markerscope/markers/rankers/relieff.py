"""Relief-F with Weka's defaults: every sample, and its ten nearest neighbours in each class."""

from functools import partial
from itertools import chain

import numpy as np

from markerscope.compiled import kernel, summing_subroutine
from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints
from markerscope.tasks import in_parts

_NEIGHBOURS = 10


def relieff(blocks: GeneBlocks) -> Floats:
    """How much more a gene differs between near misses than near hits, as a share of its range."""
    codes, sizes = blocks.codes, np.bincount(blocks.codes)
    overlaps = np.zeros((len(codes), len(codes)))
    nearest = np.empty((len(codes), len(sizes), _NEIGHBOURS), dtype=np.int64)

    def measure(part: int, parts: int) -> None:
        for block in blocks:
            _add_overlaps(_range_scaled(block), overlaps, part, parts)

    def weigh(part: int, parts: int) -> list[Floats]:
        return [_weighted_gaps(_range_scaled(it), weights) for it in blocks.share(part, parts)]

    in_parts(measure)
    in_parts(partial(_find_nearest, overlaps, codes, nearest))
    weights = _pair_weights(nearest, codes, sizes)
    gaps: Floats = np.concatenate(list(chain.from_iterable(in_parts(weigh))))
    return gaps / len(codes)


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


@kernel
def _add_overlaps(block: Floats, overlaps: Floats, part: int, parts: int) -> None:
    """Add each pair's sum of minima to the lower triangle, four rows to a pass over the rest.

    They give the Manhattan distance with less arithmetic, since |a - b| = a + b - 2 min(a, b).
    """
    last = len(block) - 1
    for row in range(4 * part, len(block), 4 * parts):
        _add_four_rows(block, overlaps, row, last)


@summing_subroutine
def _add_four_rows(block: Floats, overlaps: Floats, row: int, last: int) -> None:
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
def _find_nearest(overlaps: Floats, codes: Ints, nearest: Ints, part: int, parts: int) -> None:
    """Each sample's nearest in each class. As in Weka, only a nearer one ousts the farthest."""
    totals = np.diag(overlaps)
    for sample in range(part, len(codes), parts):
        kept = np.full(nearest.shape[1:], np.inf)
        farthest = np.zeros(len(kept), dtype=np.int64)
        for other, code in enumerate(codes):
            overlap = overlaps[max(sample, other), min(sample, other)]
            # Rounded, so that rounding error decides no tie.
            distance = np.rint((totals[sample] + totals[other] - 2 * overlap) * 1e9)
            place = farthest[code]
            if distance < kept[code, place] and other != sample:
                nearest[sample, code, place], kept[code, place] = other, distance
                worst = -np.inf
                for slot in range(_NEIGHBOURS):
                    if kept[code, slot] > worst:
                        place, worst = slot, kept[code, slot]
                farthest[code] = place


@kernel
def _pair_weights(nearest: Ints, codes: Ints, sizes: Ints) -> Floats:
    """A sample's hits share -1, and its misses +1 by their class's prior. A lower triangle."""
    weights = np.zeros((len(codes), len(codes)))
    for sample, own in enumerate(codes):
        for code, size in enumerate(sizes):
            found = min(size - (code == own), _NEIGHBOURS)
            share = -1.0 if code == own else size / (len(codes) - sizes[own])
            for other in nearest[sample, code, :found]:
                weights[max(sample, other), min(sample, other)] += share / found
    return weights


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

"""C4.5's choice of a split on numeric genes, with the rules and tolerances of Weka's J48."""

from typing import NamedTuple, Self

import numpy as np

from markerscope.classifiers.base import Training
from markerscope.classifiers.entropy import n_log_n
from markerscope.compiled import subroutine
from markerscope.records import Flags, Floats, Ints

LEAF = -1
LEAF_SIZE = 2
WEKA_EPSILON = 1e-6  # Weka takes numbers this close to be equal
_DISTINCT = 1e-5  # a split needs this gap between two values
_SLOTS = 2048


class Samples(NamedTuple):
    by_gene: Floats  # genes x samples
    order: Ints  # genes x samples: each gene's samples from its lowest value up
    codes: Ints
    n_classes: int
    keys: Ints  # a subset of the samples is known by the sum of their keys
    n_log_n: Floats  # in bits

    @classmethod
    def of(cls, training: Training) -> Self:
        by_gene, count = training.values.T.copy(), len(training.codes)
        keys = np.random.default_rng(0).integers(2**63, size=count)
        table = n_log_n(count) / np.log(2)
        return cls(by_gene, by_gene.argsort(), training.codes, training.n_classes, keys, table)


class Splits(NamedTuple):
    """Each gene's best split of recently met subsets of the samples: slots x genes.

    Other folds and other panels pass through the same subsets, so most splits are found once.
    """

    subsets: Ints  # the subset that each slot is about
    gains: Floats  # NaN until found; 0 if there is no useful split
    ratios: Floats
    midpoints: Floats

    @classmethod
    def for_genes(cls, count: int) -> Self:
        return cls(np.zeros(_SLOTS, dtype=np.int64), *np.empty((3, _SLOTS, count)))


@subroutine
def choose_split(samples: Samples, rows: Ints, panel: Ints, splits: Splits) -> tuple[int, float]:
    """The first gene with the best gain ratio among those of at least average gain, and where.

    The gene is LEAF if no split of `rows` is useful.
    """
    slot = _slot_for(samples.keys, rows, splits)
    total, useful = 0.0, 0
    for gene in panel:
        if np.isnan(splits.gains[slot, gene]):
            _find_splits(samples, rows, panel, splits, slot)
        total += splits.gains[slot, gene]
        useful += splits.gains[slot, gene] > 0
    least_gain = max(total / max(useful, 1) - 1e-3, WEKA_EPSILON)
    chosen, best = LEAF, 0.0
    for gene in panel:
        if (
            splits.ratios[slot, gene] > best + WEKA_EPSILON
            and splits.gains[slot, gene] >= least_gain
        ):
            chosen, best = gene, splits.ratios[slot, gene]
    return chosen, splits.midpoints[slot, chosen]


@subroutine
def _slot_for(keys: Ints, rows: Ints, splits: Splits) -> int:
    subset = 0
    for sample in rows:
        subset += keys[sample]
    slot = subset % _SLOTS
    if splits.subsets[slot] != subset:
        splits.subsets[slot] = subset
        splits.gains[slot] = np.nan
    return slot


@subroutine
def _find_splits(samples: Samples, rows: Ints, panel: Ints, splits: Splits, slot: int) -> None:
    """Fill in the slot for every gene of the panel that it lacks."""
    inside = np.zeros(len(samples.codes), dtype=np.bool_)
    counts = np.zeros((2, samples.n_classes), dtype=np.int64)
    for sample in rows:
        inside[sample] = True
        counts[0, samples.codes[sample]] += 1
    ordered = np.empty(len(rows) + 1, dtype=np.int64)
    for gene in panel:
        if np.isnan(splits.gains[slot, gene]):
            _in_order(samples.order[gene], inside, ordered)
            found = _best_split(
                samples.by_gene[gene], ordered[:-1], samples.codes, counts, samples.n_log_n
            )
            splits.gains[slot, gene], splits.ratios[slot, gene], splits.midpoints[slot, gene] = (
                found
            )


@subroutine
def _in_order(order: Ints, inside: Flags, ordered: Ints) -> None:
    filled = 0
    for sample in order:
        ordered[filled] = sample
        filled += inside[sample]


@subroutine
def _best_split(
    values: Floats, ordered: Ints, codes: Ints, counts: Ints, table: Floats
) -> tuple[float, float, float]:
    """The gain, gain ratio and midpoint of a gene's first split of most gain.

    `counts` holds the classes of `ordered`, then working space. Entropies are times the size.
    """
    size, purity = len(ordered), 0.0
    fewest = min(max(0.1 * size / counts.shape[1], LEAF_SIZE), 25) - WEKA_EPSILON
    for code in range(counts.shape[1]):
        counts[1, code], purity = 0, purity + table[counts[0, code]]
    before, best, cut, candidates = table[size] - purity, 0.0, 1, 0
    for moved in range(1, size - 1):
        code = codes[ordered[moved - 1]]
        below = counts[1, code]
        above, counts[1, code] = counts[0, code] - below, below + 1
        purity += (table[below + 1] - table[below]) + (table[above - 1] - table[above])
        distinct = values[ordered[moved - 1]] + _DISTINCT < values[ordered[moved]]
        if distinct and min(moved, size - moved) >= fewest:
            candidates += 1
            saved = before - (table[moved] + table[size - moved] - purity)
            if saved > best + WEKA_EPSILON * size:
                best, cut = saved, moved
    best -= np.log2(max(candidates, 1))  # release 8's charge for choosing among the splits
    gain = best / size if best > WEKA_EPSILON * size else 0.0
    ratio = best / (table[size] - table[cut] - table[size - cut])
    return gain, ratio, (values[ordered[cut - 1]] + values[ordered[cut]]) / 2

"""Stratified folds that keep a subject's samples together.

Folds are dealt from subject numbers, and `number_subjects` derives those from expression values
alone. Neither the order of the samples nor the names of classes and subjects can move a fold.
"""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from markerscope.records import Floats, Ints
from markerscope.tasks import on_threads, runs

# With more subjects than this, the sweep scores each cut on SWEEP_FOLDS stratified folds.
LEAVE_ONE_OUT_LIMIT = 200
SWEEP_FOLDS = 10
# One for the outer fold, one for the sweep's fold, and one to learn from.
FEWEST_SUBJECTS = 3


class Split(NamedTuple):
    train: Ints
    test: Ints


def fingerprints(values: Floats, columns: Ints | None = None) -> Ints:
    """A hash of each sample's values, or of those `columns`, with -1 for one that is missing.

    Copies of a sample share it.
    """

    def digests(samples: slice) -> bytes:
        block = values[samples]
        if columns is not None:
            block = np.where(columns >= 0, block[:, columns], np.nan)
        block = np.add(block, 0.0, order="C")  # zeros and NaNs each have more than one bit pattern
        block[np.isnan(block)] = np.nan
        return b"".join(blake2b(row.data, digest_size=8).digest() for row in block)

    return np.frombuffer(b"".join(on_threads(digests, runs(*values.shape))), dtype="<i8")


def renumbered(groups: Ints, prints: Ints) -> Ints:
    """Number the groups from 0, in an order set by their members' fingerprints."""
    _, members = np.unique(groups, return_inverse=True)
    totals = np.zeros(members.max() + 1, dtype=np.int64)
    np.add.at(totals, members, prints)
    return np.argsort(np.argsort(totals, kind="stable"))[members]


def number_subjects(prints: Ints, groups: Ints | None = None) -> Ints:
    """A subject number per sample. Samples of one group, and exact copies, share a number."""
    subjects = np.arange(len(prints)) if groups is None else groups.copy()
    distinct, counts = np.unique(prints, return_counts=True)
    for copied in distinct[counts > 1]:
        joined = subjects[prints == copied]
        subjects[np.isin(subjects, joined)] = joined[0]
    return renumbered(subjects, prints)


def subjects_per_class(codes: Ints, subjects: Ints) -> Ints:
    return np.asarray(np.count_nonzero(_class_counts(codes, subjects), axis=0))


def outer_folds(
    codes: Ints, subjects: Ints, folds: int = 5, repeats: int = 5, seed: int = 0
) -> list[Split]:
    """Repeated cross-validation, on fewer folds only where a class has too few subjects."""
    folds = min(folds, int(subjects_per_class(codes, subjects).min()))
    random = np.random.default_rng(seed)
    deals = [_deal(codes, subjects, folds, random) for _ in range(repeats)]
    return [
        Split(np.flatnonzero(deal != fold), np.flatnonzero(deal == fold))
        for deal in deals
        for fold in range(folds)
    ]


def inner_folds(codes: Ints, subjects: Ints, seed: int = 0) -> Ints:
    """Each sample's fold in the sweep: its own subject, or a stratified fold in a large study."""
    distinct, own = np.unique(subjects, return_inverse=True)
    if len(distinct) <= LEAVE_ONE_OUT_LIMIT:
        return own
    return _deal(codes, subjects, SWEEP_FOLDS, np.random.default_rng(seed))


def _class_counts(codes: Ints, subjects: Ints) -> Ints:
    """Samples by subject (rows, in order of number) and class."""
    _, rows = np.unique(subjects, return_inverse=True)
    counts = np.zeros((rows.max() + 1, codes.max() + 1), dtype=np.int64)
    np.add.at(counts, (rows, codes), 1)
    return counts


def _deal(codes: Ints, subjects: Ints, folds: int, random: np.random.Generator) -> Ints:
    """Give each subject, the weightiest first, to the fold that most lacks its classes."""
    counts = _class_counts(codes, subjects)
    # Whole-number shares of a class add up to the same total in any order of the classes.
    shares = counts * 2**24 // np.maximum(counts.sum(axis=0), 1)
    order = np.lexsort((random.permutation(len(counts)), -shares.max(axis=1)))
    # In plain lists: NumPy's cost per call would be most of the work.
    held, sizes = [[0] * folds for _ in shares.T], [0] * folds
    owned: list[list[tuple[list[int], int]]] = [[] for _ in shares]
    for (subject, code), share in zip(
        np.argwhere(shares).tolist(), shares[shares > 0].tolist(), strict=True
    ):
        owned[subject].append((held[code], share))
    fold_of = np.empty(len(counts), dtype=np.int64)
    for subject in order.tolist():
        own = owned[subject]
        loads = own[0][0] if len(own) == 1 else np.sum([np.multiply(*it) for it in own], axis=0)
        fold = fold_of[subject] = min(zip(loads, sizes, range(folds), strict=True))[2]
        for by_fold, share in own:
            by_fold[fold] += share
        sizes[fold] += 1
    return fold_of[np.unique(subjects, return_inverse=True)[1]]

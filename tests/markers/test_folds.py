from hashlib import blake2b

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from markerscope.statistics.folds import (
    LEAVE_ONE_OUT_LIMIT,
    SWEEP_FOLDS,
    fingerprints,
    inner_folds,
    number_subjects,
    outer_folds,
)

class_sizes = st.lists(st.integers(3, 30), min_size=2, max_size=6)
seeds = st.integers(0, 1000)


@given(class_sizes, seeds)
def test_each_repeat_tests_every_sample_once_in_stratified_folds(sizes, seed):
    codes = np.arange(len(sizes)).repeat(sizes)
    splits = outer_folds(codes, np.arange(len(codes)), repeats=1, seed=seed)
    counts = np.array([np.bincount(codes[test], minlength=len(sizes)) for _, test in splits])
    assert len(splits) == min(5, *sizes)
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(codes)))
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@given(seeds)
def test_no_subject_is_on_both_sides(seed):
    random = np.random.default_rng(seed)
    codes, subjects = random.integers(3, size=80), random.integers(25, size=80)
    for train, test in outer_folds(codes, subjects, seed=seed):
        assert len(test)
        assert len(train) + len(test) == 80
        assert not set(subjects[train]) & set(subjects[test])


@given(seeds)
def test_folds_follow_the_samples_through_reordering_and_renaming(seed):
    random = np.random.default_rng(seed)
    values = random.normal(size=(40, 4))
    codes, groups = np.arange(40) % 3, random.integers(30, size=40)

    def held_out(order, class_names, group_names):
        subjects = number_subjects(fingerprints(values[order]), group_names[groups[order]])
        return [set(order[test]) for _, test in outer_folds(class_names[codes[order]], subjects)]

    expected = held_out(np.arange(40), np.arange(3), np.arange(30))
    assert held_out(*(random.permutation(count) for count in (40, 3, 30))) == expected


def test_repeats_and_seeds_deal_differently():
    codes, subjects = np.arange(40) % 2, np.arange(40)
    splits = outer_folds(codes, subjects) + outer_folds(codes, subjects, seed=1)
    assert len({tuple(test) for _, test in splits}) == 50


def test_copies_join_their_subjects():
    values = np.array([[0.0, np.nan], [1, 1], [-0.0, -np.nan], [2, 2], [3, 3]])
    subjects = number_subjects(fingerprints(values), np.array([0, 0, 1, 1, 2]))
    assert len(set(subjects[:4])) == 1
    assert subjects[4] != subjects[0]


def test_the_sweep_leaves_one_subject_out_until_the_study_is_large():
    subjects = np.arange(LEAVE_ONE_OUT_LIMIT + 1).repeat(2)
    assert (inner_folds(subjects[:-2] % 2, subjects[:-2]) == subjects[:-2]).all()
    folds = inner_folds(subjects % 2, subjects)
    assert len(set(folds)) == SWEEP_FOLDS
    assert (folds[::2] == folds[1::2]).all()


def test_a_fingerprint_is_the_hash_of_a_samples_values_however_they_are_laid_out():
    values = np.random.default_rng(0).normal(size=(9, 40_000))
    values[0, :2] = 0.0, np.nan
    expected = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in values)
    values[0, :2] *= -1
    assert fingerprints(np.asfortranarray(values)).tobytes() == expected
    columns = np.arange(40_000)[::-1]
    assert fingerprints(values[:, ::-1], columns).tobytes() == expected

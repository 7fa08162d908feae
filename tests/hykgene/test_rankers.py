import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

import markerscope as ms
from markerscope.markers.rankers import RANKERS, top_genes

each_ranker = pytest.mark.parametrize("method", RANKERS)


def study(seed=0, samples=36, genes=600):
    random = np.random.default_rng(seed)
    codes = random.permutation(samples) % 3
    values = random.normal(size=(samples, genes))
    values[:, ::5] += 1.5 * codes[:, None]
    return values, codes


def test_a_case_worked_by_hand():
    values, labels = [[0, 0], [1, 4], [3, 4], [4, 0]], list("aabb")
    # In quarters of the range, the first gene differs by 1 from a hit and by 3 from a mean miss.
    assert list(ms.rank_genes(values, labels)) == [0.5, -0.5]
    assert list(ms.rank_genes(values, labels, "info_gain")) == [1, 0]
    assert list(ms.rank_genes(values, labels, "chi_squared")) == [4, 0]


def test_f_test_is_scikit_learns():
    np.testing.assert_allclose(ms.rank_genes(*study(), "f_test"), f_classif(*study())[0], atol=1e-9)


def test_a_perfect_gene_has_the_best_finite_f():
    values, codes = study()
    values[:, 7] = codes
    scores = ms.rank_genes(values, codes, "f_test")
    assert scores.argmax() == 7
    assert np.isfinite(scores).all()


@each_ranker
def test_missing_values_take_the_genes_mean(method):
    values, codes = study()
    values[np.random.default_rng(1).random(values.shape) < 0.1] = np.nan
    filled = pd.DataFrame(values).fillna(pd.DataFrame(values).mean())
    expected = ms.rank_genes(filled, codes, method)
    np.testing.assert_allclose(ms.rank_genes(values, codes, method), expected, atol=1e-9)


@each_ranker
def test_constant_and_empty_genes_score_zero(method):
    values, codes = study()
    values[:, :3] = 0.1
    values[::4, 1] = values[:, 2] = np.nan
    assert list(ms.rank_genes(values, codes, method)[:3]) == [0, 0, 0]


@each_ranker
def test_only_the_given_rows_count_in_either_memory_order(method):
    values, codes = study()
    values[3, ::7] = np.nan
    rows = np.flatnonzero(codes != 1)
    expected = ms.rank_genes(values[rows], codes[rows], method)
    values[codes == 1] = 1e6
    for layout in (values, np.asfortranarray(values)):
        layout.flags.writeable = False
        np.testing.assert_allclose(RANKERS[method].score(layout, codes, rows), expected, atol=1e-9)


@pytest.mark.parametrize("method", ["relieff", "info_gain", "chi_squared", "f_test"])
@given(seed=st.integers(0, 999), unit=st.sampled_from([1e-9, 1.0, 1e9]))
def test_order_and_units_do_not_matter(method, seed, unit):
    values, codes = study(seed, genes=20)
    random = np.random.default_rng(seed)
    rows, columns = random.permutation(len(codes)), random.permutation(20)
    changed = (values + random.normal(size=20))[np.ix_(rows, columns)] * unit
    expected = ms.rank_genes(values, codes, method)[columns]
    np.testing.assert_allclose(ms.rank_genes(changed, codes[rows], method), expected, atol=1e-8)


@each_ranker
def test_the_matrix_is_not_copied(method):
    values, codes = study(samples=100, genes=20_000)
    RANKERS[method].score(values[:, :5], codes)
    tracemalloc.start()
    RANKERS[method].score(values, codes, np.arange(80))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 3


def test_of_equal_scores_the_earlier_column_leads():
    assert list(top_genes(np.array([0, 2, 0, 2, 1.0]), 4)) == [1, 3, 4, 0]


def test_an_unknown_method_gets_the_menu():
    with pytest.raises(ms.InputError, match=r"no ranker 'relief'.*'relieff'"):
        ms.rank_genes(*study(), "relief")


@pytest.mark.parametrize("genes", [2, 1100])
def test_relieff_is_the_same_on_any_number_of_threads(monkeypatch, genes):
    scores = []
    for threads in (1, 3, 4):
        monkeypatch.setattr("markerscope.tasks._DEFAULT_THREADS", threads)
        scores.append(ms.rank_genes(*study(samples=37, genes=genes)).tolist())
    assert scores[0] == scores[1] == scores[2]

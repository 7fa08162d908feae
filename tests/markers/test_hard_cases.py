import numpy as np
import pandas as pd
import pytest

import markerscope as ms
from tests.markers.planted import QUICK, planted


def test_a_class_of_two_is_refused_by_name():
    with pytest.raises(ms.InputError, match=r"at least 3 .* 'class 1' has fewer"):
        ms.select_markers(*planted((10, 2)))


def test_a_class_from_two_subjects_is_refused():
    X, y = planted((10, 10))
    with pytest.raises(ms.InputError, match="subjects"):
        ms.select_markers(X, y, groups=[*range(10), *[10, 11] * 5])


@pytest.mark.parametrize("sizes", [(3, 3), (3, 3, 3), (20, 3), (4, 4)])
def test_classes_of_three_get_fewer_folds_and_right_calls(sizes):
    result = ms.select_markers(*planted(sizes, effect=10))
    X, y = planted((30,) * len(sizes), effect=10, seed=1)
    assert result.n_folds == min(sizes)
    assert any("folds" in note for note in result.notes)
    assert result.nested_score > 0.9
    assert (result.cuts["loocv_accuracy"][len(sizes) - 2 :] > 0.6).all()
    assert (result.panel.predict(X) == y).all()


@pytest.mark.parametrize("ranker", ["moderated", "relieff", "info_gain"])
def test_constant_and_empty_genes_are_never_markers(ranker):
    X, y = planted(genes=4)
    X = X.assign(zero=0.0, five=5.0, empty=np.nan)
    result = ms.select_markers(X, y, settings=QUICK.changed(ranker=ranker))
    assert set(result.top_genes.index) == {"g0", "g1", "g2", "g3"}
    assert (result.panel.predict(X) == y).mean() > 0.9


def test_a_constant_matrix_is_refused():
    with pytest.raises(ms.InputError, match="No gene varies"):
        ms.select_markers(np.ones((10, 5)), np.arange(10) % 2)


def test_one_gene_is_enough():
    X, y = planted(effect=6, genes=1)
    result = ms.select_markers(X, y)
    assert (result.genes, result.nested_score) == (["g0"], 1)


def test_of_tied_genes_the_first_stands_for_all():
    X, y = planted(effect=0)
    X = X.assign(**dict.fromkeys(["a", "b", "c"], 5.0 + 3 * (y == "class 0")))
    result = ms.select_markers(X, y)
    assert (result.genes, result.nested_score) == (["a"], 1)
    assert result.marker_table()["mates"][0][:2] == ["b", "c"]


def test_the_small_class_of_150_to_31_is_recalled_too():
    result = ms.select_markers(*planted((150, 31), effect=1.2), settings=QUICK)
    assert result.nested.recall["recall"].min() > 0.8


def test_ten_classes_each_get_a_marker():
    result = ms.select_markers(*planted((8,) * 10, effect=5), settings=ms.MarkerSettings(repeats=1))
    assert {int(gene[1:]) // 3 for gene in result.genes} == set(range(10))
    assert result.nested.chance == 0.1
    assert result.nested_score > 0.95


def test_a_large_study_says_that_its_sweep_uses_folds():
    result = ms.select_markers(*planted((110, 110), genes=30), settings=QUICK)
    assert result.sweep_folds == 10
    assert any("10 stratified folds" in note for note in result.notes)


def test_depth_is_not_a_marker_in_counts():
    X, y = planted(effect=0)
    depths = np.where(y == "class 0", 1, 5)[:, None]
    counts = np.random.default_rng(0).poisson(2**X * depths)
    assert not ms.select_markers(counts, y, settings=QUICK).beats_chance


def test_a_blank_sample_is_refused():
    X, y = planted()
    X.iloc[3] = np.nan
    with pytest.raises(ms.InputError, match="s0_3"):
        ms.select_markers(X, y)


def test_subjects_in_several_classes_are_validated():
    X, y = planted((4, 4, 4), effect=10)
    subjects = pd.Series([0, 1, 2, 3, 0, 1, 4, 5, 2, 3, 4, 5], index=X.index)
    assert ms.select_markers(X, y, subjects).nested_score > 0.9

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from markerscope.markers.panel.confidence import fit_sharpness, probabilities
from markerscope.statistics.evaluation import Truth, _roc_curve, evaluate


def judged(codes, calls, chances=None, subjects=None, nested=False, n_classes=3):
    calls = np.atleast_2d(calls)
    chances = np.eye(n_classes)[calls] if chances is None else chances
    subjects = np.arange(len(codes)) if subjects is None else subjects
    truth = Truth(tuple(map(str, range(len(codes)))), tuple("abc"[:n_classes]), codes, subjects)
    return evaluate(truth, calls, chances, nested=nested)


def test_figures_equal_scikit_learns_on_the_pooled_repeats():
    random = np.random.default_rng(0)
    codes = np.repeat([0, 1, 2], [15, 9, 6])
    chances = probabilities(np.round(np.eye(3)[codes] + random.normal(size=(4, 30, 3))), 1)
    calls = chances.argmax(axis=2)
    found, truth = judged(codes, calls, chances), np.tile(codes, 4)
    expected = metrics.balanced_accuracy_score(truth, calls.ravel())
    assert found.balanced_accuracy == pytest.approx(expected)
    assert found.accuracy == pytest.approx(metrics.accuracy_score(truth, calls.ravel()))
    assert np.allclose(found.confusion * 4, metrics.confusion_matrix(truth, calls.ravel()))
    for code, name in enumerate("abc"):
        scored = truth == code, chances[..., code].ravel()
        assert found.recall.loc[name, "auc"] == pytest.approx(metrics.roc_auc_score(*scored))
        curve = found.roc[found.roc["class"] == name].iloc[:, 1:].T
        assert np.allclose(curve, metrics.roc_curve(*scored, drop_intermediate=False)[:2])


def test_one_class_gets_wilsons_interval():
    found = judged(np.zeros(20, int), np.repeat([0, 1], [17, 3]))
    assert found.interval == pytest.approx(binomtest(17, 20).proportion_ci(method="wilson"))
    assert found.roc.empty


def test_a_nested_interval_is_wider_at_both_ends():
    codes, calls = np.arange(40) % 2, np.arange(40) % 4 % 3 % 2
    (low, high), plain = (judged(codes, calls, nested=flag).interval for flag in (True, False))
    assert low < plain[0] < 0.75 < plain[1] < high


def test_replicates_do_not_narrow_the_interval():
    codes, calls = np.arange(20) % 2, np.arange(20) % 4 % 3 % 2
    thrice = judged(codes.repeat(3), calls.repeat(3), subjects=np.arange(20).repeat(3))
    assert thrice.interval == pytest.approx(judged(codes, calls).interval)


def test_often_missed_samples_come_worst_first():
    calls = np.array([[0, 1, 1, 0], [0, 0, 1, 0], [0, 1, 0, 0]])
    missed = judged(np.array([0, 0, 1, 1]), calls).often_missed
    assert list(missed.index) == ["3", "1"]
    assert list(missed["called"]) == ["a", "b"]
    assert list(missed["miss_rate"]) == pytest.approx([1, 2 / 3])


@pytest.mark.parametrize("seed", range(5))
def test_the_roc_curve_is_scikit_learns_with_ties_and_weights(seed):
    rng = np.random.default_rng(seed)
    is_class, weights = rng.random(80) < 0.3, rng.choice([0, 0.4, 1, 2.5], 80)
    scores = rng.normal(is_class).round(1)
    expected = metrics.roc_curve(is_class, scores, sample_weight=weights, drop_intermediate=False)
    np.testing.assert_allclose(_roc_curve(is_class, scores, weights), expected[:2])


def test_sharpness_recovers_the_true_log_odds():
    codes = np.arange(4000) % 2
    values = np.random.default_rng(0).normal(codes * 2 - 1)  # the log odds are twice the value
    scores = np.stack([np.zeros(4000), values], axis=1)[None]
    assert fit_sharpness(scores, codes) == pytest.approx(2, rel=0.12)


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_the_rough_scan_finds_the_sharpness_that_a_full_one_does(classes, monkeypatch):
    rng, codes = np.random.default_rng(classes), np.arange(60) % classes
    cases = [
        rng.normal(np.eye(classes)[codes][None] * gap) * scale
        for gap in (0, 1, 3, 10)
        for scale in np.geomspace(0.001, 1000, 20)
    ]
    found = [fit_sharpness(scores, codes) for scores in cases]
    monkeypatch.setattr("markerscope.markers.panel.confidence._STRIDE", 1)
    assert found == [fit_sharpness(scores, codes) for scores in cases]


def test_a_few_right_calls_do_not_claim_certainty():
    codes = np.arange(8) % 2
    scores = np.eye(2)[codes][None]
    assert probabilities(scores, fit_sharpness(scores, codes)).max() == pytest.approx(0.9, 0.02)

"""The classifiers against scikit-learn, and C4.5 against cases worked by hand."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from markerscope.classifiers.registry import make_classifier
from tests.classifiers.problems import KINDS, problem, three_folds

seeds = st.integers(0, 9999)


def unseen(values):
    return np.random.default_rng(0).normal(size=(20, values.shape[1]))


@pytest.mark.parametrize("kind", KINDS)
@given(seed=seeds, cost=st.sampled_from([0.02, 1, 20]), balanced=st.booleans())
def test_the_svm_is_at_least_as_near_the_optimum_as_libsvm(kind, seed, cost, balanced):
    values, codes = problem(seed, kind, classes=2)
    weight = "balanced" if balanced else None
    peer = SVC(kernel="linear", C=cost, class_weight=weight, tol=1e-5).fit(values, codes)
    [plane] = -make_classifier("svm", cost=cost, balanced=balanced).fit(values, codes).planes

    def objective(w, b):
        hinge = np.maximum(0, 1 - (2 * codes - 1) * (values @ w + b))
        return w @ w / 2 + cost * peer.class_weight_[codes] @ hinge

    assert objective(plane[:-1], plane[-1]) <= objective(peer.coef_[0], peer.intercept_[0]) + 1e-5
    np.testing.assert_allclose(plane[:-1], peer.coef_[0], atol=5e-3)


@given(seed=seeds)
def test_svm_votes_are_libsvms(seed):
    values, codes = problem(seed)
    peer = SVC(kernel="linear", tol=1e-5, decision_function_shape="ovo").fit(values, codes)
    new = unseen(values)
    clear = np.abs(peer.decision_function(new)).reshape(len(new), -1).min(axis=1) > 1e-2
    calls = make_classifier("svm").fit(values, codes).predict(new)
    assert list(calls[clear]) == list(peer.predict(new)[clear])


def test_the_svm_with_hundreds_of_support_vectors():
    codes = np.arange(600) % 2
    values = np.random.default_rng(0).normal(size=(600, 30)) + 0.1 * codes[:, None]
    folds, panels = three_folds(codes), [np.arange(29), np.arange(30)]
    margins = make_classifier("svm").held_out(values, codes, panels, folds, margins=True).margins
    peer, splits = SVC(kernel="linear", tol=1e-6), LeaveOneGroupOut()
    expected = cross_val_predict(
        peer, values, codes, groups=folds, cv=splits, method="decision_function"
    )
    np.testing.assert_allclose(margins[1], expected * (2 * codes - 1), atol=1e-3)


@given(seed=seeds, kind=st.sampled_from(["normal", "rounded"]), balanced=st.booleans())
def test_naive_bayes_is_scikit_learns(seed, kind, balanced):
    values, codes = problem(seed, kind)
    values[codes == 0, 0] = 0.3  # a variance of zero, which only the smoothing saves
    classes = codes.max() + 1
    peer = GaussianNB(priors=np.full(classes, 1 / classes) if balanced else None).fit(values, codes)
    model = make_classifier("naive_bayes", balanced=balanced).fit(values, codes)
    np.testing.assert_allclose(model.scores(values), peer.predict_proba(values), atol=1e-7)


def test_naive_bayes_with_a_product_of_variances_that_would_underflow():
    codes = np.arange(20) % 2
    values = np.random.default_rng(0).normal(size=(20, 300)) * 1e-3
    scores = make_classifier("naive_bayes").fit(values, codes).scores(unseen(values) * 1e-3)
    expected = GaussianNB().fit(values, codes).predict_proba(unseen(values) * 1e-3)
    np.testing.assert_allclose(scores, expected, atol=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_knn_is_scikit_learns_with_the_smallest_best_k(seed):
    values, codes = problem(seed, classes=4)
    folds, splits, classifier = three_folds(codes), LeaveOneGroupOut(), make_classifier("knn")
    peers = [KNeighborsClassifier(k) for k in range(1, 11)]
    calls = np.array([cross_val_predict(p, values, codes, groups=folds, cv=splits) for p in peers])
    best = (calls == codes).sum(axis=1).argmax()
    held_out = classifier.held_out(values, codes, [np.arange(values.shape[1])], folds)
    assert list(held_out.calls[0]) == list(calls[best])
    expected = peers[best].fit(values, codes).predict_proba(unseen(values))
    np.testing.assert_allclose(
        classifier.fit(values, codes, folds).scores(unseen(values)), expected
    )


def test_c45_splits_at_a_training_value_and_gives_ties_to_the_first_gene():
    values = np.array([[1.0], [2], [3], [10], [11], [12]])[:, [0, 0]]
    model = make_classifier("c45").fit(values, np.repeat([0, 1], 3))
    assert list(model.predict([[3, 99], [3.1, 0]])) == [0, 1]


def test_c45_makes_no_leaf_of_one_sample():
    model = make_classifier("c45").fit(np.arange(8.0)[:, None], np.repeat([0, 1], [7, 1]))
    assert model.counts.tolist() == [[7, 1]]

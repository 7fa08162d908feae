import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from markerscope.statistics.hidden_batches import find_hidden_batches
from markerscope.statistics.linear_model import LinearModel
from markerscope.statistics.separation import gene_aucs

seeds = st.integers(0, 1000)


def noise(samples, genes=400, seed=0):
    random = np.random.default_rng(seed)
    spread = np.sqrt(4 / random.chisquare(4, genes))
    return random.uniform(3, 12, genes) + random.normal(size=(samples, genes)) * spread


def t_of(values, codes, subjects=None, covariates=None):
    return LinearModel.of(codes, subjects, covariates).fit(values).t_test([-1, 1])


@given(seeds)
def test_absorbed_subjects_and_gaps_equal_least_squares_on_the_full_design(seed):
    random = np.random.default_rng(seed)
    codes, subjects, age = np.tile([0, 1, 2], 7), np.repeat(np.arange(7), 3), random.random((21, 1))
    values = noise(21, 6, seed)
    values[:, 1:][random.random((21, 5)) < 0.15] = np.nan
    model = LinearModel.of(codes, subjects, age)
    fit, residuals = model.fit(values), model.residuals(values)
    design = np.hstack([np.eye(3)[codes][:, 1:], np.eye(7)[subjects], age])
    for gene, column in enumerate(values.T):
        known = ~np.isnan(column)
        coefficients, _, rank, _ = np.linalg.lstsq(design[known], column[known])
        left = column[known] - design[known] @ coefficients
        assert fit.t_test([-1, 1, 0]).effect[gene] == pytest.approx(coefficients[0], abs=1e-6)
        assert fit.residual_variance[gene] == pytest.approx(left @ left / (known.sum() - rank))
        assert residuals[known, gene] == pytest.approx(left, abs=1e-6)


@given(seeds)
def test_the_order_of_samples_does_not_matter(seed):
    values, codes, subjects = noise(12, seed=seed), np.arange(12) % 2, np.arange(12) // 3
    order = np.random.default_rng(seed).permutation(12)
    again = t_of(values[order], codes[order], subjects[order])
    assert again.statistic == pytest.approx(t_of(values, codes, subjects).statistic)


def test_a_gene_is_fitted_alike_in_whichever_run_of_genes():
    values, codes = noise(200, genes=3000), np.arange(200) % 2
    expected = values[1::2].mean(axis=0) - values[::2].mean(axis=0)
    assert t_of(values, codes).effect == pytest.approx(expected)


def test_repeating_each_sample_adds_no_evidence():
    values, codes, thrice = noise(8), np.arange(8) % 2, np.repeat(np.arange(8), 3)
    repeated = t_of(values[thrice], codes[thrice], thrice)
    assert repeated.p_value == pytest.approx(t_of(values, codes).p_value)


def test_one_pair_does_not_silence_the_unpaired_samples():
    values, codes = noise(40), np.arange(40) % 2
    model = LinearModel.of(codes, np.maximum(np.arange(40), 1))
    assert model.layout.paired_subjects == 1
    assert np.corrcoef(model.fit(values).t_test([-1, 1]).z, t_of(values, codes).z)[0, 1] > 0.99


@pytest.mark.parametrize(
    ("codes", "subjects", "covariates", "said"),
    [
        ([0, 0, 0, 1, 1, 1], None, [[0], [0], [0], [2], [2], [2]], "coincide with the class"),
        ([0, 0, 1, 1], None, [[1, 0], [0, 0], [0, 1], [0, 0]], "too few samples"),
        ([0, 0, 1, 1], [0, 0, 1, 1], None, "single subject"),
        ([0, 1, 0, 1, 0, 1, 2, 3, 2, 3], [0, 0, 1, 1, 2, 2, 3, 3, 4, 4], None, "as if unpaired"),
    ],
)
def test_what_a_design_cannot_bear_is_dropped_and_said(codes, subjects, covariates, said):
    arrays = [it and np.array(it) for it in (codes, subjects, covariates)]
    model = LinearModel.of(*arrays)
    assert said in model.notes[0]
    assert np.isfinite(model.fit(noise(len(codes))).f_test().p_value).all()


def test_a_covariate_that_the_pairs_already_hold_needs_no_word():
    subjects = np.arange(8) // 2
    model = LinearModel.of(np.arange(8) % 2, subjects, subjects[:, None] * 1.5)
    assert (model.notes, model.df) == ((), 3)


def test_a_class_without_values_gives_no_test():
    values, codes = noise(8), np.arange(8) % 2
    values[codes == 0, 0] = values[:, 1] = np.nan
    assert list(np.flatnonzero(np.isnan(t_of(values, codes).q_value))) == [0, 1]


def test_adjusted_values_lose_the_batch_and_keep_the_class():
    codes, batch = np.arange(12) % 2, (np.arange(12) < 5)[:, None] * 1.0
    values = np.column_stack([2.0 * codes + 5 * batch[:, 0]])
    adjusted = LinearModel.of(codes, None, batch).adjusted(values)[:, 0]
    assert adjusted == pytest.approx(values.mean() + 2 * (codes - 0.5))


def test_normal_scores_have_the_p_values_of_the_tests():
    fit = LinearModel.of(np.arange(6) % 2).fit(noise(6) + np.arange(6)[:, None] % 2 * 4)
    t, f = fit.t_test([-1, 1]), fit.f_test()
    assert t.z == pytest.approx(np.sign(t.effect) * stats.norm.isf(t.p_value / 2), abs=1e-3)
    assert f.z == pytest.approx(np.abs(t.z), abs=1e-3)


def test_a_small_class_with_twice_the_spread_gives_no_false_findings():
    codes, alarms, found = np.repeat([1, 0], [8, 32]), [], []
    for seed in range(60):
        values = noise(40, 1000, seed)
        values = (values - values.mean(axis=0)) * (1 + codes[:, None])
        alarms.append(t_of(values, codes).q_value.min() < 0.05)
        values[:8, :10] += 10
        found.append((t_of(values, codes).q_value[:10] < 0.05).mean())
    assert np.mean(alarms) < 0.1
    assert np.mean(found) > 0.9
    assert "widened" in t_of(values, codes).notes[0]


def test_unequal_spread_changes_nothing_in_a_balanced_design():
    codes = np.arange(20) % 2
    values = noise(20)
    assert t_of((values - values.mean(axis=0)) * (1 + 2 * codes[:, None]), codes).notes == ()


def test_a_hidden_batch_that_goes_with_the_class_is_found_and_allowed_for():
    codes, batch = np.repeat([0, 1], 15), np.repeat([0, 1, 0, 1], [12, 3, 3, 12])
    values = noise(30, 2000) + batch[:, None] * np.random.default_rng(1).normal(0, 2, 2000)
    values[:, :50] += 5 * codes[:, None]
    hidden = find_hidden_batches(values, LinearModel.of(codes))
    assert hidden.shape == (30, 1)
    assert abs(np.corrcoef(hidden[:, 0], batch)[0, 1]) > 0.99
    found = t_of(values, codes, None, hidden).q_value < 0.05
    assert found[:50].sum() > 45
    assert found[50:].sum() < 8 < 100 < (t_of(values, codes).q_value[50:] < 0.05).sum()
    assert find_hidden_batches(noise(30, 2000), LinearModel.of(codes)).shape == (30, 0)


@given(seeds)
def test_aucs_equal_scikit_learns_with_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    values, positive = random.normal(size=(14, 4)).round(seed % 3), np.arange(14) % 3 == 0
    values[random.integers(14, size=2), 0] = np.nan
    known = ~np.isnan(values)
    expected = [roc_auc_score(positive[k], v[k]) for v, k in zip(values.T, known.T, strict=True)]
    assert gene_aucs(values, positive[:, None]) == pytest.approx(expected)

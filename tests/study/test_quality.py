from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.stats.contingency import association
from sklearn.decomposition import PCA

from markerscope.presentation.study import figures
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study
from markerscope.study.quality import Duplicate, assess_quality


def noise(samples=40, genes=300):
    values = np.random.default_rng(0).normal(size=(samples, genes))
    values[: samples // 2, :30] += 2
    return values


def study_of(values, **columns):
    names = [f"S{i}" for i in range(len(values))]
    labels = np.where(np.arange(len(values)) < len(values) // 2, "a", "b")
    return Study(
        name="made up",
        expression=pd.DataFrame(values, names).rename(columns=str),
        samples=pd.DataFrame({"class": labels, **columns}, names),
        class_column="class",
        scale="log",
    )


@pytest.mark.parametrize("shape", [(40, 100), (90, 35)])
def test_components_match_scikit_learn(shape):
    values = noise(*shape)
    quality, reference = assess_quality(study_of(values)), PCA(2, svd_solver="full").fit(values)
    scores = quality.samples[["PC1", "PC2"]]
    np.testing.assert_allclose(scores.abs(), np.abs(reference.transform(values)), atol=1e-8)
    np.testing.assert_allclose(quality.explained, reference.explained_variance_ratio_)


def test_a_sound_study_raises_no_alarm():
    quality = assess_quality(study_of(noise(), batch=list("xy") * 20))
    assert quality.duplicates == quality.outliers == quality.confounders == ()


def test_duplicates_and_outliers():
    values = noise()
    values[5], values[30] = values[2], values[25] + values[1] / 100
    values[11] *= 3
    quality = assess_quality(study_of(values))
    assert quality.duplicates == (Duplicate("S2", "S5", True), Duplicate("S25", "S30", False))
    assert quality.outliers == ("S11",)


def test_a_confounded_batch():
    study = study_of(noise(), batch=["x"] * 17 + ["y"] * 23)
    (found,) = assess_quality(study).confounders
    expected = association(pd.crosstab(study.labels, study.samples["batch"]).to_numpy())
    assert (found.column, found.strength) == ("batch", pytest.approx(expected))


@pytest.mark.parametrize("values", [np.ones((2, 1)), np.ones((8, 50)), noise(4, 2)])
def test_degenerate_studies(values):
    assert np.isfinite(assess_quality(study_of(values)).samples.to_numpy()).all()


def test_figures_are_valid_and_show_every_sample():
    values = noise()
    values[3, :30] = np.nan
    study = study_of(values, age=["", *map(str, range(30, 69))], note=["<b>x"] * 40)
    quality = assess_quality(study)
    assert quality.samples["missing"].max() == 0.1
    drawn = [figures.components_figure(quality, column) for _, column in study.samples.items()]
    drawn += [
        f(quality, study.labels) for f in (figures.distributions_figure, figures.missing_figure)
    ]
    for figure in drawn:
        assert sum(len(trace.x) for trace in go.Figure(figure.to_dict()).data) == 40
        assert "<b>" not in str(figure.to_dict())
    assert go.Figure(figures.class_sizes_figure({"b": 3, "a": 9}).to_dict()).data[0].x == (9, 3)


@pytest.mark.parametrize("housekeepers", [["60", "2597"], ["ACTB", "18S"]])
def test_a_targeted_set_is_shown_as_it_is_analysed(housekeepers):
    random = np.random.default_rng(0)
    values = random.normal(8, 0.1, (20, 6)) + random.normal(size=(20, 1))
    study = study_of(values)
    genes = [*housekeepers, "TP53", "MYC", "EGFR", "KRAS"]
    study = replace(study, expression=study.expression.set_axis(genes, axis=1))
    expected = values - values[:, :2].mean(axis=1, keepdims=True) + values[:, :2].mean()
    assert Cohort.of_study(study).prepared().take() == pytest.approx(expected, abs=1e-5)
    shown = assess_quality(study).samples["median"]
    assert shown.to_numpy() == pytest.approx(np.median(expected, axis=1), abs=1e-5)

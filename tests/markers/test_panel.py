import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import markerscope as ms
from tests.markers.planted import QUICK, planted

NEW, TRUTH = planted((30, 30), seed=1)


@pytest.fixture(scope="module")
def panel():
    return ms.select_markers(*planted(), settings=QUICK).panel


@pytest.mark.parametrize("classifier", ["svm", "knn", "c45", "naive_bayes"])
def test_a_saved_panel_calls_as_before(classifier):
    panel = ms.select_markers(*planted(), settings=QUICK.changed(classifier=classifier)).panel
    pd.testing.assert_frame_equal(ms.Panel.from_text(panel.to_text()).call(NEW), panel.call(NEW))


def test_a_new_process_gives_identical_calls(panel, tmp_path):
    panel.save(tmp_path / "panel.json")
    np.save(tmp_path / "new.npy", NEW)
    script = (
        "import numpy, markerscope as ms;"
        "print(ms.Panel.load('panel.json').call(numpy.load('new.npy')).to_csv(), end='')"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.splitlines() == panel.call(NEW.to_numpy()).to_csv().splitlines()


def test_the_committed_version_1_file_still_opens():
    """Trained on the other two thirds of the colon example (Alon et al. 1999)."""
    folder = Path(__file__).parent
    calls = ms.Panel.load(folder / "panel_v1.json").call(ms.load_example("alon").expression[::3])
    pd.testing.assert_frame_equal(calls, pd.read_csv(folder / "panel_v1_calls.csv", index_col=0))


@pytest.mark.parametrize("labels", [(0, 1), (True, False), (0.5, 2.0), ("0", "1")])
def test_labels_keep_their_type_in_the_file(labels):
    X, y = planted()
    y = np.array(labels)[y.factorize()[0]]
    saved = ms.select_markers(X, y, settings=QUICK).panel.to_text()
    first = ms.Panel.from_text(saved).predict(X).tolist()[0]
    assert (first, type(first)) == (labels[0], type(labels[0]))


def test_a_call_depends_on_no_other_sample_or_column(panel):
    mixed = pd.concat([NEW[::6], 2 ** NEW[1::6]])
    expected = panel.call(mixed)
    alone = pd.concat([panel.call(sample) for _, sample in mixed.iterrows()])
    pd.testing.assert_frame_equal(alone, expected)
    cluttered = mixed.iloc[:, ::-1].assign(note="text", other=1e9)
    pd.testing.assert_frame_equal(panel.call(cluttered), expected)


def test_the_markers_alone_give_the_calls_of_the_whole_profile(panel):
    pd.testing.assert_frame_equal(panel.call(NEW[list(panel.genes)]), panel.call(NEW))


def test_missing_genes_are_listed(panel):
    with pytest.raises(ms.InputError, match=f"lack 2 .*'{panel.genes[0]}', '{panel.genes[1]}'"):
        panel.predict(NEW.drop(columns=list(panel.genes[:2])))
    with pytest.raises(ms.InputError, match=panel.genes[-1]):
        panel.predict(NEW.T)
    with pytest.raises(ms.InputError, match="unnamed columns"):
        panel.predict(NEW.to_numpy()[:, :100])


SCALES = {"12 times": NEW + np.log2(12), "unlogged": 2**NEW, "natural log": NEW * np.log(2)}


@pytest.mark.parametrize("scale", SCALES)
def test_another_scale_is_mapped_from_the_profile_and_refused_without_it(panel, scale):
    calls = panel.call(SCALES[scale])
    assert calls["rescaled"].all()
    assert (calls["call"] == panel.predict(NEW)).mean() > 0.95
    for markers in (SCALES[scale][list(panel.genes)], SCALES[scale][list(panel.genes)][:1]):
        with pytest.raises(ms.InputError, match="not on the scale"):
            panel.predict(markers)


def test_a_profile_without_its_weakest_genes_is_still_on_the_scale(panel):
    kept = NEW.loc[:, (NEW.mean() > 6) | NEW.columns.isin(panel.genes)]
    assert not panel.call(kept)["rescaled"].any()


def test_centring_only_one_side_is_refused(panel):
    with pytest.raises(ms.InputError, match="cannot be mapped"):
        panel.predict(NEW - NEW.mean())
    X, y = planted()
    with pytest.raises(ms.InputError, match="cannot be mapped"):
        ms.select_markers(X - X.mean(), y, settings=QUICK).panel.predict(NEW)


def test_counts_are_called_at_any_depth_but_need_the_whole_table():
    random = np.random.default_rng(0)
    X, y = planted()
    counts = pd.DataFrame(random.poisson(2**X), columns=X.columns)
    panel = ms.select_markers(counts, y, settings=QUICK).panel
    deep = pd.DataFrame(random.poisson(2**NEW * 30), columns=X.columns)
    assert (panel.predict(deep) == TRUTH).mean() > 0.9
    with pytest.raises(ms.InputError, match="whole table of counts"):
        panel.predict(deep[list(panel.genes)])


def test_odd_samples_are_flagged_and_ordinary_ones_are_not(panel):
    odd = NEW.copy()
    odd.loc[odd.index[0], panel.genes[0]] += 6
    odd.loc[odd.index[1], panel.genes[0]] = np.nan
    flags = panel.call(odd)["unlike_training"]
    assert flags[:2].all()
    assert flags[2:].mean() < 0.05


def test_a_blank_sample_gets_no_call(panel):
    for value in (0.0, np.nan):
        with pytest.raises(ms.InputError, match="'blank' is blank"):
            panel.predict(pd.concat([NEW, pd.DataFrame(value, ["blank"], NEW.columns)]))


def test_confidence_matches_the_share_of_right_calls():
    panel = ms.select_markers(*planted((100, 100), effect=0.8), settings=QUICK).panel
    X, y = planted((500, 500), effect=0.8, seed=1)
    calls = panel.call(X).assign(right=lambda table: table["call"] == y)
    halves = calls.groupby(calls["confidence"] > calls["confidence"].median())
    assert np.allclose(halves["confidence"].mean(), halves["right"].mean(), atol=0.07)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not a Markerscope panel"),
        ({"version": 2}, "Update Markerscope"),
        ({"genes": ["g0"] * 40}, "damaged"),
        ({"labels": ["a", "b", "c"]}, "damaged"),
        ({"sharpness": "NaN"}, "damaged"),
        ({"model": None}, "damaged"),
    ],
)
def test_a_damaged_file_is_refused(panel, change, message):
    with pytest.raises(ms.InputError, match=message):
        ms.Panel.from_text(json.dumps(json.loads(panel.to_text()) | change))


@pytest.mark.parametrize("text", ["", "[1]", "{}", b"\x80\x04\x95"])
def test_other_files_are_refused(text):
    with pytest.raises(ms.InputError, match="not a Markerscope panel"):
        ms.Panel.from_text(text)

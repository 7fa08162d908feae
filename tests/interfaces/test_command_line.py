import json
import subprocess
import sys

import joblib
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import markerscope as ms
from markerscope.cli import main
from markerscope.cli.output import records
from tests.categories.made_up import noise
from tests.uploads import write_study


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    matrix, samples = write_study(tmp_path_factory.mktemp("study"))
    return [matrix, "--samples", samples]


def run(*arguments, code=0):
    outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == code, outcome.output
    return outcome


def printed_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


def test_markers_gives_pythons_answer(files):
    study = ms.read_study(files[0], files[2])
    expected = ms.select_markers(study.expression, study.labels, seed=4)
    printed = printed_json("markers", *files, "--seed", 4)
    assert (printed["genes"], printed["nested_score"]) == (expected.genes, expected.nested_score)
    assert "PLANTED" in printed["genes"]


def test_flags_fill_the_settings(files):
    flags = ["--exclude", "PLANTED", "--exclude", "AACS", "--max-genes", 2]
    printed = printed_json("markers", *files, *flags)
    assert printed["settings"]["exclude"] == ["PLANTED", "AACS"]
    assert "PLANTED" not in printed["genes"]
    assert len(printed["genes"]) <= 2


def test_a_saved_panel_calls_new_samples(files, tmp_path):
    assert "is optimistic" in run("markers", *files, "--out", tmp_path / "out").stdout
    assert "PLANTED" in set(pd.read_csv(tmp_path / "out/marker-panel.csv")["Marker"])
    matrix, samples = write_study(tmp_path, seed=9)
    calls = printed_json("predict", tmp_path / "out/panel.json", matrix)["calls"]
    truth = pd.read_csv(samples)["class"]
    assert (truth == [call["call"] for call in calls]).mean() > 0.9


def test_categories_gives_pythons_answer(files, tmp_path):
    expected = ms.analyse_categories(ms.read_study(files[0], files[2]), ms.CategorySettings(n=3))
    printed = printed_json("categories", *files, "--n", 3, "--out", tmp_path)["categories"]
    assert [row["category"] for row in printed] == list(expected.selected.index)
    own = printed_json("categories", *files, "--gene-sets", tmp_path / "categories.gmt")
    assert {row["category"] for row in own["categories"]} == set(expected.selected.index)


def test_json_has_null_where_a_table_has_a_gap():
    table = pd.DataFrame({"q_value": [0.5, float("nan")]})
    assert json.dumps(records(table)) == '[{"q_value": 0.5}, {"q_value": null}]'


def test_report_holds_the_three_analyses(files, tmp_path):
    run("report", *files, "--out", tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(f"<h2>{title}</h2>" in html for title in ("Genes", "Markers", "Categories"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--class-column", "absent"], "absent"),
        (["--n-top", "100000"], "n_top"),
        (["--include", "no-such-gene"], "no-such-gene"),
        (["--probe-map", "no-such-file.tsv"], "no-such-file.tsv"),
    ],
)
def test_a_refusal_is_one_message_on_standard_error(files, flags, message):
    outcome = run("markers", *files, *flags, "--json", code=1)
    assert outcome.stdout == ""
    assert message in outcome.stderr


def test_markers_imports_nothing_heavy_that_it_does_not_need(files):
    command = [sys.executable, "-X", "importtime", "-m", "markerscope", "markers", *files]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"streamlit", "plotly", "goatools"}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as running:
        yield running


def tasks_run(cluster):
    return sum(sum(it.state_counts.values()) for it in cluster.scheduler.task_prefixes.values())


@pytest.mark.parametrize(
    "command",
    [
        ["markers", "--permutations", 2, "--repeats", 2],
        ["categories"],
        ["compare", "--repeats", 1, "--random-panels", 20, "--rankers", "f_test"],
    ],
    ids=lambda command: command[0],
)
def test_results_are_the_same_on_any_workers(files, cluster, command):
    alone = printed_json(*command, *files, "--jobs", 1)
    assert printed_json(*command, *files, "--jobs", 3) == alone
    before = tasks_run(cluster)
    assert printed_json(*command, *files, "--dask", cluster.scheduler_address) == alone
    assert tasks_run(cluster) > before or command == ["categories"]  # No doubt, so no shuffles.


def test_the_shuffles_of_the_categories_run_on_a_cluster(cluster):
    X, y, sets = noise(genes=2000, sets=100)
    sets["faint"] = X.columns[-100:]
    X.loc[y == "B", sets["faint"]] += 0.35
    alone, before = ms.select_categories(X, y, sets), tasks_run(cluster)
    with Client(cluster), joblib.parallel_config(backend="dask", n_jobs=-1):
        shared = ms.select_categories(X, y, sets)
    assert tasks_run(cluster) > before
    pd.testing.assert_frame_equal(shared.tested, alone.tested)

from playwright.sync_api import expect

import markerscope as ms
from markerscope.locations import SAMPLE_DATA
from tests.app.driving import APP, serve
from tests.uploads import write_study


def upload_study(visitor, matrix, samples):
    return visitor.upload("Sample table", samples).upload("Expression matrix", matrix)


def test_from_a_cold_server_through_an_example_and_an_upload(new_visitor, tmp_path):
    files, scratch = write_study(tmp_path), tmp_path / "scratch"
    scratch.mkdir()
    with serve(TMPDIR=str(scratch)) as cold:
        visitor = new_visitor(cold).click("Show me an example")
        visitor.sees("balanced accuracy").sees("Explore the categories")
        expect(visitor.main.locator(".js-plotly-plot")).to_have_count(2)

        upload_study(visitor.switch_to("Data").click("Open another study"), *files)
        expect(visitor.page).to_have_url(f"{cold.url}/data")
        assert "PLANTED" in set(visitor.switch_to("Markers").table("Marker panel")["Marker"])
        selected = visitor.switch_to("Categories").click("Tables").table("Selected categories")
        expected = ms.analyse_categories(ms.read_study(*files))
        assert list(selected["ID"]) == list(expected.selected.index)
        assert [path for path in scratch.rglob("*") if path.is_file()] == []


def test_ten_visitors_at_once_each_get_their_own_result(visit, tmp_path):
    studies = []
    for number in range(10):
        (tmp_path / str(number)).mkdir()  # The files' names and shapes are all the same.
        studies.append(write_study(tmp_path / str(number), f"OWN{number}", seed=number))
    visitors = [upload_study(visit("data"), *files).sees("Matched 30 samples") for files in studies]
    for visitor in visitors:
        visitor.page.get_by_test_id("stSidebarNav").get_by_role("link", name="Markers").click()
    for number, (visitor, files) in enumerate(zip(visitors, studies, strict=True)):
        expected = ms.analyse_markers(ms.read_study(*files)).panel
        assert f"OWN{number}" in expected.genes
        assert (
            visitor.sees("Honest accuracy").download("Save the panel").decode()
            == expected.to_text()
        )


def test_a_small_server_refuses_large_studies_queues_jobs_and_ends_a_closed_tabs(new_visitor):
    impatient = [*APP, "--server.disconnectedSessionTTL=3"]
    with serve(impatient, MARKERSCOPE_JOBS="1", MARKERSCOPE_MAX_CELLS="200000") as small:
        first, second = (new_visitor(small, "data") for _ in range(2))
        first.upload("Expression matrix", SAMPLE_DATA / "chiaretti" / "expression.tsv.gz")
        first.sees("Run Markerscope locally")

        first.page.goto(
            f"{small.url}/markers?study=alon&markers.permutations=1000&markers.repeats=50"
        )
        first.sees("You can look at other pages")
        second.page.goto(f"{small.url}/markers?study=alon&markers.seed=1")
        second.sees("number 1 in the queue")
        first.leave()  # Its job would take an hour, and no other visit ends meanwhile.
        second.sees("Honest accuracy")


def test_a_download_waits_for_a_slow_browser_while_others_use_the_server(visit):
    slow, other = visit("markers?study=alon"), visit("methods")
    with slow.page.expect_download() as started:
        slow.main.get_by_role("button", name="Save the panel").click()
    expected = started.value.path().read_bytes()
    other.switch_to("Data").switch_to("Methods")
    assert slow.page.request.get(started.value.url).body() == expected

import json

from playwright.sync_api import expect

import markerscope as ms
from tests.uploads import write_study

EXAMPLE = "?study=golub_train"


def sweep_line(visitor):
    plot = visitor.main.locator(".st-key-chart-dendrogram .js-plotly-plot")
    return plot.evaluate("plot => plot.layout.shapes[0].x0")


def test_clicking_a_point_moves_the_sweep_line(visit):
    visitor = visit(f"markers{EXAMPLE}")
    before = sweep_line(visitor)
    point = visitor.main.locator(".st-key-chart-sweep .scatterlayer .trace").first.locator(".point")
    point.nth(1).scroll_into_view_if_needed()
    point.nth(1).hover(force=True)
    visitor.page.wait_for_timeout(200)
    point.nth(1).click(force=True)
    visitor.sees("You are looking at 2 clusters").settle()
    assert sweep_line(visitor) > before
    assert len(visitor.table("Markers at 2 clusters")) == 2
    visitor.click("Use this cut and score it").sees("Accuracy, chosen by hand")
    assert len(visitor.table("Marker panel")) == 2


def test_the_keys_stay_inside_their_charts_on_a_phone(visit):
    visitor = visit("markers?study=verhaak", width=360, height=800)
    visitor.main.get_by_role("slider").press("ArrowRight")
    visitor.sees("Shown: ").settle()
    for name in ("sweep", "heatmap"):
        chart = visitor.main.locator(f".st-key-chart-{name} .js-plotly-plot")
        assert chart.locator(".legendtext").first.bounding_box()["y"] >= chart.bounding_box()["y"]


def test_editing_a_panel(visit):
    visitor = visit(f"markers{EXAMPLE}").click("Edit the panel")
    visitor.enter("Largest panel", 3).sees("Honest accuracy")
    capped = visitor.table("Marker panel")
    assert len(capped) <= 3

    marker = capped.dropna(subset="Cluster mates").iloc[0]
    visitor.click("Swap and score again").sees("Accuracy, chosen by hand")
    swapped = set(visitor.table("Marker panel")["Marker"])
    assert marker["Cluster mates"].split(", ")[0] in swapped
    assert marker["Marker"] not in swapped

    visitor.click("Undo all edits").pick("Always include", "MPO")
    assert any(name.startswith("MPO") for name in visitor.table("Marker panel")["Marker"])
    visitor.click("Undo all edits").enter("Your gene list", "cd33").click("Prefer these genes")
    assert "CD33" in set(visitor.table("Marker panel")["Marker"])


def test_settings_and_results_survive_a_page_switch_and_can_be_recalled(visit):
    visitor = visit(f"markers{EXAMPLE}")
    default = visitor.table("Marker panel")
    visitor.click("Settings").click("As in the paper")
    paper = ms.analyse_markers(ms.load_example("golub_train"), ms.PAPER_SETTINGS)
    visitor.switch_to("Methods").switch_to("Markers")
    assert set(visitor.table("Marker panel")["Identifier"]) == set(paper.genes)
    sidebar = visitor.page.get_by_test_id("stSidebar")
    sidebar.get_by_text("Earlier runs").click()
    sidebar.get_by_role("button", name="default settings").click()
    expect(visitor.page).to_have_url(f"{visitor.server.url}/markers{EXAMPLE}")
    assert visitor.settle().table("Marker panel").equals(default)


def test_long_work_shows_progress_outlives_a_page_switch_and_can_be_cancelled(visit):
    visitor = visit("methods?study=verhaak&markers.permutations=1000&markers.repeats=50")
    navigation = visitor.page.get_by_test_id("stSidebarNav")
    navigation.get_by_role("link", name="Markers").click()
    expect(visitor.main.get_by_test_id("stProgress")).to_be_visible()
    visitor.switch_to("Methods")
    navigation.get_by_role("link", name="Markers").click()
    visitor.main.get_by_role("button", name="Cancel").click()
    visitor.sees("You cancelled this analysis.").sees("Run again")


def test_compare_fills_the_grid_under_the_papers_protocol(visit):
    visitor = visit("compare?study=golub_train&grid.seed=1").click("The paper's exact protocol")
    visitor.click("Compare marker methods").sees("Picking a winner that way gives")
    grid = visitor.table("Grid")
    assert len(grid) == 3 * 4 * 2 * 3
    assert grid["Nested score"].between(0.5, 1).all()
    assert "grid.log=false" in visitor.page.url
    assert "grid.seed" not in visitor.page.url


def test_predict_calls_new_samples_with_a_saved_panel(visit, tmp_path):
    study = ms.read_study(*write_study(tmp_path))
    panel = ms.analyse_markers(study).panel
    panel.save(tmp_path / "panel.json")
    matrix, _ = write_study(tmp_path, seed=5, name="new")
    other, _ = write_study(tmp_path, marker="ANOTHER", name="other")

    visitor = visit("predict").upload("saved panel", matrix).sees("not a Markerscope panel file")
    visitor.upload("saved panel", tmp_path / "panel.json").upload("New samples", matrix)
    calls = visitor.table("Calls")
    assert list(calls["Call"]) == list(panel.predict(ms.read_expression(matrix)))

    visitor.upload("New samples", other)
    expect(visitor.main.get_by_test_id("stAlert")).to_contain_text("PLANTED")
    expect(visitor.main).not_to_contain_text("Called 30 samples")


def test_the_saved_panel_is_the_one_shown(visit):
    visitor = visit(f"markers{EXAMPLE}")
    saved = json.loads(visitor.download("Save the panel"))
    assert set(saved["genes"]) == set(visitor.table("Marker panel")["Identifier"])

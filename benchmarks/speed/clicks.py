"""Clicks that change no analysis, in Chromium, beside the same clicks in a minimal page."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from benchmarks.speed.measuring import Row, duration
from tests.app.driving import Visitor, launch_chromium, serve

_MINIMAL = [
    *(sys.executable, "-m", "streamlit", "run", str(Path(__file__).with_name("minimal_page.py"))),
    "--server.address=127.0.0.1",
    "--server.fileWatcherType=none",
    "--browser.gatherUsageStats=false",
]
_WARM_UP, _TIMED = 2, 10

# From the last key or button going down to the last element that the page adds or removes. A table
# fills in an unseen copy of itself inside its canvas after a fixed delay, which does not count.
_WATCH = """() => {
    for (const name of ["keydown", "pointerdown"])
        addEventListener(name, () => { window.pressed = performance.now() }, true)
    new MutationObserver(changes => {
        if (changes.some(it => !it.target.closest("canvas"))) window.changed = performance.now()
    }).observe(document.querySelector("[data-testid=stApp]"), {childList: true, subtree: true})
}"""
_QUIET = "() => performance.now() - window.changed > 1000"

Click = Callable[[Visitor, int], None]


def _move_the_cut(visitor: Visitor, turn: int) -> None:
    visitor.main.get_by_role("slider").press("ArrowRight")


def _pick_a_term(visitor: Visitor, turn: int) -> None:
    visitor.main.get_by_role("combobox").last.click()
    visitor.page.get_by_role("option").nth(1 + turn % 6).click()


def _switch_to(title: str, visitor: Visitor, turn: int) -> None:
    for page in ("Methods", title):
        visitor.settle().page.get_by_test_id("stSidebarNav").get_by_role("link", name=page).click()


def _seconds(visitor: Visitor, path: str, click: Click) -> float:
    visitor.go(path).page.evaluate(_WATCH)
    times = []
    for turn in range(_WARM_UP + _TIMED):
        click(visitor, turn)
        visitor.settle().page.wait_for_function(_QUIET, polling=200)
        times.append(visitor.page.evaluate("(window.changed - window.pressed) / 1000"))
    return median(times[_WARM_UP:])


def clicks(data: Path, large: bool) -> Iterator[Row]:
    """A click that changes no analysis, from the press to the last change of the page, against the
    same click in a minimal Streamlit page with one plotly chart. Median of ten, in Chromium."""
    plans = [
        ("Move the cut", "markers", _move_the_cut),
        ("Pick a term", "categories", _pick_a_term),
        ("Switch to Markers", "markers", partial(_switch_to, "Markers")),
        ("Switch to Categories", "categories", partial(_switch_to, "Categories")),
    ]
    with sync_playwright() as playwright, serve() as app, serve(_MINIMAL, cwd=Path.home()) as peer:
        browser = launch_chromium(playwright)
        ours, minimal = Visitor(browser, app), Visitor(browser, peer)
        for name, page, click in plans:
            least = _seconds(minimal, "", click)
            for example in ("golub_train", "verhaak"):
                own = _seconds(ours, f"{page}?study={example}", click)
                yield {
                    "Click": name,
                    "Example": example,
                    "Markerscope": duration(own),
                    "Minimal page": duration(least),
                    "Ratio": f"{own / least:.1f}x",
                    "Target": f"at most 2x, {'met' if own <= 2 * least else 'missed'}",
                }

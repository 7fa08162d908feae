"""A server's first view and its memory, in Chromium: python -m benchmarks.hosting"""

import argparse
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import Browser, sync_playwright

from benchmarks.markdown import print_table
from benchmarks.speed.measuring import peak_gigabytes
from markerscope.study.examples import EXAMPLES
from tests.app.driving import Server, Visitor, launch_chromium, serve

_VIEWS = {
    "Data": [],
    "Markers": ["Accuracy", "Edit the panel", "All top genes", "Settings", "As in the paper"],
    "Categories": ["Tables", "Similarity", "GO graph", "What was tested"],
    "Compare": ["Category methods", "Marker methods"],
    "Predict": ["Try it on the study's own samples"],
    "Methods": [],
    "Share": [],
}


def _memory(server: Server) -> dict[str, str]:
    """Linux keeps the high-water mark, which sampling would miss."""
    peak = peak_gigabytes(Path(f"/proc/{server.pid}/status").read_text())
    now = psutil.Process(server.pid).memory_info().rss
    return {"Memory": f"{now / 1e6:.0f} MB", "Peak so far": f"{peak * 1000:.0f} MB"}


def _first_view(visitor: Visitor, example: str) -> float:
    start = time.perf_counter()
    visitor.go(f"?study={example}").sees("balanced accuracy")
    return time.perf_counter() - start


def _tour(visitor: Visitor) -> None:
    for page, views in _VIEWS.items():
        visitor.switch_to(page)
        for view in views:
            visitor.click(view)
    for label in ("Report", "Workbook", "Run file"):
        visitor.download(label)


def _compare(visitor: Visitor) -> None:
    visitor.page.set_default_timeout(600_000)
    visitor.switch_to("Compare").click("Compare marker methods")
    visitor.click("Category methods").click("Compare the category methods")
    visitor.switch_to("Share").download("Report")


def _visit(browser: Browser, server: Server, seed: int) -> None:
    """Both analyses with a seed of the visitor's own, so that each is computed and kept."""
    visitor = Visitor(browser, server)
    visitor.go(f"?study=golub_train&markers.seed={seed}&categories.seed={seed}").leave()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visits", type=int, default=100)
    parser.add_argument("--example", default="golub_train", choices=EXAMPLES)
    options = parser.parse_args()
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as empty:
        browser = launch_chromium(playwright)
        with serve(NUMBA_CACHE_DIR=empty) as server:
            visitor = Visitor(browser, server)
            rows = {
                f"First view, in {_first_view(visitor, options.example):.1f} s": _memory(server)
            }
            _tour(visitor)
            rows["A tour of every page, the paper's method and the exports"] = _memory(server)
            _compare(visitor)
            visitor.leave()
            rows["Both comparisons, and their report"] = _memory(server)
            for visit in range(1, options.visits + 1):
                _visit(browser, server, visit)
                if visit % 25 == 0:
                    rows[f"{visit} more visits"] = _memory(server)
    print_table("The server's resident memory.", pd.DataFrame(rows).T.rename_axis("After"))


if __name__ == "__main__":
    main()

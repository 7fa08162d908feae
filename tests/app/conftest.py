import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.app.driving import Visitor, launch_chromium, serve


@pytest.fixture(scope="session")
def browser():
    if not shutil.which(os.environ.get("CHROMIUM", "chromium")):
        message = "Chromium is not on the PATH, and CHROMIUM does not name it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(message)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def server(browser):
    with serve() as running:
        yield running


@pytest.fixture
def new_visitor(browser):
    visitors = []

    def arrive(server, path="", **options):
        visitors.append(Visitor(browser, server, **options))
        return visitors[-1].go(path)

    yield arrive
    for visitor in visitors:
        visitor.leave()


@pytest.fixture
def visit(new_visitor, server):
    """Open a path on the shared server as a new visitor."""
    return lambda path="", **options: new_visitor(server, path, **options)

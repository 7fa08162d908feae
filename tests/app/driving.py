"""A server on loopback, and a visitor who uses it in Chromium."""

import io
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

ROOT = Path(__file__).parents[2]
APP = [sys.executable, "-m", "markerscope", "app"]
STREAMLIT_RUN = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.address=127.0.0.1"]
# Long enough for a first analysis to compile on a slow, busy machine.
PATIENCE = 90_000

expect.set_options(timeout=PATIENCE)


@dataclass
class Server:
    url: str
    pid: int


@contextmanager
def serve(command=APP, cwd=ROOT, **environment):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    flags = [f"--server.port={port}", "--server.headless=true"]
    # Streamlit prints a page's exception to its standard output, which here joins the errors.
    process = subprocess.Popen([*command, *flags], cwd=cwd, env=os.environ | environment, stdout=2)
    try:
        while not _listening(port):
            assert process.poll() is None, "the server stopped"
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", process.pid)
    finally:
        process.kill()
        process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch_chromium(playwright):
    return playwright.chromium.launch(
        executable_path=shutil.which(os.environ.get("CHROMIUM", "chromium")),
        args=[
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            # Else every visitor's window loads two pages for an address bar that nobody sees.
            "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
        ],
    )


class Visitor:
    def __init__(self, browser, server, width=1366, height=900, dark=False):
        self.server = server
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.main = self.page.get_by_test_id("stMain")

    def go(self, path):
        """Load an address, which starts a new visit."""
        self.page.goto(f"{self.server.url}/{path}")
        self.main.locator("h1").wait_for()
        return self.settle()

    def settle(self):
        """Wait until the page is drawn and no analysis is running, and check that none failed."""
        busy = """() => {
            const state = document.querySelector('[data-testid=stApp]').dataset.testScriptState
            const waiting = '[data-testid=stProgress], [data-testid=stSkeleton], [data-stale=true]'
            return state !== 'notRunning' || !!document.querySelector(waiting)
        }"""
        while True:
            self.page.wait_for_function(f"() => !({busy})()")
            self.page.wait_for_timeout(200)
            if not self.page.evaluate(busy):
                break
        assert self.page.get_by_test_id("stException").all_inner_texts() == []
        return self

    def switch_to(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
        expect(self.page).to_have_title(f"{title} · Markerscope")
        return self.settle()

    def click(self, label):
        """Press a button, open a tab or unfold a section of the page."""
        self.main.get_by_text(label, exact=True).first.click()
        return self.settle()

    def unfold(self, words):
        self.main.locator("summary").filter(has_text=words).first.click()
        return self.settle()

    def pick(self, label, option):
        """Choose from a menu."""
        menu = self.main.get_by_role("combobox", name=label)
        menu.click()
        menu.fill(option)
        self.page.get_by_role("option", name=option).first.click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def enter(self, label, text):
        """Type into a text or number field."""
        field = self.main.get_by_label(label, exact=True)
        field.fill(str(text))
        field.blur()
        return self.settle()

    def upload(self, label, *paths):
        uploader = self.main.get_by_test_id("stFileUploader").filter(has_text=label).first
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            uploader.locator("input[type=file]").set_input_files(paths)
        return self.settle()

    def download(self, label):
        with self.page.expect_download() as started:
            self.main.get_by_role("button", name=label).first.click()
        return Path(started.value.path()).read_bytes()

    def table(self, title):
        """A table of the page, by its download."""
        return pd.read_csv(io.BytesIO(self.download(f"{title} (CSV)")))

    def sees(self, text):
        expect(self.main).to_contain_text(text)
        return self

    def screenshot(self, path):
        """The whole page, which scrolls inside its own frame."""
        size = self.page.viewport_size
        height = self.main.evaluate("main => main.scrollHeight")
        self.page.set_viewport_size(size | {"height": max(height, size["height"])})
        self.page.wait_for_timeout(800)
        self.page.screenshot(path=path)
        self.page.set_viewport_size(size)

    def leave(self):
        self.context.close()

"""A workspace with its server, a watched browser, and the steps that many checks take."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import Browser, Locator, Page

from data import DATES, WEEK

# Nothing here is timed, and a debug build on a busy machine is slow.
PATIENCE_MS = 60_000
EXAMPLE = Path(__file__).parents[2] / "examples" / "workspace"

in_each_period = pytest.mark.parametrize("period", [WEEK, DATES], ids=["week", "dates"])


@dataclass
class Site:
    workspace: Path
    url: str

    def run(self, *arguments: str) -> str:
        return subprocess.check_output([os.environ["OBS_BINARY"], "-C", self.workspace, *arguments], text=True)

    def sql(self, query: str) -> list[str]:
        """The rows, with tabs between their values."""
        return self.run("query", query, "--format", "tsv").splitlines()[1:]


@contextmanager
def serving_example(folder: Path, *flags: str) -> Iterator[Site]:
    workspace = shutil.copytree(EXAMPLE, folder / "ferry")
    command = [os.environ["OBS_BINARY"], "-C", str(workspace), "serve", "--port", "0", "--timeout", "120", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield Site(workspace, server.stdout.readline().strip())
        finally:
            server.terminate()


@contextmanager
def visiting(browser: Browser, url: str) -> Iterator[Page]:
    """Gives a tab, and afterwards fails if it complained, ran a text's script or asked anything of another server."""
    context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 850})
    context.set_default_timeout(PATIENCE_MS)
    page = context.new_page()
    said: list[str] = []
    page.on("console", lambda message: said.append(f"console: {message.text}"))
    page.on("pageerror", lambda error: said.append(f"script: {error}"))
    page.on("dialog", lambda dialog: said.append(f"dialog: {dialog.message}"))
    context.on("request", lambda sent: None if sent.url.startswith(url) else said.append(f"request: {sent.url}"))
    try:
        yield page
    finally:
        context.close()
    # The browser remarks on the status of a form that was refused.
    faults = [text for text in said if "status of 400" not in text and "status of 409" not in text]
    assert not faults, faults


def link(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("link", name=name).first


def follow(page: Page, source: Locator) -> None:
    """Clicks, and waits until the next page has run its script."""
    with page.expect_event("load"):
        source.click()


def choose(page: Page, label: str, option: str) -> None:
    with page.expect_event("load"):
        page.get_by_label(label, exact=True).select_option(option)


def press(page: Page, *keys: str) -> None:
    for key in keys:
        page.keyboard.press(key)


def press_and_load(page: Page, *keys: str) -> None:
    with page.expect_event("load"):
        press(page, *keys)


def downloaded(page: Page, source: Locator) -> tuple[str, str]:
    """The name of the file, and its text."""
    with page.expect_download() as download:
        source.click()
    return download.value.suggested_filename, download.value.path().read_text()


def values_in(address: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(address).query))

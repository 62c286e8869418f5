"""The browser checks, which scripts/check-web.sh runs. It names obs, Chromium and a folder in the environment."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from data import add_long_sessions, add_week
from harness import PATIENCE_MS, Site, serving_example, visiting


def fill(site: Site) -> Site:
    # To the page this is another origin, though a request that got out would reach only this server.
    add_week(site.workspace, outside=f"http://localhost:{urlsplit(site.url).port}")
    return site


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ["CHROMIUM"], args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture(scope="session")
def screenshots() -> Path:
    folder = Path(os.environ["SCREENSHOTS"]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def site(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Site]:
    """The one that all checks share which write nothing."""
    with serving_example(tmp_path_factory.mktemp("shared"), "--allow-write") as shared:
        add_long_sessions(shared.workspace)
        yield fill(shared)


@pytest.fixture
def own_site(tmp_path: Path) -> Iterator[Site]:
    with serving_example(tmp_path, "--allow-write") as own:
        yield fill(own)


@pytest.fixture
def page(browser: Browser, site: Site) -> Iterator[Page]:
    with visiting(browser, site.url) as tab:
        yield tab


@pytest.fixture
def own_page(browser: Browser, own_site: Site) -> Iterator[Page]:
    with visiting(browser, own_site.url) as tab:
        yield tab

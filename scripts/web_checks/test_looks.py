"""Each view and each exported file, in light, in dark and on a phone. These checks leave the screenshots."""

from pathlib import Path
from typing import Literal

import pytest
from playwright.sync_api import Browser, Page, expect

from data import DATES, SECRET, WEEK
from harness import Site, serving_example, visiting

EXAMPLE_WEEK = "2026-W51"
LOOKS: list[tuple[str, int, Literal["light", "dark"]]] = [
    ("light", 1280, "light"),
    ("dark", 1280, "dark"),
    ("phone", 360, "light"),
]
VIEWS = {
    "review": f"./?{WEEK}",
    "review-up-to-today": "./?since=2026-03-02",
    "search": "./search?q=zeppelin",
    "sessions": f"./sessions?{DATES}",
    "reader": "./sessions/hostile1",
    "hand-off": "./sessions/hostile1?brief=1",
    "rules": "./rules",
    "observations": "./observations?ref=90",
    "new": "./observations/new?from=hostile1:1",
    "skill": "./skills/code-review",
    "reports": "./reports",
    "report": "./reports/cost",
    "lists": f"./reports/weekly?{WEEK}",
    "sql": "./sql?q=SELECT+*+FROM+turns+LIMIT+5",
}
# The texts of more than three words that are squeezed to about one word a line.
SQUEEZED = """[...document.querySelectorAll("main :is(td, .what, .aside)")].filter((cell) => {
  const { width, height } = cell.getBoundingClientRect();
  return cell.textContent.trim().split(/\\s+/).length > 3 && width > 0 && width < 70 && height > 50;
}).map((cell) => cell.textContent)"""


def check_looks(page: Page, screenshots: Path, name: str) -> None:
    for look, width, scheme in LOOKS:
        page.set_viewport_size({"width": width, "height": 850})
        page.emulate_media(color_scheme=scheme)
        page.screenshot(path=screenshots / f"{name}-{look}.png")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{look}: scrolls sideways"
        assert not page.evaluate(SQUEEZED), look
        red = int(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))
        assert (red < 128) == (scheme == "dark"), f"{look}: the wrong colour scheme"
    assert SECRET not in page.content()
    expect(page.locator("main :is(script, img, iframe, link, [href^='javascript:'])")).to_have_count(0)


@pytest.mark.parametrize("name", VIEWS)
def test_a_view(page: Page, screenshots: Path, name: str) -> None:
    page.goto(VIEWS[name])
    check_looks(page, screenshots, name)


@pytest.mark.parametrize("command", [["show", "hostile1"], ["weekly", f"--{WEEK}"]], ids=["session", "weekly"])
def test_a_file(browser: Browser, site: Site, screenshots: Path, command: list[str]) -> None:
    file = screenshots / f"{command[0]}.html"
    file.write_text(site.run(*command, "--format", "html"))
    with visiting(browser, file.as_uri()) as page:
        page.goto(file.as_uri())
        check_looks(page, screenshots, f"{command[0]}-file")


def test_the_pictures_of_the_manual(browser: Browser, screenshots: Path, tmp_path: Path) -> None:
    file = tmp_path / "weekly.html"
    with serving_example(tmp_path, "--allow-write") as site, visiting(browser, site.url) as page:
        for name, path in [("serve", f"./?week={EXAMPLE_WEEK}"), ("rules", "./rules")]:
            page.goto(path)
            page.screenshot(path=screenshots / f"{name}.png")
        file.write_text(site.run("weekly", "--week", EXAMPLE_WEEK, "-p", "today=2026-12-21", "--format", "html"))
    with visiting(browser, file.as_uri()) as page:
        page.goto(file.as_uri())
        page.screenshot(path=screenshots / "weekly.png")
        for shape in ["polyline", "rect"]:
            box = page.locator(shape).first.bounding_box()
            assert box and box["width"] > 20, "a chart is missing"

"""The browser's part of check-html.sh: checks a page, and puts screenshots beside it.

Usage: check_html.py CHROMIUM PAGE
"""

import sys
from pathlib import Path
from typing import Literal

from playwright.sync_api import Browser, sync_playwright

Scheme = Literal["light", "dark"]
VIEWS: list[tuple[str, int, Scheme]] = [("light", 1100, "light"), ("dark", 1100, "dark"), ("phone", 360, "light")]


def main(chromium: str, file: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        for name, width, scheme in VIEWS:
            check(browser, file, name, width, scheme)
            print(f"{name}: ok")


def check(browser: Browser, file: Path, name: str, width: int, scheme: Scheme) -> None:
    page = browser.new_page(viewport={"width": width, "height": 850}, color_scheme=scheme, offline=True)
    heard: list[str] = []
    page.on("request", lambda request: heard.append(request.url))
    page.on("console", lambda message: heard.append(message.text))
    page.goto(file.as_uri())
    page.screenshot(path=file.with_name(f"{name}.png"), full_page=True)
    if name == "light":
        page.screenshot(path=file.with_name("top.png"))

    assert heard == [file.as_uri()], f"{name}: requests or console messages: {heard}"
    assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name}: the page scrolls sideways"
    for shape in ["polyline", "rect"]:
        box = page.locator(shape).first.bounding_box()
        assert box and box["width"] > 20, f"{name}: a chart is missing"
    red = int(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))
    assert (red < 128) == (scheme == "dark"), f"{name}: the wrong colour scheme"


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())

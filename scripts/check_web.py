"""The browser's part of check-web.sh.

Usage: check_web.py CHROMIUM OBS WORKSPACE SCREENSHOTS
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from web_data import LONG_SESSION_TURNS, MARKUP, SECRET, WEEK, add_to

# Nothing here is timed, and a debug build on a busy machine is slow.
PATIENCE_MS = 60_000
EXAMPLE_WEEK = "2026-W51"
LOOKS: list[tuple[str, int, Literal["light", "dark"]]] = [
    ("light", 1280, "light"),
    ("dark", 1280, "dark"),
    ("phone", 360, "light"),
]
VIEWS = {
    "review": f"./?week={WEEK}",
    "search": "./search?q=zeppelin",
    "sessions": "./sessions",
    "reader": "./sessions/hostile1",
    "observations": "./observations?ref=90",
    "new": "./observations/new?from=hostile1:1",
    "skill": "./skills/code-review",
    "reports": "./reports",
    "report": "./reports/cost",
    "sql": "./sql?q=SELECT+*+FROM+turns+LIMIT+5",
}


@dataclass
class Setting:
    browser: Browser
    obs: str
    workspace: Path
    screenshots: Path

    def run(self, *arguments: str) -> str:
        return subprocess.check_output([self.obs, "-C", self.workspace, *arguments], text=True)

    @contextmanager
    def serving(self, *flags: str) -> Iterator[str]:
        """Gives the address that the server printed."""
        command = [self.obs, "-C", str(self.workspace), "serve", "--port", "0", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
            try:
                assert server.stdout
                yield server.stdout.readline().strip()
            finally:
                server.terminate()

    @contextmanager
    def visiting(self, url: str) -> Iterator[Page]:
        """Opens a page, and afterwards fails if it complained, ran a text's script or asked anything of another."""
        context = self.browser.new_context(base_url=url, viewport={"width": 1280, "height": 850})
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        faults: list[str] = []
        page.on("console", lambda message: faults.append(f"console: {message.text}"))
        page.on("pageerror", lambda error: faults.append(f"script: {error}"))
        page.on("dialog", lambda dialog: faults.append(f"dialog: {dialog.message}"))
        context.on("request", lambda sent: None if sent.url.startswith(url) else faults.append(f"request: {sent.url}"))
        try:
            page.goto(url)
            yield page
        finally:
            context.close()
            assert not faults, faults

    def check_looks(self, page: Page, name: str) -> None:
        for look, width, scheme in LOOKS:
            page.set_viewport_size({"width": width, "height": 850})
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=self.screenshots / f"{name}-{look}.png")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, f"{name}, {look}: scrolls sideways"
            red = int(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))
            assert (red < 128) == (scheme == "dark"), f"{name}, {look}: the wrong colour scheme"
        assert SECRET not in page.content(), f"{name}: shows a secret"
        expect(page.locator("main :is(script, img, iframe, link, [href^='javascript:'])")).to_have_count(0)


def link(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("link", name=name).first


def downloaded(page: Page, source: Locator) -> str:
    with page.expect_download() as download:
        source.click()
    return download.value.path().read_text()


def press(page: Page, *keys: str) -> None:
    page.wait_for_load_state()
    for key in keys:
        page.keyboard.press(key)


def review(page: Page) -> None:
    assert not page.context.cookies(), "a cookie would reach every port"
    page.goto("./?week=2026-W11")
    press(page, "[")
    expect(page).to_have_url(re.compile(WEEK))
    expect(page.locator("polyline").last).to_be_visible()
    link(page, "lengthy1").click()
    expect(page.locator("h1")).to_contain_text("Step 1.")
    page.go_back()
    page.locator(".tile", has_text="Sessions").click()
    expect(page.locator("tbody tr")).to_have_count(5)


def search(page: Page) -> None:
    press(page, "/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.wait_for_load_state()
    page.keyboard.type("which zeppelin was nowhereword")
    expect(page).to_have_url(re.compile("nowhereword"))
    expect(page.locator(".hits")).to_contain_text(MARKUP)
    page.get_by_role("switch").check()
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("zeppelin")
    page.get_by_label("Kind").select_option("Observations")
    expect(page.locator(".hits .kind")).to_have_text(["observation"] * 3)

    page.get_by_label("Kind").select_option("All kinds")
    page.get_by_role("searchbox").fill("barnacle")
    expect(page.locator(".hits mark")).to_have_text(["barnacle"])
    page.reload()
    expect(page.get_by_role("searchbox")).to_be_focused()
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".focus mark")).to_have_text(["barnacle"])
    expect(page.locator(".focus mark")).to_be_in_viewport()


def sessions(page: Page) -> None:
    press(page, "g", "s")
    link(page, "Prompts").click()
    expect(page.locator("tbody tr").first).to_contain_text("Step 1.")
    page.wait_for_load_state()
    page.get_by_label("Project").select_option("<b>shop")
    expect(page.locator("tbody tr")).to_have_count(5)
    press(page, "j", "Enter")
    expect(page).to_have_url(re.compile("/sessions/lengthy1"))


def reader(page: Page) -> None:
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("./sessions/hostile1")
    expect(page.locator(".reply strong")).to_have_text("Done.")
    expect(page.locator(".diff ins")).to_have_text(MARKUP)
    expect(page.get_by_text("barnacle")).to_be_hidden()
    page.locator("summary", has_text="Bash").click()
    expect(page.get_by_text("barnacle")).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith("claude --resume hostile1")
    for form in ["Markdown", "HTML"]:
        text = downloaded(page, link(page, form))
        assert "Changed." in text and SECRET not in text, form


def long_session(page: Page) -> None:
    page.goto("./sessions/lengthy1")
    loaded = page.locator(".turn").count()
    assert loaded < LONG_SESSION_TURNS / 10
    press(page, "j", "j")
    expect(page.locator(".turn-list [aria-current]")).to_contain_text("Step 3.")
    press(page, "End")
    expect(page.locator(f"#turn-{loaded + 1}")).to_be_attached()
    page.locator(".turn-list a", has_text="Step 900.").click()
    expect(page.locator("#turn-900")).to_be_in_viewport()
    page.wait_for_load_state()
    link(page, "Earlier messages").click()
    expect(page.locator("#turn-899")).to_be_attached()
    expect(page.locator("#turn-900")).to_be_in_viewport()


def observations(page: Page) -> None:
    press(page, "g", "o")
    page.wait_for_url("**/observations")
    page.get_by_label("Area").select_option("<u>hangar")
    expect(page.locator(".queue li")).to_have_count(3)
    expect(page.locator(".links", has_text="Similar")).to_contain_text("Zeppelin 91")
    for number, action, status in [(92, "Close", "actioned"), (91, "Decline", "declined"), (90, "Park", "parked")]:
        expect(page.locator(".record h2")).to_contain_text(f"Zeppelin {number} {MARKUP}")
        page.wait_for_load_state()
        page.locator("summary", has_text=action).click()
        expect(page.locator("[open] [required]")).to_be_focused()
        page.keyboard.insert_text(MARKUP)
        press(page, "Enter")
        expect(page.get_by_role("status")).to_have_text(f"00{number} is now {status}.")
    link(page, "Parked").click()
    expect(page.locator(".facts")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Record today").click()
    expect(page.get_by_role("status")).to_contain_text("Recorded")


def logging(page: Page) -> None:
    page.goto("./reports/friction")
    link(page.locator("tr", has_text="ballast"), "Log").click()
    expect(page.get_by_label("Text")).to_have_value(re.compile("never vacuum the <b>ballast"))
    page.get_by_role("button", name="Log it").click()
    expect(page.locator(".record")).to_contain_text("never vacuum the <b>ballast")

    page.goto("./sessions/hostile1")
    link(page, "Log an observation").click()
    page.get_by_label("Title").fill("Zeppelins are mended badly")
    press(page, "Control+Enter")
    expect(page.locator(".record h2")).to_contain_text("Zeppelins are mended badly")


def reports(page: Page) -> None:
    press(page, "g", "p")
    page.locator("[href$='/reports/sessions']").click()
    page.wait_for_url("**/reports/sessions")
    page.get_by_label("limit").fill("2")
    press(page, "Enter")
    expect(page.locator("tbody tr")).to_have_count(2)
    assert downloaded(page, link(page, "CSV")).startswith("session_id,")
    link(page, "Open its SQL").click()
    expect(page.get_by_role("textbox", name="SQL")).to_have_value(re.compile("FROM period_sessions"))


def sql(page: Page) -> None:
    def run(text: str) -> None:
        page.get_by_role("textbox", name="SQL").fill(text)
        press(page, "Control+Enter")

    page.goto("./sql")
    page.locator(".schema summary").get_by_text("sessions", exact=True).click()
    expect(page.locator(".schema [open] dt").first).to_be_visible()
    run("SELECT titel FROM sessions")
    expect(page.get_by_role("alert")).to_contain_text("did you mean")
    run("WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("stopped")
    run("SELECT :text AS said")
    page.get_by_label("text", exact=True).fill(MARKUP)
    press(page, "Enter")
    expect(page.locator("td")).to_have_text(MARKUP)
    assert downloaded(page, link(page, "CSV")).startswith("said\n")
    press(page, "Escape", "?")
    expect(page.get_by_text("Go to Sessions")).to_be_visible()


def check_example(setting: Setting) -> None:
    """The pictures in the manual, and the report as a file."""
    with setting.serving() as url, setting.visiting(url) as page:
        page.goto(f"./?week={EXAMPLE_WEEK}")
        page.screenshot(path=setting.screenshots / "serve.png")
    file = setting.screenshots / "weekly.html"
    file.write_text(setting.run("weekly", "--week", EXAMPLE_WEEK, "-p", "today=2026-12-21", "--format", "html"))
    with setting.visiting(file.as_uri()) as page:
        page.screenshot(path=setting.screenshots / "weekly.png")
        setting.check_looks(page, "weekly-file")
        for shape in ["polyline", "rect"]:
            box = page.locator(shape).first.bounding_box()
            assert box and box["width"] > 20, "a chart is missing"


def check_hostile(setting: Setting) -> None:
    with setting.serving("--allow-write", "--timeout", "120") as url:
        # To the page this is another origin, though a request that got out would reach only this server.
        add_to(setting.workspace, outside=f"http://localhost:{urlsplit(url).port}")
        with setting.visiting(url) as page:
            for name, path in VIEWS.items():
                page.goto(path)
                setting.check_looks(page, name)
        for job in [review, search, sessions, reader, long_session, observations, logging, reports, sql]:
            with setting.visiting(url) as page:
                job(page)
            print(f"{job.__name__}: ok", flush=True)
        file = setting.screenshots / "session.html"
        file.write_text(setting.run("show", "hostile1", "--format", "html"))
        with setting.visiting(file.as_uri()) as page:
            setting.check_looks(page, "session-file")


def main(chromium: str, obs: str, workspace: str, screenshots: str) -> None:
    Path(screenshots).mkdir(parents=True, exist_ok=True)
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])
        setting = Setting(browser, obs, Path(workspace), Path(screenshots).resolve())
        check_example(setting)
        check_hostile(setting)


if __name__ == "__main__":
    main(*sys.argv[1:])

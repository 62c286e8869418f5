"""A write does what the user saw, once, and nothing that was typed is lost."""

import re

from playwright.sync_api import Page, expect

from data import MARKUP, WEEK
from harness import Site, choose, follow, in_each_period, link, press, press_and_load


def test_the_queue_is_decided_by_keyboard(own_page: Page) -> None:
    page = own_page
    page.goto("./observations")
    choose(page, "Area", "<u>hangar")
    expect(page.locator(".links", has_text="Similar")).to_contain_text("Zeppelin 91")
    for number, keys, status in [
        (92, ["c"], "actioned"),
        (91, ["Tab", "Tab", "Enter"], "declined"),
        (90, ["p"], "parked"),
    ]:
        expect(page.locator(".record h2")).to_contain_text(f"Zeppelin {number} {MARKUP}")
        press(page, *keys)
        page.keyboard.insert_text(MARKUP)
        press_and_load(page, "Enter")
        expect(page.get_by_role("status")).to_have_text(f"00{number} is now {status}.")
    follow(page, link(page, "Parked"))
    expect(page.locator(".facts")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Record today").click()
    expect(page.get_by_role("status")).to_contain_text("Recorded")


@in_each_period
def test_a_double_click_logs_a_theme_once(own_page: Page, own_site: Site, period: str) -> None:
    own_page.goto(f"./?{period}")
    follow(own_page, link(own_page.locator(".task", has_text="ballast"), "Log it"))
    own_page.get_by_role("button", name="Log it").dblclick()
    expect(own_page.locator(".record")).to_contain_text("never vacuum the ballast tables <b>")
    # So does sending the same form again.
    own_page.go_back()
    follow(own_page, own_page.get_by_role("button", name="Log it"))
    assert own_site.sql("SELECT count(*) FROM observations WHERE body LIKE '%ballast%'") == ["1"]


def test_a_theme_is_dismissed_from_the_review(own_page: Page, own_site: Site) -> None:
    own_page.goto(f"./?{WEEK}")
    own_page.locator(".task", has_text="ballast").locator("summary").click()
    own_page.keyboard.insert_text("By design")
    press_and_load(own_page, "Enter")
    expect(own_page).to_have_url(re.compile(WEEK))
    expect(own_page.locator(".task", has_text="ballast")).to_have_count(0)
    assert own_site.sql("SELECT status, resolution FROM observations WHERE body LIKE '%ballast%'") == [
        "declined\tBy design"
    ]


def test_a_stale_page_writes_nothing(own_page: Page, own_site: Site) -> None:
    own_page.goto("./observations?ref=90")
    own_site.run("set", "90", "--status", "actioned", "--resolution", "Mended meanwhile")
    press(own_page, "d")
    own_page.keyboard.insert_text("Too rare")
    press_and_load(own_page, "Enter")
    expect(own_page.get_by_role("alert")).to_contain_text("it has changed")
    expect(own_page.get_by_label("Why not?")).to_have_value("Too rare")
    assert own_site.sql("SELECT resolution FROM observations WHERE number = 90") == ["Mended meanwhile"]


def test_a_reopened_entry_needs_a_new_reason(own_page: Page) -> None:
    page = own_page
    page.goto("./observations?status=all&ref=94")
    press_and_load(page, "r", "Enter")
    page.goto("./observations?ref=94")
    expect(page.locator(".facts")).not_to_contain_text("Rare")
    expect(page.locator(".prose")).to_contain_text(re.compile("Declined on 2026-04-01 and reopened .* Rare"))
    press_and_load(page, "c", " ", "Enter")
    expect(page.get_by_label("What was done?")).to_have_accessible_description("Say what was done")


def test_a_refused_form_keeps_its_text_and_marks_its_field(own_page: Page) -> None:
    page = own_page
    page.goto("./sessions/hostile1")
    follow(page, link(page, "Log an observation"))
    page.get_by_label("Title").fill("Zeppelins are mended badly")
    page.get_by_label("Targets").fill("READNE.md")
    press_and_load(page, "Control+Enter")
    expect(page.get_by_label("Targets")).to_have_accessible_description(re.compile("README.md"))
    expect(page.get_by_label("Targets")).to_be_focused()

    follow(page, link(page, "this passage"))
    page.go_back()
    expect(page.get_by_label("Title")).to_have_value("Zeppelins are mended badly")
    page.get_by_label("Targets").fill("README.md")
    press_and_load(page, "Control+Enter")
    expect(page.locator(".record h2")).to_contain_text("Zeppelins are mended badly")

    # What has been logged is no draft any more.
    page.go_back()
    expect(page.get_by_label("Targets")).to_have_value("CLAUDE.md")


def test_a_reason_waits_with_its_own_entry(page: Page) -> None:
    page.goto("./observations?ref=90")
    press(page, "d")
    page.keyboard.insert_text("Half a thought")
    follow(page, link(page.locator(".queue"), "Zeppelin 91"))
    expect(page.get_by_label("Why not?")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Why not?")).to_be_visible()
    expect(page.get_by_label("Why not?")).to_have_value("Half a thought")


@in_each_period
def test_parking_changes_no_past_week(own_page: Page, period: str) -> None:
    def chart() -> list[str]:
        own_page.goto(f"./?{period}")
        return own_page.locator(".lines title").all_text_contents()

    before = chart()
    assert "3 Open" in "".join(before) or "4 Open" in "".join(before)
    own_page.goto("./observations?ref=90")
    press(own_page, "p")
    own_page.keyboard.insert_text("release 4")
    press_and_load(own_page, "Enter")
    expect(own_page.get_by_role("status")).to_contain_text("parked")
    assert chart() == before

"""The address is the state: filters show what it says, links carry it, and Back returns to the place that was left."""

import re

import pytest
from playwright.sync_api import Page, expect

from data import SHOP, WEEK
from harness import choose, downloaded, follow, in_each_period, link, press, press_and_load, values_in

FILTERED = ["", "sessions", "rules", "reports", "reports/cost"]


def shown_filters(page: Page) -> dict[str, str]:
    fields = page.locator("form.bar :is(select, input)").all()
    return {field.get_attribute("name") or "": value for field in fields if (value := field.input_value())}


@in_each_period
@pytest.mark.parametrize("view", FILTERED)
def test_back_shows_the_filters_of_the_figures(page: Page, view: str, period: str) -> None:
    page.goto(f"./{view}?{period}")
    for label, option in [("Project", "dock"), ("Agent", "codex"), ("Week", "2026-W11")]:
        choose(page, label, option)
    assert values_in(page.url) == {"project": "dock", "agent": "codex", "week": "2026-W11"}
    for _ in range(3):
        page.go_back()
        assert shown_filters(page) == values_in(page.url)
    assert values_in(page.url) == values_in(f"?{period}")


def test_a_page_that_the_browser_kept_resets_its_filters(page: Page) -> None:
    page.goto(f"./reports/cost?{WEEK}")
    # A driven browser keeps no page for Back, so this does what one would do.
    page.get_by_label("Project").evaluate("select => { select.value = 'dock' }")
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', { persisted: true }))")
    assert shown_filters(page) == values_in(page.url)


def test_a_date_takes_the_place_of_the_week(page: Page) -> None:
    page.goto(f"./reports/cost?{WEEK}")
    with page.expect_event("load"):
        page.get_by_label("From").fill("2026-03-09")
    assert values_in(page.url) == {"since": "2026-03-09"}


@in_each_period
def test_links_carry_the_filters(page: Page, period: str) -> None:
    filters = values_in(f"?{period}&project=dock&agent=codex")
    page.goto(f"./reports/cost?{period}&project=dock&agent=codex")
    total = page.locator(".inline").first.inner_text().split()
    follow(page, link(page, "Open its SQL"))
    assert page.locator(".inline").first.inner_text().split() == total
    page.go_back()
    # The second report has no use for dates, and still hands them on.
    for name in ["Reports", "Backlog", "Reports", "Activity", "Rules", "Sessions", "Review"]:
        follow(page, link(page.locator("main" if name in ["Backlog", "Activity"] else "body"), name))
        assert values_in(page.url) == filters, name


def test_the_latest_week_is_that_of_the_filters(page: Page) -> None:
    page.goto("./?week=2026-W20&agent=codex")
    follow(page, link(page, "the latest week"))
    assert values_in(page.url) == {"agent": "codex", "week": "2026-W11"}


@in_each_period
def test_a_typed_parameter_reaches_the_csv(page: Page, period: str) -> None:
    page.goto(f"./reports/sessions?{period}&agent=codex")
    page.get_by_label("Limit").press_sequentially("2")
    name, text = downloaded(page, link(page, "CSV, times in UTC"))
    assert name == "sessions-first-rows-times-in-UTC.csv"
    assert [line[:5] for line in text.splitlines()] == ["sessi", "codex", "codex"]
    expect(page.locator("tbody tr")).to_have_count(2)


def test_removing_the_session_keeps_the_question(page: Page) -> None:
    page.goto("./sessions/hostile1")
    follow(page, link(page, "Search in it"))
    page.keyboard.insert_text("zeppelin")
    follow(page, link(page, "Session hostile1"))
    assert values_in(page.url) == {"q": "zeppelin"}
    expect(page.locator(".hits")).to_contain_text("berth")


def test_back_returns_to_the_hit_that_was_opened(page: Page) -> None:
    page.goto("./search")
    page.keyboard.insert_text("anchor")
    hit = page.locator(".hits a").nth(15)
    hit.scroll_into_view_if_needed()
    box = hit.bounding_box()
    follow(page, hit)
    page.go_back()
    expect(hit).to_be_focused()
    assert hit.bounding_box() == box


def test_back_returns_to_what_was_unfolded(page: Page) -> None:
    page.goto("./?since=2026-12-14&until=2026-12-30")
    page.locator(".shipped > details > summary").first.click()
    row = page.locator(".shipped > [open] a:visible").last
    follow(page, row)
    page.go_back()
    expect(row).to_be_focused()
    expect(row).to_be_in_viewport()


def test_back_returns_to_the_place_in_a_long_session(page: Page) -> None:
    page.goto("./sessions/lengthy1")
    for _ in range(2):
        loaded = page.locator(".turn").count()
        press(page, "End")
        expect(page.locator(f"#turn-{loaded + 1}")).to_be_attached()
    turn = page.locator(".turn-frame[data-turn='90']")
    turn.evaluate("turn => turn.scrollIntoView({ block: 'center' })")
    follow(page, link(turn, "Log an observation"))
    page.go_back()
    expect(turn).to_be_in_viewport(ratio=1)
    expect(link(turn, "Log an observation")).to_be_focused()


def test_the_editor_keeps_its_queries_and_their_parameters(page: Page) -> None:
    editor, parameter = page.get_by_role("textbox", name="SQL"), page.get_by_label("shop", exact=True)
    first = "SELECT session_id FROM sessions WHERE project = :shop ORDER BY 1 LIMIT 1"

    def run(text: str) -> None:
        editor.fill(text)
        press(page, "Control+Enter")

    page.goto("./sql")
    run(first)
    parameter.fill(SHOP)
    press(page, "Enter")
    expect(page.locator("td")).to_have_text("codex002")
    expect(parameter).to_be_focused()
    run("SELECT titel FROM sessions")
    expect(page.get_by_role("alert")).to_contain_text("did you mean")
    run(f"{first} OFFSET 1")
    expect(page.locator("td")).to_have_text("hostile1")

    editor.fill("SELECT 'not yet run'")
    parameter.fill("dock")
    follow(page, link(page, "hostile1"))
    page.go_back()
    expect(editor).to_have_value("SELECT 'not yet run'")
    expect(parameter).to_have_value("dock")
    for query in ["SELECT titel FROM sessions", first]:
        with page.expect_event("load"):
            page.evaluate("history.back()")
        expect(editor).to_have_value(query)
    expect(parameter).to_have_value(SHOP)


def test_keys_lead_through_views_and_weeks(page: Page) -> None:
    page.goto("./?week=2026-W11")
    assert not page.context.cookies(), "a cookie would reach every port"
    press_and_load(page, "[")
    expect(page).to_have_url(re.compile(WEEK))
    press_and_load(page, "g", "s")
    follow(page, link(page, "Calls"))
    press_and_load(page, "j", "Enter")
    expect(page).to_have_url(re.compile("/sessions/hostile1"))
    press(page, "?")
    expect(page.get_by_text("Go to Rules")).to_be_visible()

"""Finding a passage, reading a session, exporting it, and reading a query's rows."""

import re

import pytest
from playwright.sync_api import Page, expect

from data import LONG_SESSION_TURNS, MARKUP, SECRET, SUB_AGENT_STEPS
from harness import downloaded, follow, link, press, press_and_load


def test_search_answers_as_you_type(page: Page) -> None:
    page.goto("./reports")
    press_and_load(page, "/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("which zeppelin was nowhereword")
    expect(page).to_have_url(re.compile("nowhereword"))
    expect(page.locator(".hits")).to_contain_text(MARKUP)
    page.get_by_role("switch").check()
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("zeppelin")
    page.get_by_label("Kind").select_option("Observations")
    expect(page.locator(".hits .kind")).to_have_text(["observation"] * 5)

    page.get_by_label("Kind").select_option("All kinds")
    page.get_by_role("searchbox").fill("barnacle")
    expect(page.locator(".hits mark")).to_have_text(["barnacle"])
    press(page, "ArrowDown", "Enter")
    expect(page.locator(".focus mark")).to_have_text(["barnacle"])
    expect(page.locator(".focus mark")).to_be_in_viewport()


@pytest.mark.parametrize("mode", ["", "&exact=1"])
def test_a_hit_opens_at_its_snippet_with_whole_words_marked(page: Page, mode: str) -> None:
    page.goto(f"./search?q=not+a+git+repository&session=hugeturn{mode}")
    snippet = page.locator(".snippet").first
    expect(snippet).to_contain_text("Cause Fatal: it is not a git repository")
    expect(snippet.locator("mark")).to_have_text(["not a git repository"])
    follow(page, snippet)
    expect(page.locator(".focus p", has_text="Fatal")).to_be_in_viewport()
    expect(page.locator("mark")).to_have_text(["git", "repository", "not a", "git", "repository"])


def test_a_session_is_read_and_handed_off(page: Page) -> None:
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("./sessions/hostile1")
    expect(page.locator(".reply strong")).to_have_text("Done.")
    expect(page.locator(".diff ins")).to_have_text(MARKUP)
    expect(page.get_by_text("barnacle")).to_be_hidden()
    page.locator("summary", has_text="Bash").click()
    expect(page.get_by_text("barnacle")).to_be_visible()
    follow(page, link(page, "Hand-off"))
    for place, wanted in [(".resume", "claude --resume hostile1"), (".hand-off", "Turn 2: Now change the page")]:
        page.locator(place).get_by_role("button").click()
        expect(page.locator(place).get_by_role("button")).to_have_text("Copied")
        assert wanted in page.evaluate("navigator.clipboard.readText()")


@pytest.mark.parametrize("form", ["Markdown", "HTML"])
def test_the_export_has_the_turns_that_are_shown_or_chosen(page: Page, form: str) -> None:
    def exported() -> list[int]:
        _, text = downloaded(page, page.get_by_role("button", name=form))
        return [int(number) for number in re.findall(r"Made (\d+)\.", text)]

    page.goto("./sessions/lengthy1?turns=3-5")
    expect(page.locator(".turn")).to_have_count(3)
    assert exported() == [3, 4, 5]
    page.get_by_label("First turn").fill("2")
    page.get_by_label("Last turn").fill("3")
    assert exported() == [2, 3]
    page.goto("./sessions/hostile1")
    _, text = downloaded(page, page.get_by_role("button", name=form))
    assert "Changed." in text and SECRET not in text


def test_a_long_session_comes_as_it_is_read(page: Page) -> None:
    page.goto("./sessions/lengthy1")
    assert page.locator(".turn").count() < LONG_SESSION_TURNS / 5
    press(page, "j", "j")
    expect(page.locator(".turn-list [aria-current]")).to_contain_text("Step 3.")
    follow(page, page.locator(".turn-list a", has_text="Step 300."))
    expect(page.locator("#turn-300")).to_be_in_viewport()
    link(page, "Earlier messages").click()
    expect(page.locator("#turn-299")).to_be_attached()
    expect(page.locator("#turn-300")).to_be_in_viewport()


def test_a_huge_turn_comes_as_it_is_opened(page: Page) -> None:
    page.goto("./sessions/hugeturn")
    steps = page.locator(".sub-agent .said")
    expect(steps).to_have_count(0)
    expect(page.get_by_text("last crate")).to_have_count(0)
    page.locator(".sub-agent > summary").click()
    for _ in range(2):
        more = page.locator(".sub-agent .more[rel=next]")
        address = more.get_attribute("href")
        more.evaluate("link => link.scrollIntoView()")
        expect(page.locator(f'[href="{address}"]')).to_have_count(0)
    expect(steps).to_have_text([re.compile(rf"Hull {number + 1}\.") for number in range(SUB_AGENT_STEPS)])
    page.locator("summary", has_text="cat manifest").click()
    follow(page, link(page, "Show all of it"))
    expect(page.get_by_text("last crate")).to_be_visible()


def test_a_wide_result_says_so_and_tells_null_from_nothing(page: Page) -> None:
    page.goto("./sql?q=SELECT+*+FROM+sessions")
    expect(page.locator(".breadth")).to_contain_text(f"{page.locator('th').count()} columns")
    expect(page.locator("th").nth(4)).to_be_in_viewport()
    page.goto("./sql?q=SELECT+1234567,+NULL,+''")
    expect(page.locator("td")).to_have_text(["1,234,567", "NULL", ""])


def test_notes_stand_above_the_rows(page: Page) -> None:
    page.goto("./sql?q=SELECT+text+FROM+messages+WHERE+session_id+=+'hostile1'+OR+session_id+=+'lengthy1'")
    expect(page.get_by_role("note")).to_contain_text("cut short")
    expect(page.get_by_role("note")).to_be_in_viewport()


def test_a_query_is_stopped_and_its_text_stays_text(page: Page) -> None:
    page.goto("./sql")
    page.locator(".schema summary").get_by_text("sessions", exact=True).click()
    expect(page.locator(".schema [open] dt").first).to_be_visible()
    editor = page.get_by_role("textbox", name="SQL")
    editor.fill("WITH n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n")
    press(page, "Control+Enter")
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("alert")).to_contain_text("stopped")
    editor.fill("SELECT :text AS said")
    press(page, "Control+Enter")
    page.get_by_label("text", exact=True).fill(MARKUP)
    press(page, "Enter")
    expect(page.locator("td")).to_have_text(MARKUP)
    page.get_by_label("text", exact=True).fill("typed and not run")
    assert downloaded(page, link(page, "CSV")) == ("query.csv", "said\ntyped and not run\n")
    expect(page.locator("td")).to_have_text("typed and not run")

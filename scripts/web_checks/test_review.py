"""The weekly review and the rules say what their reports say."""

import json

from playwright.sync_api import Page, expect

from harness import Site, follow, in_each_period, link, values_in


@in_each_period
def test_the_review_has_the_figures_of_the_report(page: Page, site: Site, period: str) -> None:
    flags = [f"--{name}={value}" for name, value in values_in(f"?{period}").items()]
    report = {
        part["name"]: part["rows"] for part in json.loads(site.run("weekly", *flags, "--format=json"))["sections"]
    }
    [now], [before] = report["activity"], report["before"]
    page.goto(f"./?{period}")
    expect(page.locator(".figure b")).to_contain_text(
        [str(now["sessions"]), str(now["hours"]), f"${now['cost_usd']:.2f}"]
    )
    expect(page.locator(".figure small").first).to_contain_text(f"from {before['sessions']}")
    expect(page.locator(".review h2")).to_have_text(["What shipped", "Observations", "What went wrong", "What to do"])
    expect(page.get_by_text("Oldest open")).to_have_count(0)
    follow(page, link(page.locator(".shipped"), "Add berth 2"))
    expect(page.locator(".focus").first).to_contain_text("git commit -m 'Add berth 2'")


@in_each_period
def test_a_rule_has_its_weeks_and_its_breaches(page: Page, period: str) -> None:
    page.goto(f"./rules?{period}")
    rule = page.get_by_role("article", name="no-ballast")
    expect(rule.locator(".mark")).to_contain_text("since Mar 5")
    expect(rule.locator(".value")).to_have_text(["3", "3"] if "week" in period else ["2", "3", "1"])
    follow(page, link(rule, "breaches"))
    follow(page, page.locator(".breaches a", has_text="codex").first)
    expect(page.locator(".breach")).to_contain_text("Broke the rule no-ballast")
    expect(page.locator(".breach")).to_be_in_viewport()


def test_reports_are_listed_by_use_and_ask_in_words(page: Page) -> None:
    page.goto("./reports")
    expect(page.locator(".catalogue b")).to_contain_text(["Weekly review", "Cost", "Backlog", "Integrity"])
    follow(page, link(page, "Unused skills"))
    with page.expect_event("load"):
        page.get_by_role("switch", name="Adds the skills that no agent loads").click()
    assert values_in(page.url) == {"p.all": "1"}
    expect(page.locator("td[data-column=Enabled]").first).to_have_text("yes")
    page.goto("./skills/code-review")
    expect(page.locator(".facts div", has_text="Enabled").locator("dd")).to_have_text("Yes")

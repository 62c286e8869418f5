"""Every link of every built-in page leads somewhere, and a count leads to exactly the rows that it counted."""

import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from urllib.error import HTTPError
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from bs4 import BeautifulSoup, Tag
from playwright.sync_api import Page, expect

from data import DATES, WEEK
from harness import Site, choose, follow, in_each_period, link, values_in

VIEWS = ["", "sessions", "rules", "rules/no-ballast", "reports", "observations", "search?q=zeppelin"]
# These pages take no filters.
RECORDS = [
    "sessions/hostile1",
    "sessions/hugeturn?brief=1",
    "sessions/codex000",
    "observations?status=all",
    "observations/new?from=hostile1:1",
    "show?ref=12",
    "show?ref=CLAUDE.md",
    "show?ref=.topics/missing-sailings/001-1-times-past-midnight.trace.md",
    "skills/code-review",
    "sql",
]
SCOPES = ["", WEEK, DATES, f"{WEEK}&agent=codex", f"{DATES}&project=dock", "week=2026-W51"]
# The pages that list what was counted, and their rows.
ROWS = {r"/sessions": ".sessions tbody tr", r"/observations": ".queue li", r"/rules/[^/]+": ".breaches li"}
COUNT = re.compile(r"(?:[A-Z][a-z]+ (?:notes )?)?(\d[\d,]*)(?:[× ]|$)")
OPENER = build_opener(ProxyHandler({}))


@cache
def fetch(url: str) -> tuple[int, str]:
    try:
        with OPENER.open(url) as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def parse(url: str) -> BeautifulSoup:
    return BeautifulSoup(fetch(url)[1], "html.parser")


def links_of(site: Site, url: str) -> list[tuple[str, Tag]]:
    found = [(urldefrag(urljoin(url, str(tag["href"]))).url, tag) for tag in parse(url).select("a[href]")]
    return [(target, tag) for target, tag in found if urlsplit(target).netloc == urlsplit(site.url).netloc]


def claimed_count(tag: Tag) -> int | None:
    """The number that a link shows, or for a bar, its title."""
    title = re.search(r": (\d+) (?:broken|session)", str(tag.get("title", "")))
    found = title or COUNT.match(" ".join(tag.get_text(" ").split()))
    return int(found[1].replace(",", "")) if found else None


def listed_count(site: Site, url: str) -> int | None:
    """How many rows a list has, over all its pages. An address that opens one entry is no list."""
    route = "/" + url.removeprefix(site.url).partition("?")[0]
    rows = next((rows for pattern, rows in ROWS.items() if re.fullmatch(pattern, route)), None)
    if rows is None or "ref" in values_in(url):
        return None
    page = parse(url)
    later = page.select_one(".pager [rel=next]")
    return len(page.select(rows)) + ((listed_count(site, urljoin(url, str(later["href"]))) or 0) if later else 0)


def check_links(site: Site, pages: list[str]) -> int:
    """Gives the number of counts that were compared."""
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fetch, pages))
        links = [(page, target, tag) for page in pages for target, tag in links_of(site, page)]
        list(pool.map(fetch, {target for _, target, _ in links}))
    faults, counts = [], 0
    for page, target, tag in links:
        status, text = fetch(target)
        claimed = claimed_count(tag)
        listed = None if claimed is None else listed_count(site, target)
        counts += listed is not None
        if status != 200 or 'role="alert"' in text or "is no longer there" in text:
            faults.append(f"{page}: {target} gives {status} or a mistake")
        elif listed not in (None, claimed):
            faults.append(f"{page}: {claimed} leads to {listed} rows at {target}")
    assert not faults, "\n".join(faults).replace(site.url, "/")
    return counts


@pytest.mark.parametrize("scope", SCOPES)
def test_the_views_and_the_reports(site: Site, scope: str) -> None:
    reports = [target for target, _ in links_of(site, f"{site.url}reports?{scope}") if "/reports/" in target]
    assert len(reports) > 20
    views = [f"{site.url}{view}{'&' if '?' in view else '?'}{scope}" for view in VIEWS]
    assert check_links(site, views + reports) > 10


def test_the_records(site: Site) -> None:
    theme = site.sql("SELECT theme_ref FROM themes() LIMIT 1")[0]
    check_links(site, [site.url + path for path in [*RECORDS, f"show?ref={theme}"]])


@in_each_period
def test_and_more_opens_the_rest(page: Page, period: str) -> None:
    page.goto(f"./reports/sessions?{period}&p.limit=2")
    more = link(page.locator(".left-out"), "more")
    total = 2 + int(more.inner_text().split()[1])
    follow(page, more)
    expect(page.locator("tbody tr")).to_have_count(total)
    assert values_in(page.url).items() >= values_in(f"?{period}").items()


@in_each_period
def test_tab_counts_stay_the_same_when_clicked(page: Page, period: str) -> None:
    page.goto(f"./observations?{period}&status=closed")
    tabs = page.locator(".tabs a")
    counts = tabs.all_inner_texts()
    assert "Closed 1" in counts
    for index, count in enumerate(counts):
        follow(page, tabs.nth(index))
        expect(tabs).to_have_text(counts)
        expect(page.locator(".queue li")).to_have_count(int(count.split()[-1]))


def test_the_counts_of_a_filter_are_what_it_leaves(page: Page) -> None:
    page.goto("./observations")
    for option in page.get_by_label("Target").locator("option").all_inner_texts()[1:]:
        choose(page, "Target", option)
        expect(page.locator(".queue li")).to_have_count(int(option.rpartition("(")[2].rstrip(")")))

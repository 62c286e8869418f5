//! The report `outcomes`, and friction per use in `skill-health`.

use super::friction::Script;
use super::*;

const DAY: u32 = 24 * 60;

/// A use of `deploy` so many days after 2026-03-03.
fn uses(fixture: &Fixture, day: u32, goes_badly: bool) {
    let script = Script::new(&format!("s{day}"), day * DAY).asks("ship").loads("deploy");
    let script = if goes_badly { script.fails("make", "error: no").refused("git push", "wait") } else { script };
    script.save(fixture);
}

/// It was fixed on day 40, after five uses in 30 days of which three went badly.
fn with_a_fix() -> Fixture {
    let fixture = with_logs();
    let fields = ["status: actioned", "target: [.claude/skills/deploy/SKILL.md]", "resolved: \"2026-04-12\""];
    fixture.note(1, "Deploy pushes without asking", &fields, "The deploy skill pushed the branch unasked.");
    fixture.note(2, "The guide is out of date", &["status: open"], "");
    for (day, goes_badly) in [(9, true), (10, true), (20, true), (21, false), (22, false), (39, true), (40, true)] {
        uses(&fixture, day, goes_badly);
    }
    fixture
}

fn row(fixture: &Fixture, report: &str, columns: &str) -> String {
    columns.split(' ').map(|column| fixture.column(column, &[report])).collect::<Vec<_>>().join("|")
}

#[test]
fn a_fix_is_measured_once_each_side_has_five_uses() {
    let fixture = with_a_fix();
    for day in [41, 42, 43, 70, 71] {
        uses(&fixture, day, day == 70);
    }
    assert_eq!(row(&fixture, "outcomes", "id uses_before uses_after outcome"), "0001|5|4|too few to tell");
    uses(&fixture, 44, false);
    assert_eq!(
        row(&fixture, "outcomes", "friction_per_use_before friction_per_use_after outcome"),
        "0.6|0.2|per use: friction 0.6 → 0.2, errors 0.6 → 0.2"
    );
}

#[test]
fn only_an_entry_since_the_fix_restates_it() {
    let fixture = with_a_fix();
    for (number, date) in [(3, "date: \"2026-04-01\""), (4, "date: \"2026-05-01\"")] {
        fixture.note(number, "Deploy still pushes without asking", &[date], "It pushed the branch unasked.");
    }
    assert_eq!(row(&fixture, "outcomes", "restated_by"), "0004");
}

#[test]
fn a_skill_has_its_friction_per_use() {
    assert_eq!(row(&with_a_fix(), "skill-health", "skill uses friction friction_per_use"), "deploy|7|5|0.71");
}

#[test]
fn a_fix_to_any_target_is_measured_by_the_sessions_in_which_its_theme_came_up() {
    let fixture = with_logs();
    for day in (0..6).chain(39..52) {
        let remark = if day < 43 || day == 51 { "Never edit an applied migration." } else { "thanks" };
        Script::new(&format!("s{day}"), day * DAY).asks("go").answers("Done.").asks(remark).save(&fixture);
    }
    let fields = ["status: actioned", "target: [CLAUDE.md]", "resolved: \"2026-04-17\""];
    fixture.note(1, "Applied migrations get edited", &fields, "See `obs show s0:3`.");
    fixture.note(2, "The guide is out of date", &fields, "");
    let rows = fixture.json(&["outcomes"]);
    assert_eq!(rows[0]["outcome"], "came up in 4 of 6 sessions, then 1 of 6");
    assert_eq!([&rows[1]["id"], &rows[1]["outcome"]], ["0002", "cites no theme to count"]);
}

#[test]
fn a_fix_that_names_a_rule_gets_its_breaches_before_and_after() {
    use super::rules::{LINT, Session, with_rules};

    let fixture = with_rules(LINT);
    fixture.note(1, "Commits skip the linter", &["status: actioned", "resolved: \"2026-03-05\"", "reference: a1"], "");
    Session::new("s1", 0).asks("go").edits("a.rs").runs("git commit").save(&fixture);
    Session::new("s2", 5 * DAY).asks("go").edits("a.rs").runs("make lint").runs("git commit").save(&fixture);
    assert!(fixture.run(&["set", "1", "--rule", "lnit"]).exits(0).err.contains("no rule `lnit` yet"));
    assert_eq!(row(&fixture, "outcomes", "outcome"), "rule lnit does not exist");

    fixture.run(&["set", "1", "--rule", "lint"]).exits(0);
    let columns = "rule broken_before chances_before broken_after chances_after";
    assert_eq!(row(&fixture, "outcomes", columns), "lint|1|1|0|1");
    // The rule's own day comes before the day of the fix.
    fixture.append(".obs/rules.toml", "since = 2026-04-01");
    assert_eq!(row(&fixture, "outcomes", columns), "lint|1|2|0|0");
    fixture.run(&["set", "1", "--reference", "b2"]).exits(0);
    assert_eq!(fixture.sql("SELECT reference FROM observations"), "b2, rule:lint");
}

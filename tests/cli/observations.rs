//! Reading observations: the tables that they fill, and what `check` says of them.

use crate::fixture::{Fixture, LOG};

const LEGACY: &str = "\
# Skill Observation Log

## 2026-03-02

### Observation 1: Dated closure

**Status:** ACTIONED (2026-03-05) — check added on 2026-03-04
**Date:** 2026-03-02
**Session context:** a value that
wraps
**Skill:** release-notes (step 2); New skill candidate: tag-checker
**Type:** Internal

**Issue:** Café tags.

**Principle:** Derive ranges.

### Observation 2: Undated closure

**Status:** DECLINED — rare
**Date:** 2026-03-02
";

#[test]
fn a_log_s_entries_fill_every_table() {
    let work = Fixture::new();
    work.write("skill-observations/archive/log-2026-03-09.md", LEGACY);
    assert_eq!(
        work.sql("select id, line, status, resolved, closed_on, closed_on_source, resolution, archived from observations order by 1"),
        "0001|5|actioned|2026-03-05|2026-03-05|resolved|check added on 2026-03-04|1; 0002|18|declined|NULL|2026-03-09|archive|rare|1"
    );
    assert_eq!(
        work.sql("select ref, type, session_context, issue, improvement, principle from observations where number = 1"),
        "skill-observations/archive/log-2026-03-09.md:5|internal|a value that wraps|Café tags.|NULL|Derive ranges."
    );
    assert_eq!(work.sql("select target, kind from observation_targets"), "release-notes|skill");
    assert_eq!(work.sql("select skill from observation_proposals"), "tag-checker");
    assert_eq!(work.column("line", &["search", "wraps"]), "10");
}

#[test]
fn header_values_and_unknown_keys_are_searched_but_known_keys_are_not() {
    let work = Fixture::new();
    work.note(7, "Gate skips drafts", &["actor: heron"], "");
    assert_eq!(work.column("line", &["search", "actor", "heron"]), "9");
    assert_eq!(work.column("title", &["search", "7"]), "Gate skips drafts");
    work.run(&["search", "siblings_checked"]).exits(1);
}

#[test]
fn a_file_with_no_dialect_follows_its_store_as_that_changes() {
    let work = Fixture::new();
    work.write(format!("{LOG}/0009-plain.md"), "---\nid: 9\ntitle: No target at all\n---\n");
    let dialect = || work.sql("select dialect from observations where number = 9");
    assert_eq!(dialect(), "observer");
    let schema = work.note(1, "A schema note", &[], "");
    assert_eq!(dialect(), "schema");
    work.assert_same_as_rebuilt();
    work.write(format!("{LOG}/0002-other.md"), "---\nskill: lint\n---\n");
    assert_eq!(dialect(), "observer");
    work.remove(schema);
    work.assert_same_as_rebuilt();
}

#[test]
fn numbered_files_elsewhere_count_only_while_one_proves_a_store() {
    let work = Fixture::new();
    work.write("notes/0001-a.md", "---\ntitle: One\n---\n");
    let counts =
        || work.sql("select (select count(*) from observations), (select count(*) from stores), count(*) from files");
    assert_eq!(counts(), "0|0|0");
    work.write("notes/archive/0002-b.md", "---\nsiblings_checked: none\n---\n");
    assert_eq!(counts(), "2|1|2");
    work.append("notes/0001-a.md", "More.\n");
    assert_eq!(counts(), "2|1|2");
    work.assert_same_as_rebuilt();
    work.remove("notes/archive/0002-b.md");
    assert_eq!(counts(), "0|0|0");
    work.assert_same_as_rebuilt();
}

#[test]
fn doubled_ids_come_and_go_with_the_files() {
    let work = Fixture::new();
    let first = work.note(63, "One of two notes", &[], "");
    let codes = || work.sql("select code from problems order by path");
    assert_eq!(codes(), "");
    work.write(format!("{LOG}/63-other.md"), work.read(&first));
    assert_eq!(codes(), "duplicate-id; duplicate-id");
    work.remove(format!("{LOG}/63-other.md"));
    work.write(format!("{LOG}/archive/0063-note.md"), work.read(&first));
    assert_eq!(codes(), "restored-from-archive");
    work.assert_same_as_rebuilt();
    work.write(format!("other/{first}"), work.read(&first));
    work.remove(first);
    assert_eq!(codes(), "");
}

#[test]
fn side_files_describe_their_store() {
    let work = Fixture::new();
    work.write("skill-observations/last-review-date.txt", "2026-03-02");
    work.write("skill-observations/review-started.txt", "2026-03-09\n");
    work.write(format!("{LOG}/archive/.id-floor"), "0080-\n");
    work.write("skill-observations/skill-families.md", "## Release\n**Members:** tools:notes, tags\n");
    work.write("docs/skill-families.md", "# About families\n");
    assert_eq!(
        work.sql("select store, last_review, review_unfinished, id_floor from stores"),
        "skill-observations|2026-03-02|1|80"
    );
    assert_eq!(work.sql("select family, skill_key from skill_families order by 2"), "Release|notes; Release|tags");
    work.write("skill-observations/last-review-date.txt", "never\n");
    assert_eq!(work.sql("select last_review from stores"), "NULL");
}

#[test]
fn a_missing_target_is_found_by_check_and_never_stored() {
    let work = Fixture::new();
    work.write("docs/a.md", "");
    work.write(".claude/skills/lint/SKILL.md", "---\nname: lint\ndescription: Lints\n---\n");
    work.write(".claude/skills/lint/references/rules.md", "");
    work.note(1, "A sound title", &["target: [gone.md, 'docs/a.md:12', docs/*.md, ~/.claude/CLAUDE.md]"], "");
    work.note(2, "A closed note", &["target: [deleted.md]", "status: actioned"], "");
    let observer = "id: 3\ntitle: T\nstatus: open\ndate: 2026-03-02\nsiblings_checked: none\nskill: [lint]";
    let targets = "target_file: [references/rules.md, the top of docs/a.md, the hook settings]";
    work.write(format!("{LOG}/0003-c.md"), format!("---\n{observer}\n{targets}\n---\n"));
    assert_eq!(work.column("message", &["check"]), "`target` `gone.md` does not exist");
    assert_eq!(work.sql("select count(*) from problems"), "0");
    work.write("gone.md", "");
    assert_eq!(work.column("message", &["check"]), "");
}

#[test]
fn strict_holds_a_log_to_the_schema() {
    let work = Fixture::new();
    work.write("skill-observations/log.md", LEGACY);
    work.run(&["check"]).exits(0);
    let strict = work.run(&["check", "--strict"]).exits(1);
    assert!(strict.out.contains("log.md:18: error[missing-field]: `siblings_checked` is missing"), "{}", strict.out);
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn a_real_log_is_read_without_complaint() {
    let work = Fixture::corpus("observations/agent-skills");
    assert_eq!(
        work.sql("select count(*), count(principle), count(resolved), count(closed_on) from observations"),
        "5|5|0|2"
    );
    assert_eq!(work.column("message", &["check"]), "");
}

#[test]
fn a_header_is_found_wherever_it_was_put() {
    let fields = "id: 1\ntitle: Real title\nstatus: actioned\ntarget:\n* a.md\n";
    let indented: String = format!("---\n{fields}---\n").lines().map(|line| format!("  {line}\n")).collect();
    for top in [
        format!("---\ntags: [x]\n---\n\n\n---\n{fields}---\n"),
        format!("# Notes\n\n---\n\n---\n{fields}---\n"),
        format!("Notes\n---\n\n---\n{fields}---\n"),
        format!("```yaml\n{fields}```\n"),
        indented,
    ] {
        let fixture = Fixture::new();
        fixture.write(format!("{LOG}/0001-a.md"), format!("{top}Body."));
        let read =
            fixture.sql("SELECT title, status, target, body FROM observations JOIN observation_targets USING (ref)");
        assert_eq!(read, "Real title|actioned|a.md|Body.", "{top}");
    }
}

#[test]
fn labels_between_rules_stay_in_the_body() {
    let (fixture, body) = (Fixture::new(), "---\n\nDate: yesterday\n\n---\nmore");
    fixture.note(1, "A sound title", &[], body);
    assert_eq!(fixture.sql("SELECT body, (SELECT count(*) FROM problems) FROM observations"), format!("{body}|0"));
}

#[test]
fn a_log_s_prose_is_no_skill_and_its_checkpoints_no_principle() {
    let fixture = Fixture::new();
    let skills =
        "New skill candidate: \"tag checker\" for this — checks tags, branches; review, which was skipped, twice";
    let entry = format!(
        "### Obs 1: One\n\n**Skill:** {skills}\n\n**Principle:** Derive.\n\nCheckpoint 2026-03-03: nothing to log.\n"
    );
    fixture.write("skill-observations/log.md", entry);
    let joined = "observations JOIN observation_targets USING (ref) JOIN observation_proposals USING (ref)";
    assert_eq!(fixture.sql(&format!("SELECT target, skill, principle FROM {joined}")), "review|tag checker|Derive.");
}

#[test]
fn parking_needs_an_event_and_the_active_folder() {
    let fixture = Fixture::new();
    let path =
        fixture.note(1, "A sound title", &["status: parked", "parked_until: we need more data points to decide"], "");
    std::fs::rename(fixture.root.join(path), fixture.prepare(format!("{LOG}/archive/0001-note.md"))).unwrap();
    assert_eq!(fixture.sql("SELECT code FROM problems ORDER BY 1"), "parked-in-archive; vague-parked-until");
}

#[test]
fn a_copy_names_the_row_that_counts_for_as_long_as_both_exist() {
    let fixture = Fixture::new();
    let archive = |day: u32| format!("skill-observations/archive/log-2026-03-0{day}.md");
    for (day, title) in [(3, "Twice"), (4, "Twice"), (5, "Another with that number")] {
        fixture.write(archive(day), format!("### Observation 1: {title}\n\n**Status:** ACTIONED\n"));
    }
    let copies = || fixture.sql("SELECT copy_of FROM observations ORDER BY path");
    assert_eq!(copies(), format!("NULL; {}:1; NULL", archive(3)));
    fixture.remove(archive(5));
    fixture.assert_same_as_rebuilt();
    fixture.remove(archive(3));
    assert_eq!(copies(), "NULL");
}

#[test]
fn proposals_that_share_some_words_stay_apart() {
    let fixture = Fixture::new();
    let names = ["rules-engine elicitation", "rules-engine robustness review", "ui/api checks", "db/api checks"];
    for (number, name) in (1..).zip(names) {
        let entry = format!("### Observation {number}: One\n\n**Skill:** New skill candidate: {name}\n\n");
        fixture.append("skill-observations/log.md", entry);
    }
    assert_eq!(fixture.column("proposals", &["query", "proposals"]), "1; 1; 1; 1");
}

#[test]
fn a_line_of_the_families_that_is_not_read_is_a_problem() {
    let fixture = Fixture::new();
    fixture.write("skill-observations/skill-families.md", "- release: tag-it, and ship-it\n- lint goes with format\n");
    assert_eq!(
        fixture.sql("SELECT family, skill_key FROM skill_families ORDER BY 2"),
        "release|ship-it; release|tag-it"
    );
    assert_eq!(fixture.sql("SELECT line, code FROM problems"), "2|unread-family");
}

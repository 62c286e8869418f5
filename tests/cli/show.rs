//! `obs show`: finding a record by any of its names, and what is linked to it.

use serde_json::Value;

use crate::fixture::{Fixture, LOG};
use crate::traces::finding;

/// One column of one of a record's lists of links.
fn linked(record: &Value, list: &str, column: &str) -> String {
    let cell = |row: &Value| row[column].as_str().map_or_else(|| row[column].to_string(), String::from);
    record["links"][list].as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join("; ")
}

#[test]
fn an_observation_has_many_names() {
    let fixture = Fixture::new();
    let path = fixture.note(12, "Gate skips drafts", &[], "Seen twice.");
    for name in ["12", "0012", "#12", "work#12", &path, &format!("{path}:9")] {
        assert_eq!(fixture.column("title", &["show", name]), "Gate skips drafts", "{name}");
    }
    for name in ["13", "shop#12", "", "MISSING.md"] {
        assert_eq!(fixture.run(&["show", name, "--format", "json"]).exits(1).out, "[]\n", "{name}");
    }
}

#[test]
fn every_match_is_shown() {
    let fixture = Fixture::new();
    fixture.note(2, "In this project", &[], "");
    let log = "shop/skill-observations/log.md";
    fixture.write("shop/.git/HEAD", "");
    fixture
        .write(log, "### Observation 1: First\n\n**Status:** OPEN\n\n### Observation 2: Second\n\n**Status:** OPEN\n");
    assert_eq!(fixture.column("title", &["show", "2"]), "Second; In this project");
    assert_eq!(fixture.column("title", &["show", "shop#2"]), "Second");
    assert_eq!(fixture.column("title", &["show", log]), "First; Second");
    assert_eq!(fixture.column("title", &["show", &format!("{log}:3")]), "First");
}

#[test]
fn an_observation_leads_to_its_neighbours() {
    let fixture = Fixture::new();
    let superseded = ["status: superseded", "resolution: see 2", "target: [gate.md]"];
    fixture.note(1, "Release notes drafted from the wrong tag", &superseded, "As in observation 3, not PR #4.");
    fixture.note(2, "Wrong tag used to draft release notes", &[], "");
    fixture.note(3, "Screenshots are blurry", &["target: [gate.md]"], "");
    for (number, word) in (4..).zip(["albatross", "buffalo", "cormorant", "dormouse", "elephant", "flamingo"]) {
        fixture.note(number, &format!("The {word}"), &[], word);
    }
    let first = &fixture.json(&["show", "1"])[0];
    assert_eq!(linked(first, "targets", "target"), "gate.md");
    let lists = ["same_targets", "cites", "superseded_by", "similar"];
    assert_eq!(lists.map(|list| linked(first, list, "id")), ["0003", "0003", "0002", "0002"]);
    assert_eq!(linked(&fixture.json(&["show", "2"])[0], "supersedes", "id"), "0001");
    assert_eq!(linked(&fixture.json(&["show", "3"])[0], "cited_by", "id"), "0001");
    let csv = fixture.run(&["show", "1", "--format", "csv"]).exits(0).out;
    assert!(csv.contains(&format!(",cites,{LOG}/0003-note.md,Screenshots are blurry")), "{csv}");
}

#[test]
fn a_skill_leads_to_its_use_corrections_and_open_observations() {
    let fixture = Fixture::new();
    let path = ".claude/skills/review/SKILL.md";
    fixture.write(path, "---\nname: review\ndescription: Reviews a change\n---\nRead the diff.\n");
    let target = format!("target: [{path}]");
    fixture.note(1, "Review skips tests", &[&target], "");
    fixture.note(2, "Review was slow", &[&target, "status: actioned"], "");
    fixture.pattern("sessions", r#"{"sessionId":"s-1","activeSkills":["tools:review"]}"#);
    fixture.pattern("feedback", r#"{"type":"correction","skillName":"review","original":"a","corrected":"b"}"#);
    for name in ["review", "/tools:review", path, ".claude/skills/review"] {
        let skill = &fixture.json(&["show", name])[0];
        assert_eq!(linked(skill, "sessions", "ref"), "session:s-1", "{name}");
        assert_eq!(linked(skill, "corrections", "corrected"), "b");
        assert_eq!(linked(skill, "open_observations", "id"), "0001");
    }
}

#[test]
fn a_pattern_shows_its_data() {
    let fixture = Fixture::new();
    fixture.pattern("commands", r#"{"command":"make"}"#);
    fixture.pattern("commands", r#"{"command":"ninja"}"#);
    let file = ".planning/patterns/commands.jsonl";
    assert_eq!(fixture.json(&["show", &format!("{file}:2")])[0]["data"]["command"], "ninja");
    assert_eq!(fixture.column("line", &["show", file]), "1; 2");
}

#[test]
fn a_trace_is_shown_in_its_tree() {
    let fixture = Fixture::new();
    let root = finding(&fixture, "1.trace.md", "Root", None);
    let middle = finding(&fixture, "1-1.trace.md", "Middle", Some(("1.trace.md", &root)));
    let first = finding(&fixture, "1-1-9.trace.md", "First", Some(("1-1.trace.md", &middle)));
    finding(&fixture, "1-1-9-1.trace.md", "Leaf", Some(("1-1-9.trace.md", &first)));
    finding(&fixture, "1-1-10.trace.md", "Second", Some(("1-1.trace.md", "stale")));
    let tree = "Lineage
  Root  [self verified]  1.trace.md
  └─ ▶ Middle  [parent verified, self verified]  1-1.trace.md
     ├─ First  [parent verified, self verified]  1-1-9.trace.md
     │  └─ Leaf  [parent verified, self verified]  1-1-9-1.trace.md
     └─ Second  [parent mismatch, self verified]  1-1-10.trace.md
";
    let out = fixture.run(&["show", "1-1.trace.md"]).exits(0).out;
    assert!(out.ends_with(tree), "{out}");
    assert_eq!(linked(&fixture.json(&["show", "1-1"])[0], "lineage", "depth"), "-1; 0; 1; 2; 1");
}

#[test]
fn a_cycle_ends_and_escapes_stay_text() {
    let fixture = Fixture::new();
    finding(&fixture, "1.trace.md", "One \u{1b}[2J", Some(("2.trace.md", "todo")));
    finding(&fixture, "2.trace.md", "Two", Some(("1.trace.md", "todo")));
    let out = fixture.run(&["show", "1.trace.md"]).exits(0).out;
    assert!(out.contains("1.trace.md (a cycle)") && !out.contains('\u{1b}'), "{out}");
}

#[test]
fn links_line_up_under_the_shortest_name_that_tells_them_apart() {
    let fixture = Fixture::new();
    fixture.note(1, "Albatross", &["target: [gate.md]"], "");
    fixture.note(2, "Buffalo", &["target: [gate.md]"], "");
    fixture.note(3, "Cormorant", &["target: [gate.md]", "status: actioned"], "");
    fixture.write("shop/.git/HEAD", "");
    fixture.write("shop/skill-observations/log.md", "### Observation 3: Dormouse\n\n**Status:** OPEN\n");
    let out = fixture.run(&["show", "1"]).exits(0).out;
    assert!(out.contains("Same targets\n  0002       open      Buffalo\n  work#0003  actioned  Cormorant\n"), "{out}");
}

#[test]
fn what_copies_of_a_skill_share_reads_once() {
    let fixture = Fixture::new();
    for folder in [".claude", ".codex"] {
        fixture.write(format!("{folder}/skills/review/SKILL.md"), "---\nname: review\ndescription: Reviews\n---\n");
    }
    fixture.pattern("sessions", r#"{"sessionId":"s-1","activeSkills":["review"]}"#);
    assert_eq!(fixture.run(&["show", "review"]).exits(0).out.matches("session:s-1").count(), 1);
    assert_eq!(linked(&fixture.json(&["show", "review"])[1], "sessions", "ref"), "session:s-1");
}

#[test]
fn a_huge_payload_stays_text() {
    let fixture = Fixture::new();
    let data = format!(r#"{{"samples":[{}0]}}"#, "0,".repeat(600_000));
    fixture.pattern("commands", &data);
    let show = ["show", ".planning/patterns/commands.jsonl:1"];
    assert!(fixture.json(&show)[0]["data"] == data);
    let out = fixture.run(&show).exits(0).out;
    assert!(out.len() < 1000 && out.contains(&format!("…\n  ({} bytes;", data.len())));
}

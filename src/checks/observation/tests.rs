use super::*;
use crate::formats::observation::{log, note};

const SCHEMA: &str = "id: \"0001\"\ntitle: A sound title\nstatus: open\ntarget: [a.md]\nsiblings_checked: none\narea: docs\ndate: 2026-03-02";
const OBSERVER: &str =
    "id: 1\ntitle: Short\nstatus: open\nskill: []\nsiblings_checked: none\ndate: 2026-03-02\nresolved:";

fn listed(problems: impl IntoIterator<Item = Problem>) -> String {
    problems
        .into_iter()
        .map(|problem| format!("{} {}", problem.severity.name(), problem.code))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The problems of a sound header in which some lines are replaced or added.
fn problems(dialect: Dialect, sound: &str, changes: &str) -> String {
    let key = |line: &str| line.split(':').next().map(str::to_lowercase);
    let kept = sound.lines().filter(|line| changes.lines().all(|change| key(change) != key(line)));
    let text = format!("---\n{}\n---\n", kept.chain(changes.lines()).collect::<Vec<_>>().join("\n"));
    listed(check(&note::parse("0001-a.md", text.as_bytes()), dialect))
}

#[test]
fn each_dialect_is_held_to_its_own_rules() {
    for (changes, in_schema, in_observer) in [
        ("", "", ""),
        ("id: 1", "error invalid-field", ""),
        ("id: 0001", "warning invalid-field", ""),
        ("id: \"0002\"", "error id-mismatch", "error id-mismatch"),
        ("title: Short", "error invalid-field", ""),
        ("title: It breaks: always", "error invalid-yaml", "warning invalid-yaml"),
        ("status: done", "error unknown-status", "warning unknown-status"),
        ("Status: Open", "error misspelt-key, error invalid-field", "warning misspelt-key, warning invalid-field"),
        ("status: parked", "error missing-parked-until", "error missing-parked-until"),
        ("status: parked\nparked_until: We have more data.", "error vague-parked-until", "warning vague-parked-until"),
        ("status: parked\nparked_until: more data from the 4.0 beta", "", ""),
        ("status: declined\nresolved: 2026-03-03", "error missing-resolution", "warning missing-resolution"),
        ("status: actioned\nresolution: done", "", "warning missing-field"),
        ("date: 2026-13-45", "error invalid-date", "error invalid-date"),
        ("date: 03/04/2026", "error ambiguous-date", "warning ambiguous-date"),
        ("date: 2 March 2026", "error invalid-field", "warning invalid-field"),
        ("siblings_checked: \"\"", "error missing-field", "warning missing-field"),
        ("resolved:", "error invalid-field", ""),
        ("colour: blue\nresolved_by: me", "error unknown-key, error unknown-key", ""),
        ("proposed_skill: [a]", "error misspelt-key", "warning misspelt-key"),
        ("refrence: abc", "error misspelt-key", "warning misspelt-key"),
    ] {
        assert_eq!(problems(Dialect::Schema, SCHEMA, changes), in_schema, "{changes}");
        assert_eq!(problems(Dialect::Observer, OBSERVER, changes), in_observer, "{changes}");
    }
    for (target, expected) in [("[]", "missing-field"), ("a.md", "invalid-field"), ("[a.md, a.md]", "invalid-field")] {
        assert_eq!(problems(Dialect::Schema, SCHEMA, &format!("target: {target}")), format!("error {expected}"));
    }
}

#[test]
fn a_log_s_entry_is_only_warned() {
    let entry = log::parse(b"### Observation 1: One\n**Date:** 2026-13-45\n").entries.remove(0).observation;
    assert_eq!(listed(check(&entry, Dialect::Log)), "warning invalid-date, warning missing-field");
}

#[test]
fn a_restored_file_is_told_from_a_collision() {
    for (references, expected) in [
        (&["0063-a.md"][..], ""),
        (&["0063-a.md", "63-b.md"], "error duplicate-id, error duplicate-id"),
        (&["0063-a.md", "archive/0063-a.md"], "error restored-from-archive"),
        (&["0063-a.md", "log.md:9"], "warning duplicate-id"),
    ] {
        let holder = |reference: &&str| Holder {
            reference: reference.to_string(),
            line: 1,
            in_log: reference.contains(':'),
            archived: reference.contains('/'),
        };
        let holders: Vec<Holder> = references.iter().map(holder).collect();
        assert_eq!(listed(doubled_ids(63, &holders).into_iter().map(|(_, problem)| problem)), expected);
    }
}

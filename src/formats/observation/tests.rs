use proptest::prelude::*;

use super::side::{Family, SideFile};
use super::*;

fn entry(fields: &str) -> Observation {
    log::parse(format!("### Observation 1: A title\n\n{fields}\n").as_bytes()).entries.remove(0).observation
}

fn codes(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|problem| problem.code).collect()
}

fn shown(value: Option<impl ToString>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}

#[test]
fn only_a_date_before_the_dash_is_the_resolution_date() {
    for (marker, expected) in [
        ("OPEN — seen again 2026-03-01", "open|-|-|-"),
        ("ACTIONED (2026-03-05) — added on 2026-03-04", "actioned|2026-03-05|-|added on 2026-03-04"),
        ("declined -- settled on 2026-01-01", "declined|-|-|settled on 2026-01-01"),
        ("✅ **Superseded** 2026-03-05 - by 12", "superseded|2026-03-05|-|by 12"),
        ("ＡＣＴＩＯＮＥＤ (２０２６/３/５)", "actioned|2026-03-05|-|-"),
        ("ACTIONED [5 March 2026]", "actioned|2026-03-05|-|-"),
        (
            "ACTIONED (abc1234; live 2026-03-06 — see notes)",
            "actioned|-|2026-03-06|abc1234; live 2026-03-06 — see notes",
        ),
        ("ACTIONED (2026-03-05) — a reason that\nwraps", "actioned|2026-03-05|-|a reason that wraps"),
        ("ACTIONED — a check (2026-03-05).", "actioned|-|2026-03-05|a check (2026-03-05)."),
        ("ACTIONED — seen (2026-03-05) and fixed", "actioned|-|-|seen (2026-03-05) and fixed"),
        ("ACTIONED (2026-03-05) — done\nA remark.", "actioned|2026-03-05|-|done"),
        ("ACTIONED (2026-03-05) — done | **Type:** internal", "actioned|2026-03-05|-|done"),
        ("PARTIALLY ACTIONED (2026-03-05) — half", "open|-|-|-"),
    ] {
        let Observation { status, resolved, remarked, resolution, .. } = entry(&format!("**Status:** {marker}"));
        assert_eq!([status.name().into(), shown(resolved), shown(remarked), shown(resolution)].join("|"), expected);
    }
}

#[test]
fn a_skill_line_gives_targets_and_proposals() {
    for (line, keys, proposals) in [
        ("deploy (step 2; first half); tools:lint, `Release Notes`", "deploy lint release-notes", ""),
        ("deploy + lint-all / review — only in CI", "deploy lint-all review", ""),
        ("New skill candidate: tag-checker, which would compare tags", "", "tag-checker"),
        ("deploy; new skill candidate: `tags` (small)", "deploy", "tags"),
        ("deploy (or new skill candidate: tag-checker)", "deploy", "tag-checker"),
        ("New skill candidate: none", "", ""),
        ("lint-docs, and ship-check", "lint-docs ship-check", ""),
        ("lint (step 2) and ship; also `tag` & push", "lint ship tag push", ""),
        ("deploy — in staging and production", "deploy", ""),
        ("deploy, and the docs", "deploy -", ""),
        ("New skill candidate: rules-engine robustness review (small)", "", "rules-engine robustness review"),
        ("New skill candidate: \"plan, then act\", and more", "", "plan, then act"),
        ("New skill candidate: tag-checker that compares tags", "", "tag-checker"),
        ("New skill candidates: tagger, pusher and shipper; deploy", "deploy", "tagger pusher shipper"),
        ("All skills", "-", ""),
        ("whatever drafts the notes for us", "-", ""),
    ] {
        let entry = entry(&format!("**Skill:** {line}"));
        let found: Vec<String> = entry.targets.iter().map(|target| shown(target.skill_key.as_ref())).collect();
        assert_eq!((found.join(" "), entry.proposals.join(" ")), (keys.into(), proposals.into()), "{line}");
    }
}

#[test]
fn a_path_in_a_skill_has_its_key() {
    for path in [
        ".claude/skills/lint/SKILL.md",
        "skills/lint/",
        "see ~/skills/lint/refs/a.md",
        "skills/shared/core/lint",
        ".claude/commands/lint.md",
    ] {
        assert_eq!(skill_of_path(path).as_deref(), Some("lint"), "{path}");
    }
    for path in ["README.md", "SKILL.md", "src/skills/index.ts", ".claude/skills/", "src/commands/run.rs"] {
        assert_eq!(skill_of_path(path), None, "{path}");
    }
}

#[test]
fn an_entry_ends_before_the_next_day() {
    let text = "**Status key:** OPEN\n\n### Observation 1: One\n- **Date**: 2026-03-02\n\nText.\n**Status:** DECLINED\n\n**Status:** OPEN\n\n---\n\n## 2026-03-03\n\n## Observation #2 — Two\n#### Observation 1 again\n### Observation: Three";
    let log = log::parse(text.as_bytes());
    let [one, two] = [0, 1].map(|index| &log.entries[index].observation);
    assert_eq!((one.status, one.body.line, codes(&one.problems)), (Status::Declined, 6, vec!["duplicate-key"]));
    assert_eq!(one.head, "One\n2026-03-02\n\n");
    assert!(text[log.entries[0].bytes.clone()].ends_with("**Status:** OPEN"));
    assert_eq!((log.entries.len(), two.number, two.title.as_deref()), (2, Some(2), Some("Two")));
    assert_eq!(codes(&log.problems), ["unread-entry"]);
}

#[test]
fn the_parts_of_a_body_are_found_in_each_style() {
    for body in [
        "**Issue:** a\n\nb\n\n**Suggested improvement:** c\n\n**Principle:** d\n\n**Seen again:** e",
        "**Issue**:\na\n\nb\n**Suggested Improvement**: c\n**Principle**: d\n\n---\ne",
        "## Issue\n\na\n\nb\n\n## Suggested improvement\nc\n## Principle\nd\n## Notes\ne",
    ] {
        let note = note::parse("1-a.md", format!("---\nid: 1\n---\n{body}").replace('\n', "\r\n").as_bytes());
        assert_eq!(note.parts().map(|part| &note.body.text[part.unwrap()]), ["a\n\nb", "c", "d"]);
    }
}

#[test]
fn a_note_falls_back_on_its_name_and_heading() {
    for (text, expected) in [
        ("---\nid: obs-012-x\n# comment\nstatus: `Declined`\n---\n## Issue\n", "12|the-slug|declined|-"),
        ("# Above\n---\nid: soon\nstatus: active\n---\n", "4|Above|open|-"),
        ("# Observation 4: Twice\n\n- **Status:** actioned\n- Date: 25/03/2026\n", "4|Twice|actioned|2026-03-25"),
        ("", "4|the-slug|open|-"),
    ] {
        let note = note::parse("OBS-004-the-slug.md", text.as_bytes());
        assert_eq!(
            [shown(note.number), shown(note.title), note.status.name().into(), shown(note.date)].join("|"),
            expected
        );
    }
}

#[test]
fn side_files_give_their_one_value() {
    let family = Family { name: "Release".into(), members: vec!["notes".into(), "tags".into(), "publish".into()] };
    let families = "## Empty\n\n## Release\n**Members:** `notes`, tags (new, small),\npublish\n**Shared:** a, b\n";
    for (name, text, expected) in [
        ("last-review-date.txt", "2026-03-02", SideFile::LastReview(Some(jiff::civil::date(2026, 3, 2)))),
        ("last-review-date.txt", "never\r\n", SideFile::LastReview(None)),
        ("review-started.txt", "completed 2026-03-02\n", SideFile::ReviewStarted(false)),
        ("review-started.txt", "2026-03-02\n", SideFile::ReviewStarted(true)),
        (".id-floor", "0080-\n99\n", SideFile::IdFloor(Some(80))),
        ("skill-families.md", families, SideFile::Families(vec![family])),
    ] {
        assert_eq!(side::parse(name, text.as_bytes(), &mut Vec::new()), Some(expected));
    }
}

proptest! {
    #![proptest_config(crate::property::config(1000))]

    #[test]
    fn any_text_is_read_and_its_head_ends_where_its_body_starts(
        text in r#"(---\n|\n|\r\n?|### Observation 1: |\*\*Status:\*\* |\*\*Skill:\*\*|\*\*Issue:|status:|title: |skill: |```\n|ACTIONED|New skill candidate|- |[ é：—#*(),/"'\[\]\u{a0}]){0,30}"#,
    ) {
        let entries = log::parse(text.as_bytes()).entries.into_iter().map(|entry| entry.observation);
        for observation in entries.chain([note::parse("1-a.md", text.as_bytes())]) {
            prop_assert_eq!(observation.line + observation.head.matches('\n').count() as u32, observation.body.line);
            prop_assert!(observation.parts().into_iter().flatten().all(|part| observation.body.text.get(part).is_some()));
        }
    }
}

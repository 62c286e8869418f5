//! Reading, case by case.

use proptest::prelude::*;

use super::finding::Finding;
use super::{envelope, parse};

const CLEAN: &str = "\
# Continuity Context

- Envelope Schema: tiinex.root.v1
- Parent
  - Parent Schema: tiinex.topic.v1
  - Created At: 2026-01-01 09:00:00
  - Trace: [Slow builds](001.trace.md)
  - Origin:
    - [relative](001.trace.md)
- Current
  - Current Schema: tiinex.task.v1
  - Created At: 2026-01-02 03:04:05
  - Summary: Cache it: all of it.

---

# Café cache

## Scope

- Owner: build team

---

# Continuity Integrity

- sha256-base64url-c14n-v2
  - Towards: self
  - Value: -abc
";

/// What the tables would hold, on one line.
fn reading(bytes: &[u8]) -> String {
    let trace = parse(bytes);
    let time = trace.current("Created At").and_then(|written| envelope::created_at(written).ok());
    let envelope = [trace.schema(), time.as_deref(), trace.parent_link(), trace.current("Summary")];
    let sections = trace.outline.sections().map(|section| format!("{}={}", section.text, trace.text(&section.body)));
    let entries = trace.entries().iter().map(|entry| format!("{}={}", entry.target().unwrap_or("?"), entry.declared()));
    let known = envelope.into_iter().chain([trace.outline.title()]).map(|value| value.unwrap_or("NULL").to_owned());
    known.chain(sections).chain(entries).collect::<Vec<_>>().join("|")
}

fn fields(body: &str) -> Vec<String> {
    let outline = parse(body.as_bytes()).outline;
    let place = |found| outline.section_of(found).unwrap_or("NULL");
    outline.fields.iter().map(|found| format!("{}|{}|{}", place(found), found.field.name, found.field.value)).collect()
}

#[test]
fn every_variation_reads_as_the_clean_file() {
    let expected = "tiinex.task.v1|2026-01-02 03:04:05|001.trace.md|Cache it: all of it.|Café cache|\
                    Scope=- Owner: build team|self=-abc";
    for (from, to) in [
        ("", ""),
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n  ", "\n\t"),
        ("\n  -", "\n-"),
        ("\n  -", "\n  *"),
        ("\n\n", "\n"),
        ("- Current\n", "\n- Current:\n"),
        ("  - Trace", "      - Trace"),
        ("  - Trace", "  - Parent Trace"),
        ("[Slow builds](001.trace.md)", "001.trace.md"),
        ("- [relative](001.trace.md)", "- relative: 001.trace.md\nrace.md)"),
        ("Origin:\n    - ", "Origin: "),
        ("tiinex.task.v1", "[tiinex.task.v1](../other.schema.md)"),
        ("Current Schema", "current schema"),
        ("Summary:", "**Summary:**"),
        ("it: all", "it:\n    all"),
        ("2026-01-02 03:04:05", "2026-01-02T04:04:05+01:00"),
        ("- Current\n", "- Repairs\n  - Moved\n    - Created At: 1999-01-01 00:00:00\n- Current\n"),
        ("# Continuity Context\n", "\u{feff}\n\n# Continuity Context\n"),
        ("# Continuity Context\n", "# Notes\n\n# Continuity Context\n"),
        ("# Continuity Context\n", ""),
        ("it.\n\n---\n", "it.\n"),
        ("team\n\n---\n", "team\n"),
        ("Value: ", "Value:"),
        ("Towards: self", "Towards: [self](self)"),
    ] {
        assert_eq!(reading(CLEAN.replace(from, to).as_bytes()), expected, "{from:?} as {to:?}");
    }
    assert_eq!(
        reading(&format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()),
        expected
    );
}

#[test]
fn the_flat_envelope_has_a_schema_and_a_parent() {
    let flat =
        "# Continuity Context\n- Parent Trace: [p](../p.md)\n- Summary: Old\n- Schema: tiinex.topic.v1\n---\n# T";
    assert_eq!(reading(flat.as_bytes()), "tiinex.topic.v1|NULL|../p.md|Old|T");
}

#[test]
fn a_quoted_artifact_is_only_text() {
    let export = format!("# Reviewer Evidence\n\n## Output\n\n```md\n{CLEAN}```\n");
    let trace = parse(export.as_bytes());
    assert!(trace.envelope.is_none() && trace.footer.is_none() && trace.outline.fields.is_empty());
    assert_eq!(trace.outline.headings.len(), 2);
}

#[test]
fn text_appended_below_the_footer_is_kept() {
    let text = format!("{CLEAN}\n## Later\n\n- Seen: twice\n");
    assert_eq!(fields(&text), ["Scope|Owner|build team", "Later|Seen|twice"]);
    assert_eq!(parse(text.as_bytes()).entries().len(), 1);
}

#[test]
fn fields_are_told_from_sentences() {
    let body = "# T\n- Status: draft\n## A\n- **Bold:** one\nNext Step: two\nIt failed twice: no\n- https://x.invalid\n\
                - If it fails, retry: no\n- In Scope:\n  - logs\n  - traces\n### Deeper\n- Time: 12:30\n";
    let expected =
        ["NULL|Status|draft", "A|Bold|one", "A|Next Step|two", "A|In Scope|- logs\n- traces", "A|Time|12:30"];
    assert_eq!(fields(body), expected);
}

#[test]
fn a_field_knows_its_line_and_bytes() {
    let text = CLEAN.replace('\n', "\r\n");
    let trace = parse(text.as_bytes());
    let summary = &trace.envelope.as_ref().unwrap().current("Summary").unwrap().span;
    assert_eq!((summary.line, trace.text(summary)), (13, "Cache it: all of it."));
    let owner = &trace.outline.fields[0].field.span;
    assert_eq!((owner.line, trace.text(owner)), (21, "build team"));
}

#[test]
fn a_finding_is_its_fields_or_else_its_sections() {
    let parts = |body: &str| {
        let Finding { finding_type, finding, triage, next_step } = Finding::of(&parse(body.as_bytes()));
        [finding_type, finding, triage, next_step].map(Option::unwrap_or_default).join("|")
    };
    let labelled = "## Finding\n- Finding Type: lead\n- Finding: a\n## Triage\n- Candidate Role: b\n- Next Step: c\n";
    assert_eq!(parts(labelled), "lead|a|b|c");
    assert_eq!(parts("## Finding\n- Finding Type: lead\n\na\n## Triage\nb\n## Next Step\nc\n"), "lead|a|b|c");
}

#[test]
fn an_endless_footer_is_cut_and_reported() {
    let text = format!("{CLEAN}{}", "- x\n".repeat(20_000));
    let trace = parse(text.as_bytes());
    assert!(trace.entries().len() < 10_000);
    assert_eq!(trace.problems.iter().map(|problem| problem.code).collect::<Vec<_>>(), ["trace-too-long"]);
}

proptest! {
    #![proptest_config(crate::property::config(256))]

    #[test]
    fn damage_never_panics(
        edits in prop::collection::vec((0..CLEAN.len(), 0..12usize, "[-#:*`\\[\\]()\r\n\t é\u{a0}\u{2028}]{0,4}"), 1..8),
    ) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for (at, length, text) in edits {
            bytes.splice(at.min(bytes.len())..(at + length).min(bytes.len()), text.bytes());
        }
        reading(&bytes);
        let trace = parse(&bytes);
        Finding::of(&trace);
        crate::checks::trace::check("001.trace.md", &trace);
    }
}

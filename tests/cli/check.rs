//! `obs check`: what it prints, what it covers, and how it exits.

use crate::fixture::{Fixture, finish};
use crate::traces::finding;

/// A sound trace in `good/`, an edited one in `bad/`, and a file that is no record.
fn mixed() -> Fixture {
    let fixture = Fixture::new();
    finding(&fixture, "good/001.trace.md", "Sound", None);
    finding(&fixture, "bad/001.trace.md", "Edited", None);
    fixture.write("bad/001.trace.md", fixture.read("bad/001.trace.md").replace("## Triage", "## triage"));
    fixture.write("ba/main.rs", "");
    fixture
}

#[test]
fn problems_are_listed_with_their_place_and_a_hint() {
    let run = mixed().run(&["check"]).exits(1);
    assert_eq!(
        run.out,
        "bad/001.trace.md:11: error[missing-section]: `tiinex.discovery.finding.v1` requires the section `Triage` \
         (hint: the heading on line 22 has to be exactly `## Triage`)\n\
         bad/001.trace.md:34: error[digest-mismatch]: the `sha256-base64url-c14n-v2` digest towards `self` does not \
         match the file (hint: if the change was meant, run `obs seal` on it)\n"
    );
    assert_eq!(run.err, "checked 2 files: 2 errors\n");
}

#[test]
fn json_has_a_row_for_each_problem() {
    let fixture = mixed();
    let rows: serde_json::Value =
        serde_json::from_str(&fixture.run(&["check", "--format", "json"]).exits(1).out).unwrap();
    assert_eq!((&rows[1]["code"], &rows[1]["line"]), (&"digest-mismatch".into(), &34.into()));
    assert_eq!(fixture.json(&["check", "good"]), serde_json::json!([]));
}

#[test]
fn paths_narrow_the_check() {
    let fixture = mixed();
    for (path, code) in [("good", 0), ("ba", 0), ("ba/main.rs", 0), ("bad/", 1), ("./bad/001.trace.md", 1), (".", 1)] {
        fixture.run(&["check", path]).exits(code);
    }
    finish(fixture.command(&["check", "001.trace.md"]).current_dir(fixture.root.join("bad")), "").exits(1);
    assert!(fixture.run(&["check", "good", "missing.md"]).exits(2).err.contains("missing.md"));
}

#[test]
fn warnings_fail_only_a_strict_check() {
    let fixture = Fixture::new();
    fixture.note(1, "A sound title", &["target: [gone.md]"], "Text.");
    finding(&fixture, "unlabelled.trace.md", "Sound", None);
    assert_eq!(fixture.column("severity", &["check"]), "warning; warning");
    assert_eq!(fixture.run(&["check", "--strict"]).exits(1).out.matches(": error[").count(), 2);
}

#[test]
fn errors_fail_the_check_even_if_nobody_reads_them() {
    let fixture = Fixture::new();
    fixture.note(1, "Short", &[], "");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(fixture.command(&["check"]).stdout(writer).output().unwrap().status.code(), Some(1));
}

//! What holds for the JSON of every command.

use crate::fixture::{Fixture, LOG};

const CONTROLS: &str = "\u{7f}\u{9b}\u{202e}";

#[test]
fn controls_that_a_terminal_obeys_are_escaped() {
    let work = Fixture::new();
    work.write(format!("{LOG}/0001-note.md"), format!("---\ntitle: Note\n---\n\né{CONTROLS}\n"));
    let (payload, cache) = (format!(r#"{{"a":"{CONTROLS}"}}"#), work.home.join(format!("{CONTROLS}.db")));
    let commands: [&[&str]; 5] = [
        &["record", "contexts", &payload],
        &["show", "1"],
        &["show", ".planning/patterns/contexts.jsonl:1"],
        &["query", "select body from observations"],
        &["status", "--cache", cache.to_str().unwrap()],
    ];
    for command in commands {
        for format in ["json", "jsonl"] {
            let out = work.run(&[&["--format", format], command].concat()).exits(0).out;
            assert!(!out.contains(|c| CONTROLS.contains(c)), "{command:?}: {out:?}");
            let value: serde_json::Value = serde_json::from_str(&out).unwrap();
            assert!(value.to_string().contains(CONTROLS), "{command:?}: {out:?}");
        }
    }
}

//! The kinds of record. Each has a folder here that says where its files lie, what rows they become, what is
//! derived from those, and how a record is shown. A new kind is such a folder, a migration, and its lines here.

mod class;
mod kind;
pub mod observation;
pub mod pattern;
pub mod session;
pub mod show;
pub mod skill;
pub mod trace;

pub use class::Class;
pub use kind::Kind;

use crate::cache::Kinds;
use crate::workspace::Finders;

/// In the order in which they may claim a file: `001-a.trace.md` is a trace, even among numbered notes.
pub static FINDERS: Finders =
    Finders(&[&skill::Skills, &trace::Traces, &observation::Observations, &pattern::Patterns, &session::Transcripts]);

pub static KINDS: Kinds =
    Kinds(&[&observation::Observations, &pattern::Patterns, &skill::Skills, &trace::Traces, &session::Transcripts]);

/// Where each kind is found with no configuration, in words for the user.
pub const LOOKS_FOR: [(Kind, &str); 4] = [
    (Kind::Observation, observation::LOOKS_FOR),
    (Kind::Pattern, pattern::LOOKS_FOR),
    (Kind::Skill, skill::LOOKS_FOR),
    (Kind::Trace, trace::LOOKS_FOR),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::coverage::{Coverage, Effect};
    use crate::workspace::{Listing, Role, Workspace};

    #[test]
    fn only_a_change_that_may_touch_records_costs_a_walk() {
        let scratch = tempfile::tempdir().unwrap();
        let workspace = Workspace::at(scratch.path(), FINDERS).unwrap();
        let root = workspace.root();
        let write = |path: &str, text: &str| {
            std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            std::fs::write(root.join(path), text).unwrap();
        };
        ["observation-log/1-a.md", "src/main.rs"].iter().for_each(|path| write(path, ""));
        write(".gitignore", "target\n");
        write(".obs/config.toml", "exclude = ['vendor']\n");
        let listing = Listing::of(&workspace, None).unwrap();
        let mut coverage = Coverage::of(&workspace, &listing, &root.join("cache.db"));
        // The file that is written, the path that is reported, and how many folders are new if no walk is needed.
        let cases = [
            ("src/lib.rs", "src/lib.rs", Some(0)),
            ("src/README.md", "src/README.md", Some(0)),
            ("Makefile", "Makefile", Some(0)),
            ("src/a/b/c.json", "src/a", Some(2)),
            ("target/observation-log/1-a.md", "target", Some(0)),
            ("vendor/SKILL.md", "vendor", Some(0)),
            ("node_modules/SKILL.md", "node_modules", Some(0)),
            ("src/a/b/SKILL.md", "src/a/b/SKILL.md", None),
            ("docs/observation-log/1-a.md", "docs", None),
            ("observation-log/1-a.md", "observation-log", None),
            ("src/.ignore", "src/.ignore", None),
            ("clone/.git/HEAD", "clone", None),
            (".obs/config.toml", ".obs/config.toml", None),
        ];
        for (file, reported, expected) in cases {
            write(file, "");
            let entered = match coverage.update(&root.join(reported)) {
                Effect::Harmless { entered } => Some(entered.len()),
                Effect::ListAgain => None,
            };
            assert_eq!(entered, expected, "{file}");
        }
    }

    #[test]
    fn names_and_places_decide_what_a_file_is() {
        let cases = [
            ("skill-observations/observation-log/0001-a.md", "note in skill-observations"),
            ("skill-observations/observation-log/archive/log-2026-03-02.md", "log in skill-observations"),
            ("skill-observations/observation-log/archive/2026/7-a.md", "note in skill-observations"),
            ("skill-observations/observation-log/001-a.trace.md", "trace"),
            ("skill-observations/log.md", "log in skill-observations"),
            ("skill-observations/log.md.bak", "nothing"),
            ("skill-observations/skill-updates/log.md", "nothing"),
            ("docs/observation-log/7-a.md", "note in docs/observation-log"),
            ("docs/observation-log/INDEX.md", "nothing"),
            ("docs/observation-log/2026-03-02-a.md", "unknown-file"),
            ("docs/observations/archive/7-a.md", "note-with-header in docs/observations"),
            ("docs/adr/0002-a.md", "note-with-siblings in docs/adr"),
            ("docs/001-a.trace.md", "trace"),
            ("docs/tiinex.root.v1.md", "artifact"),
            (".planning/patterns/.ephemeral.jsonl", "log"),
            (".planning/patterns/.prune-1-a.jsonl", "nothing"),
            ("src/patterns/a.jsonl", "nothing"),
        ];
        let root = tempfile::tempdir().unwrap();
        for (path, _) in cases {
            std::fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(path), "").unwrap();
        }
        let entries = Workspace::at(root.path(), FINDERS).unwrap().list().unwrap();
        for (path, expected) in cases {
            let found = entries.iter().find(|entry| entry.path == path).map(|entry| match &entry.role {
                Role::File(file) if Kind::Observation.has(entry) => {
                    format!("{} in {}", file.name, observation::Placement::of(&entry.folder).store)
                }
                Role::File(file) => file.name.to_owned(),
                Role::Fault(problem) => problem.code.to_owned(),
            });
            assert_eq!(found.as_deref().unwrap_or("nothing"), expected, "{path}");
        }
    }
}

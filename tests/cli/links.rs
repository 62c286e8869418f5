//! A workspace's symbolic links never leave it, whatever sources the user has added.

use std::fs;
use std::path::{Path, PathBuf};

use crate::fixture::Fixture;

const SECRET: &str = "---\nname: hush\ndescription: hush-hush\n---\n";

/// A workspace, and an outside folder with one file that the user has added for transcripts.
fn with_added_folder() -> (Fixture, PathBuf) {
    let fixture = Fixture::new();
    let added = fixture.home.join("added");
    fixture.write(added.join("secret/SKILL.md"), SECRET);
    fs::create_dir(added.join("empty")).unwrap();
    fixture.run(&["source", "add", "transcript", added.to_str().unwrap()]).exits(0);
    (fixture, added)
}

fn link(fixture: &Fixture, path: impl AsRef<Path>, target: impl AsRef<Path>) {
    std::os::unix::fs::symlink(target, fixture.prepare(path)).unwrap();
}

#[test]
fn a_linked_report_or_config_is_not_read() {
    for path in [".obs/reports/weekly.sql", ".obs/config.toml"] {
        let (fixture, added) = with_added_folder();
        link(&fixture, path, added.join("secret/SKILL.md"));
        let run = fixture.run(&["query", "weekly"]).exits(2);
        assert!(run.err.contains("leads outside the workspace") && !run.err.contains("hush"), "{run:?}");
    }
}

#[test]
fn no_writer_follows_a_link_into_an_added_folder() {
    let note = ["new", "observation", "--title", "Some friction", "--target", "README.md", "--area", "docs"];
    let in_store = [&note[..], &["--store", "linked/skill-observations"]].concat();
    let writers: [(&str, &[&str]); 5] = [
        (".planning/patterns", &["record", "commands", r#"{"command":"make"}"#]),
        (".obs/reports", &["query", "--save", "mine", "SELECT 1"]),
        (".topics", &["new", "finding", "--title", "A finding", "--type", "anomaly"]),
        ("skill-observations", &note),
        ("linked", &in_store),
    ];
    for (path, args) in writers {
        let (fixture, added) = with_added_folder();
        link(&fixture, path, added.join("empty"));
        let run = fixture.run(args).exits(2);
        assert!(run.err.contains("leads outside the workspace"), "{args:?}: {run:?}");
        assert_eq!(fs::read_dir(added.join("empty")).unwrap().count(), 0, "{args:?}");
    }
}

#[test]
fn adding_a_folder_in_or_around_the_workspace_does_not_free_its_links() {
    for source in ["skills", ".."] {
        let (fixture, outside) = (Fixture::new(), Fixture::new());
        outside.write("secret/SKILL.md", SECRET);
        link(&fixture, "skills/leak", outside.root.join("secret"));
        fixture.run(&["source", "add", "skill", source]).exits(0);
        assert_eq!(fixture.sql("SELECT count(*) FROM skills"), "0", "{source}");
        assert_eq!(fixture.sql("SELECT code FROM problems WHERE path = 'skills/leak'"), "link-not-followed");
    }
}

#[test]
fn an_added_folder_that_becomes_a_link_is_not_read() {
    let (fixture, added) = with_added_folder();
    fs::create_dir(fixture.root.join("mine")).unwrap();
    fixture.run(&["source", "add", "skill", "mine"]).exits(0);
    fs::remove_dir(fixture.root.join("mine")).unwrap();
    link(&fixture, "mine", added.join("secret"));
    assert_eq!(fixture.sql("SELECT count(*) FROM skills"), "0");
    assert!(fixture.run(&["index"]).err.contains("mine: cannot be read: a symbolic link"));
}

#[test]
fn the_users_own_links_are_followed_but_not_on_through_the_workspace() {
    let (fixture, added) = with_added_folder();
    let skills = fixture.home.join("skills");
    fixture.write(fixture.home.join("dotfiles/birds/SKILL.md"), "---\nname: birds\n---\n");
    link(&fixture, skills.join("birds"), "../dotfiles/birds");
    link(&fixture, skills.join("cloned"), fixture.root.join("tool"));
    link(&fixture, "tool", added.join("secret"));
    fixture.run(&["source", "add", "skill", skills.to_str().unwrap()]).exits(0);
    assert_eq!(fixture.sql("SELECT name FROM skills"), "birds");
}

//! `obs forget`.

use std::fs;
use std::path::{Path, PathBuf};

use super::keep::{PROMPTS, clean_up, copies, files_below, global, keep, says, transcript};
use super::*;

/// The files below a folder that have a word in them, compressed or not.
fn files_with(folder: &Path, word: &str) -> Vec<PathBuf> {
    let has_word = |file: &PathBuf| {
        let bytes = fs::read(file).unwrap();
        memchr::memmem::find(&zstd::decode_all(&bytes[..]).unwrap_or(bytes), word.as_bytes()).is_some()
    };
    files_below(folder).into_iter().filter(has_word).collect()
}

#[test]
fn forgetting_deletes_every_copy_for_good_and_leaves_the_original() {
    let fixture = Fixture::new();
    says(&fixture, "abc1", 0, "one");
    says(&fixture, "abc2", 1, "two");
    let task = with(prompt("abc1", 2, "task"), json!({"isSidechain": true, "agentId": "x"}));
    fixture.write(fixture.home.join(".claude/projects/p/abc1/subagents/agent-x.jsonl"), text(&[task]));
    assert_eq!(keep(&fixture, &[]), "3");
    assert!(fixture.run(&["-g", "forget", "abc"]).exits(2).err.contains("abc1, abc2"));
    fixture.run(&["-g", "forget", "nobody"]).exits(1);
    assert!(fixture.run(&["-g", "forget", "abc1"]).exits(0).err.contains("as long as the agent has it"));
    assert_eq!((keep(&fixture, &[]), copies(&fixture).len()), ("0".into(), 1));
    assert!(transcript(&fixture, "abc1").exists());
}

#[test]
fn a_note_in_a_shared_folder_wins_on_every_machine() {
    let (laptop, desktop, shared) = (Fixture::new(), Fixture::new(), tempfile::tempdir().unwrap());
    let to = ["--to", shared.path().to_str().unwrap()];
    // Only the content of this file tells whose it is.
    laptop.write(transcript(&laptop, "renamed"), text(&[prompt("s1", 0, "zebraquartz")]));
    says(&laptop, "s2", 1, "stays");
    keep(&laptop, &[]);
    keep(&laptop, &to);
    clean_up(&laptop);
    assert_eq!(global(&laptop, PROMPTS), "s1|zebraquartz; s2|stays");
    keep(&desktop, &to);
    desktop.run(&["-g", "forget", "s1"]).exits(0);

    assert_eq!(global(&laptop, PROMPTS), "s2|stays");
    assert_eq!(files_with(&laptop.home, "zebraquartz"), copies(&laptop)[..1]);
    assert!(laptop.run(&[&["-g", "keep"], &to[..]].concat()).exits(0).err.contains("deleted 1 kept file"));
    assert_eq!([files_with(&laptop.home, "zebraquartz"), files_with(shared.path(), "zebraquartz")].concat().len(), 0);
    assert_eq!(global(&laptop, PROMPTS), "s2|stays");
}

#[test]
fn conflict_copies_and_unfinished_files_go_too() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "zebraquartz");
    says(&fixture, "s12", 1, "stays");
    keep(&fixture, &[]);
    clean_up(&fixture);
    let [forgotten, other] = <[PathBuf; 2]>::try_from(copies(&fixture)).unwrap();
    let [forgotten_bytes, other_bytes] = [&forgotten, &other].map(|copy| fs::read(copy).unwrap());
    fixture.write(other.with_file_name("s12.jsonl (1).zst"), other_bytes);
    let leave_strays = || {
        for name in ["s1.jsonl.sync-conflict-20260303.zst", "s1 (conflicted copy).jsonl.zst", "s1.jsonl-laptop.zst"] {
            fixture.write(forgotten.with_file_name(name), &forgotten_bytes);
        }
        fixture.write(forgotten.with_file_name(".syncthing.s1.jsonl.zst.tmp"), &forgotten_bytes[..20]);
        fixture.write(fixture.home.join(".local/share/obs/kept/.staging-other/.tmpAb12"), &forgotten_bytes);
    };
    // The second time, a sync service has brought them back.
    for command in [&["-g", "forget", "s1"][..], &["-g", "keep"]] {
        leave_strays();
        fixture.run(command).exits(0);
        let left = files_below(&fixture.home.join(".local/share/obs/kept"));
        let names: Vec<_> = left.iter().map(|file| file.file_name().unwrap()).collect();
        assert_eq!(names, ["s1", "s12.jsonl (1).zst", "s12.jsonl.zst"]);
    }
}

#[test]
fn the_same_short_id_clears_the_caches_after_the_original_is_deleted() {
    let fixture = Fixture::new();
    says(&fixture, "abc12345", 0, "zebraquartz");
    fixture.run(&["-g", "forget", "abc1"]).exits(0);
    fixture.run(&["-g", "index"]).exits(0);
    fs::remove_file(transcript(&fixture, "abc12345")).unwrap();
    assert!(fixture.run(&["-g", "forget", "abc1"]).exits(0).out.contains("abc12345"));
    assert_eq!(files_with(&fixture.home, "zebraquartz"), [] as [PathBuf; 0]);
}

#[test]
fn forgotten_text_is_in_no_cache() {
    let fixture = Fixture::new();
    fixture
        .write(transcript(&fixture, "s1"), text(&[with(prompt("s1", 0, "zebraquartz"), json!({"cwd": fixture.root}))]));
    let named = fixture.home.join("named.db");
    for scope in [&[][..], &["-g"], &["--cache", named.to_str().unwrap()]] {
        fixture.run(&[scope, &["index"]].concat()).exits(0);
    }
    // While another program has a cache open, changes stay in its write-ahead log.
    let reader = rusqlite::Connection::open(fixture.cache()).unwrap();
    reader.execute_batch("SELECT * FROM sessions").unwrap();
    says(&fixture, "s1", 1, "zebraquartz again");
    fixture.run(&["keep"]).exits(0);
    if cfg!(windows) {
        drop(reader);
    }
    fixture.write(fixture.home.join(".cache/obs/thesis.db"), "not a cache");
    clean_up(&fixture);
    fixture.run(&["-g", "forget", "s1"]).exits(0);
    assert_eq!(files_with(&fixture.home, "zebraquartz"), [] as [PathBuf; 0]);
    assert_eq!(fixture.read(fixture.home.join(".cache/obs/thesis.db")), "not a cache");
    fixture.run(&["-g", "forget", "s1"]).exits(0);
}

#[test]
fn a_fork_keeps_its_copy_and_is_named() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    says(&fixture, "fork", 0, "one");
    says(&fixture, "fork", 1, "two");
    keep(&fixture, &[]);
    clean_up(&fixture);
    let said = fixture.run(&["-g", "forget", "s1"]).exits(0).err;
    assert!(said.contains("stays in another file") && said.contains("fork.jsonl.zst"), "{said}");
    assert_eq!(global(&fixture, PROMPTS), "fork|one; fork|two");
}

#[test]
fn a_forgotten_title_leaves_the_kept_list_of_titles() {
    let fixture = Fixture::new();
    let list = fixture.home.join(".codex/session_index.jsonl");
    let start = |id: &str, name: &str| {
        let rollout = [vec![codex_line("session_meta", 0, json!({"id": id, "cwd": "/srv"}))], codex_turn(1, 1, id)];
        fixture.write(fixture.home.join(format!(".codex/sessions/rollout-{id}.jsonl")), text(&rollout.concat()));
        fixture.append(&list, text(&[json!({"id": id, "thread_name": name, "updated_at": time(2)})]));
    };
    let kept = fixture.home.join(".local/share/obs/kept");
    start("t1", "zebraquartz");
    start("t2", "Second");
    keep(&fixture, &[]);
    assert!(fixture.run(&["-g", "forget", "t1"]).exits(0).err.contains("session_index.jsonl"));
    assert_eq!(files_with(&kept, "zebraquartz").len(), 0);
    start("t3", "Third");
    keep(&fixture, &[]);
    assert_eq!(files_with(&kept, "zebraquartz").len(), 0);
    fs::remove_dir_all(fixture.home.join(".codex")).unwrap();
    assert_eq!(global(&fixture, "SELECT title FROM sessions ORDER BY 1"), "Second; Third");
    // The list goes with its last title, and is not named as a place where text stays.
    fixture.run(&["-g", "forget", "t2"]).exits(0);
    assert!(!fixture.run(&["-g", "forget", "t3"]).exits(0).err.contains("session_index.jsonl"));
}

#[test]
fn outputs_beside_a_transcript_are_kept_restored_and_forgotten_with_it() {
    let fixture = with_logs();
    let [main, first, second] = ["logs/abc1.jsonl", "logs/abc1/tool-results/a.txt", "logs/abc1/tool-results/b.json"];
    fixture.write(main, text(&[prompt("abc1", 0, "go")]));
    fixture.write(first, "a long output");
    fixture.write(second, "[1]");
    fixture.run(&["keep"]).exits(0);
    [main, first, second].into_iter().for_each(|file| fixture.remove(file));
    assert_eq!(fixture.sql("SELECT count(*) FROM files"), "1");

    fixture.run(&["resume", "abc1", "--restore", "--print"]).exits(0);
    assert_eq!([fixture.read(first), fixture.read(second)], ["a long output", "[1]"]);
    fixture.remove(second);
    let forgotten = fixture.run(&["forget", "abc1", "--format=json"]).exits(0).out;
    assert_eq!(forgotten.matches(".zst").count(), 3, "{forgotten}");
}

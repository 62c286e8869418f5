//! `obs keep`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::*;
use crate::fixture::{assert_same_rows, dump, rows};

pub const PROMPTS: &str = "SELECT session_id, prompt FROM turns ORDER BY 1, number";

pub fn transcript(fixture: &Fixture, session: &str) -> PathBuf {
    fixture.home.join(format!(".claude/projects/p/{session}.jsonl"))
}

pub fn says(fixture: &Fixture, session: &str, minute: u32, words: &str) {
    fixture.append(transcript(fixture, session), text(&[prompt(session, minute, words)]));
}

pub fn global(fixture: &Fixture, sql: &str) -> String {
    rows(&fixture.json(&["-g", "query", sql]))
}

/// Keeps the global scope, and gives how many files were copied.
pub fn keep(fixture: &Fixture, more: &[&str]) -> String {
    fixture.column("copied", &[&["-g", "keep"], more].concat())
}

pub fn clean_up(fixture: &Fixture) {
    fs::remove_dir_all(fixture.home.join(".claude")).unwrap();
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_path(Path::cmp).build();
    walk.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

pub fn copies(fixture: &Fixture) -> Vec<PathBuf> {
    let mut files = files_below(&fixture.home.join(".local/share/obs/kept"));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "zst"));
    files
}

fn age(file: &Path, hours: u64) {
    let file = fs::File::options().write(true).open(file).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_hours(hours)).unwrap();
}

#[test]
fn a_copy_is_the_agents_own_text_and_private() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    assert_eq!([keep(&fixture, &[]), keep(&fixture, &[])], ["1", "0"]);
    let [copy] = &copies(&fixture)[..] else { panic!("{:?}", copies(&fixture)) };
    assert!(copy.ends_with(".claude/projects/p/s1.jsonl.zst"));
    assert_eq!(zstd::decode_all(fs::File::open(copy).unwrap()).unwrap(), fs::read(transcript(&fixture, "s1")).unwrap());
    #[cfg(unix)]
    for path in copy.ancestors().take_while(|path| !path.ends_with("obs")) {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0, "{}", path.display());
    }
}

#[test]
fn a_copy_is_not_read_while_its_original_only_grows() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    keep(&fixture, &[]);
    says(&fixture, "s1", 1, "two");
    assert_eq!(global(&fixture, "SELECT count(*) FROM files"), "1");
    assert_eq!((keep(&fixture, &[]), copies(&fixture).len()), ("1".into(), 1));
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two");
}

#[test]
fn nothing_is_lost_when_the_original_shrinks_or_is_rewritten() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    says(&fixture, "s1", 1, "two");
    keep(&fixture, &[]);
    fixture.write(transcript(&fixture, "s1"), text(&[prompt("s1", 0, "one")]));
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two");
    assert!(!global(&fixture, "SELECT path FROM sessions").contains("kept"));
    assert_eq!([keep(&fixture, &[]), keep(&fixture, &[])], ["1", "0"]);
    fixture.write(transcript(&fixture, "s1"), text(&[prompt("s1", 2, "three")]));
    keep(&fixture, &[]);
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two; s1|three");
}

#[test]
fn a_workspace_has_the_copies_of_its_own_sessions() {
    let fixture = Fixture::new();
    fixture.write(transcript(&fixture, "here"), text(&[with(prompt("here", 0, "ours"), json!({"cwd": fixture.root}))]));
    says(&fixture, "away", 1, "theirs");
    assert_eq!(fixture.column("copied", &["keep"]), "1");
    assert_eq!(keep(&fixture, &[]), "1");
    clean_up(&fixture);
    assert_eq!(fixture.sql(PROMPTS), "here|ours");
    assert_eq!(global(&fixture, PROMPTS), "away|theirs; here|ours");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_name_in_a_side_file_is_kept_too() {
    let fixture = Fixture::new();
    let rollout =
        [vec![codex_line("session_meta", 0, json!({"id": "t1", "cwd": "/srv/shop"}))], codex_turn(1, 1, "go")];
    fixture.write(fixture.home.join(".codex/sessions/2026/03/03/rollout-t1.jsonl"), text(&rollout.concat()));
    keep(&fixture, &[]);
    let name = json!({"id": "t1", "thread_name": "Harbour fees", "updated_at": time(2)});
    fixture.write(fixture.home.join(".codex/session_index.jsonl"), text(&[name]));
    assert_eq!(keep(&fixture, &[]), "1");
    fs::remove_dir_all(fixture.home.join(".codex")).unwrap();
    assert_eq!(global(&fixture, "SELECT title FROM sessions"), "Harbour fees");
}

#[test]
fn automatic_keeping_spares_a_live_session_and_can_be_stopped() {
    let fixture = Fixture::new();
    keep(&fixture, &["--auto"]);
    says(&fixture, "s1", 0, "one");
    global(&fixture, PROMPTS);
    let kept = || fs::read(&copies(&fixture)[0]).unwrap();
    let first = kept();
    says(&fixture, "s1", 1, "two");
    global(&fixture, PROMPTS);
    assert_eq!(kept(), first);
    age(&transcript(&fixture, "s1"), 1);
    global(&fixture, PROMPTS);
    fixture.run(&["-g", "keep", "--no-auto"]).exits(0);
    says(&fixture, "s2", 2, "three");
    global(&fixture, PROMPTS);
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two");
}

#[test]
fn two_machines_share_a_history_through_one_folder() {
    let (laptop, desktop, shared) = (Fixture::new(), Fixture::new(), tempfile::tempdir().unwrap());
    let to = ["--to", shared.path().to_str().unwrap()];
    says(&laptop, "old", 0, "kept before");
    keep(&laptop, &[]);
    clean_up(&laptop);
    says(&laptop, "s1", 1, "on the laptop");
    says(&desktop, "s2", 2, "on the desktop");
    std::thread::scope(|threads| {
        for machine in [&laptop, &desktop, &laptop, &desktop] {
            threads.spawn(|| keep(machine, &to));
        }
    });
    assert_eq!(files_below(shared.path()).len(), 3);
    let reader = Fixture::new();
    reader.run(&["source", "add", "transcript", to[1]]).exits(0);
    let all = "old|kept before; s1|on the laptop; s2|on the desktop";
    assert_eq!([global(&laptop, PROMPTS), global(&desktop, PROMPTS), reader.sql(PROMPTS)], [all; 3]);

    laptop.run(&["-g", "forget", "s2"]).exits(0);
    assert_eq!(keep(&desktop, &to), "0");
    assert_eq!(reader.sql("SELECT session_id FROM sessions ORDER BY 1"), "old; s1");
}

#[test]
fn keeping_in_a_repository_is_worth_a_warning() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    assert!(fixture.run(&["-g", "keep", "--to", "copies"]).exits(0).err.contains("have git ignore them"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_older_copy() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    keep(&fixture, &[]);
    let mut random = fastrand::Rng::with_seed(1);
    says(&fixture, "s1", 1, &(0..200_000).map(|_| random.alphanumeric()).collect::<String>());
    fixture.run(&["-g", "index"]).exits(0);
    let failed = fixture.run_on_a_small_disk(&["-g", "keep"]).exits(2);
    assert!(failed.err.contains("cannot keep") && failed.err.contains("s1.jsonl"), "{}", failed.err);
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one");
    assert_eq!(files_below(&fixture.home.join(".local/share/obs/kept")).len(), 1);
}

#[test]
fn status_warns_of_sessions_near_deletion_until_they_are_kept() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    says(&fixture, "s2", 1, "two");
    age(&transcript(&fixture, "s1"), 25 * 24);
    let warns = || fixture.run(&["-g", "status"]).exits(0).out.contains("claude will delete 1 session ");
    assert!(warns());
    fixture.write(fixture.home.join(".claude/settings.json"), r#"{"cleanupPeriodDays": 365}"#);
    assert!(!warns());
    fixture.write(fixture.home.join(".claude/settings.json"), "{}");
    keep(&fixture, &[]);
    assert!(!warns());
}

/// Every public table of the global scope, without what tells where a row is from.
pub fn answers(fixture: &Fixture) -> Vec<String> {
    let cache = fixture.json(&["-g", "status"])["cache"]["path"].clone();
    dump(cache.as_str().unwrap(), |table, column| table != "files" && column != "path" && !column.ends_with("ref"))
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn every_agents_real_files_give_the_same_answers_once_they_are_gone() {
    let claude_and_codex = [
        ("claude/claude-code-viewer", ".claude/projects/p", ""),
        ("claude/agtrace", ".claude/projects/p", ""),
        ("codex/agtrace", ".codex/sessions", ""),
    ];
    for (sample, home, _) in agents::corpus::SAMPLES.into_iter().chain(claude_and_codex) {
        let fixture = Fixture::corpus(&format!("transcripts/{sample}"));
        fixture.copy(&fixture.root, fixture.home.join(home));
        let before = answers(&fixture);
        assert_ne!(keep(&fixture, &[]), "0", "{sample}");
        assert_eq!(keep(&fixture, &[]), "0", "{sample}");
        assert_same_rows(&answers(&fixture), &before, &format!("in {sample} with copies"));
        assert!(!global(&fixture, "SELECT path FROM _passage_hits").contains("kept"), "{sample}");
        assert!(copies(&fixture).iter().all(|copy| !copy.to_string_lossy().ends_with(".db.zst")), "{sample}");
        fs::remove_dir_all(fixture.home.join(home)).unwrap();
        assert_same_rows(&answers(&fixture), &before, &format!("in {sample} from copies"));
        assert_eq!(global(&fixture, "SELECT count(*) FROM problems"), "0", "{sample}");
    }
}

#[test]
fn a_source_that_is_gone_is_a_problem_only_if_it_was_not_kept() {
    let fixture = Fixture::new();
    let add = |session| {
        says(&fixture, session, 0, session);
        fixture.run(&["source", "add", "transcript", transcript(&fixture, session).to_str().unwrap()]).exits(0);
    };
    add("kept");
    fixture.run(&["keep"]).exits(0);
    add("lost");
    clean_up(&fixture);
    assert_eq!(fixture.sql(PROMPTS), "kept|kept");
    assert_eq!(fixture.sql("SELECT path LIKE '%lost.jsonl' FROM problems"), "1");
}

#[test]
fn the_versions_of_a_rewound_session_are_in_order_of_time() {
    let fixture = Fixture::new();
    for prompts in [&[(0, "one"), (1, "two"), (2, "three")][..], &[(0, "one"), (3, "four")]] {
        let lines: Vec<_> = prompts.iter().map(|(minute, words)| prompt("s1", *minute, words)).collect();
        fixture.write(transcript(&fixture, "s1"), text(&lines));
        keep(&fixture, &[]);
    }
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two; s1|three; s1|four");
    assert!(!global(&fixture, "SELECT path FROM sessions").contains("kept"));
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two; s1|three; s1|four");
}

#[test]
fn keep_and_forget_count_their_own_work_when_syncs_keep_too() {
    let fixture = Fixture::new();
    says(&fixture, "one", 0, "first");
    assert_eq!(keep(&fixture, &["--auto"]), "1");
    says(&fixture, "two", 1, "second");
    assert_eq!(keep(&fixture, &[]), "1");
    says(&fixture, "three", 2, "third");
    assert!(fixture.run(&["-g", "forget", "three"]).exits(0).out.starts_with("There is no kept copy"));
}

#[test]
fn a_kept_session_outranks_the_compaction_file_that_outlives_it() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    says(&fixture, "s1", 1, "two");
    let repeated = with(prompt("s1", 0, "one"), json!({"isSidechain": true, "agentId": "acompact-1"}));
    fixture.write(fixture.home.join(".claude/projects/p/s1/subagents/agent-acompact-1.jsonl"), text(&[repeated]));
    let before = answers(&fixture);
    keep(&fixture, &[]);
    fixture.remove(transcript(&fixture, "s1"));
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two");
    assert_same_rows(&answers(&fixture), &before, "from the copy");
}

#[test]
fn keep_repairs_a_damaged_copy_while_it_can_and_else_says_so() {
    let fixture = Fixture::new();
    let damages: [fn(&mut Vec<u8>); 3] = [|bytes| bytes.truncate(40), |bytes| bytes[30] ^= 1, Vec::clear];
    let damage = |how: fn(&mut Vec<u8>)| {
        let copy = &copies(&fixture)[0];
        let (mut bytes, modified) = (fs::read(copy).unwrap(), copy.metadata().unwrap().modified().unwrap());
        how(&mut bytes);
        fs::write(copy, bytes).unwrap();
        fs::File::options().write(true).open(copy).unwrap().set_modified(modified).unwrap();
    };
    says(&fixture, "s1", 0, "go");
    keep(&fixture, &[]);
    for (minute, how) in (1..).zip(damages) {
        for grows in [false, true] {
            damage(how);
            if grows {
                says(&fixture, "s1", minute, "go");
            }
            assert_eq!(fixture.run(&["-g", "keep"]).exits(0).err, "obs: repaired 1 damaged file\n", "{minute} {grows}");
        }
    }
    let spare = fixture.home.join("spare");
    keep(&fixture, &["--to", spare.to_str().unwrap()]);
    clean_up(&fixture);
    damage(damages[0]);
    assert_eq!(global(&fixture, "SELECT count(*) FROM turns"), "4");
    assert_eq!((keep(&fixture, &[]), copies(&fixture).len()), ("1".into(), 1));
    fixture.run(&["source", "remove", spare.to_str().unwrap()]).exits(0);
    assert_eq!(global(&fixture, "SELECT count(*) FROM turns"), "4");
    damage(damages[1]);
    assert!(fixture.run(&["-g", "keep"]).exits(2).err.contains("s1.jsonl.zst is damaged"));
}

#[test]
fn a_copy_is_read_however_well_it_packs_and_in_utf16_too() {
    let fixture = Fixture::new();
    says(&fixture, "s1", 0, "one");
    fixture.append(transcript(&fixture, "s1"), format!("{}\n", " ".repeat(1 << 20)).repeat(65));
    says(&fixture, "s1", 1, "two");
    let wide = format!("\u{feff}{}", text(&[prompt("s2", 2, "three")]));
    fixture.write(transcript(&fixture, "s2"), wide.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    keep(&fixture, &[]);
    clean_up(&fixture);
    assert_eq!(global(&fixture, PROMPTS), "s1|one; s1|two; s2|three");
}

#[test]
fn keep_remembers_the_automatic_folder_and_every_answer_misses_it() {
    let fixture = Fixture::new();
    let [drive, away, once] = ["drive", "away", "once"].map(|name| fixture.home.join(name));
    let folder = || PathBuf::from(fixture.column("folder", &["-g", "keep"]));
    says(&fixture, "s1", 0, "one");
    keep(&fixture, &["--auto", "--to", drive.to_str().unwrap()]);
    fixture.run(&["-g", "keep", "--no-auto"]).exits(0);
    assert_eq!(folder(), drive);
    keep(&fixture, &["--to", once.to_str().unwrap()]);
    assert_eq!(folder(), drive);

    fs::rename(&drive, &away).unwrap();
    for leaves_a_mount_point in [false, true] {
        if leaves_a_mount_point {
            fs::create_dir(&drive).unwrap();
        }
        assert!(fixture.run(&["-g", "keep"]).exits(0).err.contains("drive is missing, so the copies go to"));
        assert_eq!((copies(&fixture).len(), files_below(&drive).len()), (1, 0));
        for command in [&["-g", "cost"][..], &["cost"]] {
            assert!(fixture.run(command).exits(0).err.contains("drive/: the sessions kept here are missing"));
        }
        fixture.run(&["check", "--strict"]).exits(0);
    }
    fixture.run(&["source", "remove", drive.to_str().unwrap()]).exits(0);
    assert_eq!(fixture.run(&["-g", "keep"]).exits(0).err, "");
}

#[test]
fn the_first_releases_automatic_folder_is_remembered() {
    let fixture = Fixture::new();
    let shared = fixture.home.join("shared");
    fs::create_dir_all(shared.join("v1-machine-1")).unwrap();
    let settings =
        format!("agents = false\nkept_in = [{shared:?}]\n[[auto_keep]]\nscope = \"global\"\nto = {shared:?}\n");
    fixture.write(fixture.home.join(".config/obs/machine.toml"), settings);
    fixture.run(&["-g", "keep", "--no-auto"]).exits(0);
    assert_eq!(PathBuf::from(fixture.column("folder", &["-g", "keep"])), shared);
}

#[test]
fn an_older_version_adds_its_lost_turns_but_no_old_title_and_no_scrubbed_text() {
    let fixture = Fixture::new();
    let title = |title: &str| json!({"type": "custom-title", "sessionId": "s1", "customTitle": title});
    fixture
        .write(transcript(&fixture, "s1"), text(&[prompt("s1", 0, "hunter2"), title("Old"), prompt("s1", 1, "two")]));
    keep(&fixture, &[]);
    fixture.write(transcript(&fixture, "s1"), text(&[prompt("s1", 0, "gone"), prompt("s1", 2, "three"), title("New")]));
    for step in [|_: &Fixture| (), |fixture: &Fixture| _ = keep(fixture, &[]), clean_up] {
        step(&fixture);
        assert_eq!(global(&fixture, PROMPTS), "s1|gone; s1|two; s1|three");
        assert_eq!(global(&fixture, "SELECT title FROM sessions"), "New");
        fixture.run(&["-g", "search", "hunter2"]).exits(1);
    }
}

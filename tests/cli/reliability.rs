//! Crowds, crashes, damage and odd files.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;
use std::time::Duration;

use crate::fixture::{DAMAGE_NOTE, Fixture, LOG, finish};

const COUNT: &str = "SELECT count(*) FROM observations";

fn many(count: u32) -> Fixture {
    let fixture = Fixture::new();
    (1..=count).for_each(|number| {
        _ = fixture.note(number, &format!("Friction number {number}"), &[], &"Some words. ".repeat(40))
    });
    fixture
}

#[test]
fn a_crowd_with_writers_and_rebuilds_all_get_right_answers() {
    let fixture = many(60);
    std::thread::scope(|scope| {
        for member in 0..32 {
            let fixture = &fixture;
            scope.spawn(move || match member % 8 {
                0 => drop(fixture.run(&["index", "--rebuild"]).exits(0)),
                1 => drop(fixture.run(&["record", "commands", r#"{"command":"make"}"#]).exits(0)),
                2 => assert_eq!(
                    fixture.run(&["--no-sync", "--format=tsv", "query", COUNT]).exits(0).out,
                    "count(*)\n60\n"
                ),
                _ => assert_eq!(fixture.sql(COUNT), "60"),
            });
        }
    });
    assert_eq!(fixture.sql("SELECT count(*) FROM commands"), "4");
}

#[test]
fn one_that_has_to_wait_says_so() {
    let fixture = many(1);
    let lock = fs::File::open(format!("{}.lock", fixture.cache().display())).unwrap();
    lock.lock().unwrap();
    let mut child = fixture.command(&["index"]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut said = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut said).unwrap();
    assert!(said.contains("waiting for another obs"), "{said}");
    drop(lock);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_reader_keeps_its_snapshot_through_a_sync_and_a_rebuild() {
    let fixture = many(3);
    let reader = rusqlite::Connection::open(fixture.cache()).unwrap();
    let count = || reader.query_row(COUNT, [], |row| row.get::<_, i64>(0)).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    assert_eq!(count(), 3);
    fixture.note(4, "One more friction", &[], "");
    assert_eq!(fixture.sql(COUNT), "4");
    fixture.run(&["index", "--rebuild"]).exits(0);
    assert_eq!(count(), 3);
    reader.execute_batch("COMMIT").unwrap();
    assert_eq!(count(), 4);
}

#[test]
fn the_run_after_a_kill_is_right() {
    let fixture = many(150);
    for (round, delay) in (200..).zip([2, 15, 40, 70, 110, 160]) {
        fixture.note(round, "Added in this round", &[], "");
        let args: &[&str] = if round % 2 == 0 { &["index", "--rebuild"] } else { &["index"] };
        let mut child = fixture.command(args).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(fixture.sql("SELECT count(*) FROM search('added')"), (round - 199).to_string());
    }
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_damaged_cache_heals() {
    let fixture = many(40).expecting_damage();
    let cache = fixture.cache();
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.truncate(9000),
        |bytes| bytes.clear(),
        |bytes| bytes.fill(7),
        |bytes| bytes[200_000..].fill(0xa5),
    ];
    for damage in damages {
        let mut bytes = fs::read(&cache).unwrap();
        damage(&mut bytes);
        fs::write(&cache, bytes).unwrap();
        assert_eq!(
            fixture.sql("SELECT count(body), (SELECT count(*) FROM search('words')) FROM observations"),
            "40|40"
        );
    }
}

#[test]
fn a_cache_with_a_bad_header_or_missing_parts_heals() {
    let fixture = many(2).expecting_damage();
    let cache = fixture.cache();
    let heals = |count: u32| {
        fixture.note(count, "One more friction", &[], "");
        assert_eq!(fixture.sql("SELECT count(*) FROM search('friction')"), count.to_string());
    };
    for (count, offset) in (3..).zip([18, 47]) {
        let mut bytes = fs::read(&cache).unwrap();
        bytes[offset] = 0x77;
        fs::write(&cache, bytes).unwrap();
        heals(count);
    }
    for (count, sql) in
        (5..).zip(["UPDATE _state SET documents = 'x'", "DELETE FROM _search_config", "DROP TABLE _shapes"])
    {
        rusqlite::Connection::open(&cache).unwrap().execute_batch(sql).unwrap();
        heals(count);
    }
}

#[test]
fn a_rebuild_after_a_failed_sync_names_the_cause() {
    let fixture = many(1).expecting_damage();
    rusqlite::Connection::open(fixture.cache()).unwrap().execute_batch("DROP TABLE _shapes").unwrap();
    fixture.note(2, "One more friction", &[], "");
    let said = fixture.run(&["index"]).exits(0).err;
    assert!(said.contains(&format!("{DAMAGE_NOTE} (no such table: _shapes)")), "{said}");
}

#[test]
fn damage_in_mid_query_reruns_unless_rows_have_left() {
    let fixture = many(300).expecting_damage();
    fixture.note(301, "The last note", &[], "needle-in-the-last-page");
    let damage = || {
        let (cache, page) = (fixture.cache(), 16384);
        let mut bytes = fs::read(&cache).unwrap();
        let at = memchr::memmem::find(&bytes, b"needle-in-the-last-page").unwrap() / page * page;
        bytes[at..at + page].fill(0xa5);
        fs::write(cache, bytes).unwrap();
    };
    damage();
    assert_eq!(fixture.sql("SELECT count(body) FROM observations"), "301");
    damage();
    let args = ["query", "--format", "jsonl", "SELECT body FROM observations"];
    assert!(fixture.run(&args).exits(2).err.contains("the output is incomplete"));
    assert_eq!(fixture.run(&args).exits(0).out.lines().count(), 301);
}

#[test]
fn a_query_that_fails_like_damage_leaves_a_sound_cache_alone() {
    let fixture = many(40);
    let cache = fixture.cache();
    fixture.note(1, "Changed after the build", &[], "Other words.");
    fixture.run(&["index"]).exits(0);
    let before = fs::read(&cache).unwrap();
    let run = fixture
        .run(&["query", "SELECT snippet(_search, 0, '', '', '', 3) FROM _search('changed OR friction')"])
        .exits(2);
    assert!(run.err.contains("the cache is sound") && !run.err.contains("rebuilding"), "{run:?}");
    for sql in
        ["SELECT * FROM search(CAST(x'ff' AS TEXT))", "SELECT * FROM similar(x'00', 'a')", "SELECT x'ff' REGEXP 1"]
    {
        assert!(!fixture.run(&["query", sql]).err.contains("rebuilding"), "{sql}");
    }
    assert!(fs::read(&cache).unwrap() == before);
}

#[test]
fn every_answer_says_when_a_limit_left_records_out() {
    let huge = vec![b'a'; (16 << 20) + 1];
    // The errors of the first entries must not crowd the limit out of the file's problems.
    let long = ["### Observation 1: a\n**Date:** never\n".repeat(200), "\n".repeat(500_000)].concat();
    for (path, bytes, said) in [
        ("skill-observations/log.md", &huge[..], "log.md: this file is larger than the limit"),
        ("observations/0001-a.md", &huge[..], "0001-a.md: this file is larger than the limit"),
        ("skill-observations/log.md", (long + "### Observation 2: b\n").as_bytes(), "log.md: the log has more than"),
    ] {
        let fixture = Fixture::new();
        fixture.pattern("commands", r#"{"command":"make"}"#);
        fixture.write(path, bytes);
        let run = fixture.run(&["query", "backlog"]).exits(0);
        assert!(run.err.contains(said), "{path}: {}", run.err);
    }
}

#[test]
fn a_cache_of_another_version_or_workspace_is_rebuilt() {
    let (fixture, other) = (many(2), many(3));
    let cache = fixture.home.join("shared.db");
    let count = |fixture: &Fixture| {
        fixture.column("count(*)", &["--no-sync", "--cache", cache.to_str().unwrap(), "query", COUNT])
    };
    assert_eq!([count(&fixture), count(&other), count(&fixture)], ["2", "3", "2"]);
    rusqlite::Connection::open(&cache)
        .unwrap()
        .execute_batch("DROP VIEW observations; PRAGMA user_version = 99")
        .unwrap();
    assert_eq!(count(&fixture), "2");
}

#[test]
fn a_file_that_is_not_ours_is_left_alone() {
    let fixture = many(1);
    fixture.write("thesis.txt", "my thesis");
    rusqlite::Connection::open(fixture.root.join("mine.db")).unwrap().execute_batch("CREATE TABLE mine (x)").unwrap();
    for name in ["thesis.txt", "mine.db"] {
        let before = fs::read(fixture.root.join(name)).unwrap();
        let refuses =
            || assert!(fixture.run(&["--cache", name, "index", "--rebuild"]).exits(2).err.contains("not an obs cache"));
        refuses();
        assert!(!fixture.root.join(format!("{name}.lock")).exists());
        // As if a cache had once been there.
        fixture.write(format!("{name}.lock"), "");
        refuses();
        assert_eq!(fs::read(fixture.root.join(name)).unwrap(), before);
    }
}

#[test]
fn a_rebuild_leaves_no_trace_of_deleted_text() {
    let fixture = many(30);
    let secret = fixture.note(31, "Holds a password", &[], "hunterhunter");
    let cache = fixture.cache();
    let holds = || {
        let files = fs::read_dir(cache.parent().unwrap()).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
        memchr::memmem::find(&files.collect::<Vec<_>>().concat(), b"hunterhunter").is_some()
    };
    assert!(holds());
    fixture.remove(secret);
    fixture.run(&["search", "hunterhunter"]).exits(1);
    fixture.run(&["index", "--rebuild"]).exits(0);
    assert!(!holds());
}

#[test]
fn input_past_the_limits_becomes_a_problem() {
    let fixture = many(1);
    fixture.write(format!("{LOG}/0002-huge.md"), vec![b'a'; (16 << 20) + 1]);
    fixture.pattern("commands", r#"{"command":"before"}"#);
    fixture.append(".planning/patterns/commands.jsonl", [vec![b'a'; (64 << 20) + 1], vec![b'\n']].concat());
    fixture.pattern("commands", r#"{"command":"after"}"#);
    // Frames may follow each other, so a small file can hold most of a gigabyte.
    fixture
        .write("logs/bomb.jsonl.zst", zstd::encode_all(std::io::repeat(b'\n').take(16 << 20), 1).unwrap().repeat(60));
    fixture.run(&["source", "add", "transcript", "logs"]).exits(0);
    let refused = format!(".planning/patterns/commands.jsonl|2; logs/bomb.jsonl.zst|1; {LOG}/0002-huge.md|1");
    assert_eq!(fixture.sql("SELECT path, line FROM problems WHERE code = 'too-large' ORDER BY 1"), refused);
    assert_eq!(fixture.sql("SELECT command FROM commands ORDER BY 1"), "after; before");
    fixture.run(&["check", "logs"]).exits(0);
}

#[test]
fn a_cache_folder_that_cannot_be_made_gives_way_to_a_temporary_one() {
    let fixture = many(1);
    fixture.write(fixture.home.join(".cache"), "a file in the way");
    let run = finish(fixture.command(&["query", COUNT]).env("TMPDIR", &fixture.home), "").exits(0);
    assert!(run.err.contains("using a temporary cache") && run.out.contains('1'), "{run:?}");
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;

    #[test]
    fn odd_entries_are_reported_and_stop_nothing() {
        let fixture = many(1);
        let log = fixture.root.join(LOG);
        assert!(Command::new("mkfifo").arg(log.join("0002-pipe.md")).status().unwrap().success());
        symlink("nowhere", log.join("0003-dangling.md")).unwrap();
        symlink("0004-self.md", log.join("0004-self.md")).unwrap();
        for name in [b"0005-\xfe.md", b"0005-\xff.md"] {
            fs::write(log.join(OsStr::from_bytes(name)), "---\ntitle: An odd name\n---\n").unwrap();
        }
        assert_eq!(
            fixture.sql("SELECT substr(path, 36) FROM observations ORDER BY 1"),
            r"0001-note.md; 0005-\xfe.md; 0005-\xff.md"
        );
        let codes = "SELECT code FROM problems WHERE code IN ('not-a-file', 'link-not-followed', 'odd-file-name') ORDER BY path";
        assert_eq!(
            fixture.sql(codes),
            "not-a-file; link-not-followed; link-not-followed; odd-file-name; odd-file-name"
        );
    }

    #[test]
    fn the_cache_and_its_side_files_are_private() {
        let fixture = many(1);
        let reader = rusqlite::Connection::open(fixture.cache()).unwrap();
        reader.query_row(COUNT, [], |_| Ok(())).unwrap();
        let files = fs::read_dir(fixture.cache().parent().unwrap()).unwrap();
        let modes: Vec<u32> =
            files.map(|file| file.unwrap().metadata().unwrap().permissions().mode() & 0o777).collect();
        assert_eq!(modes, [0o600; 5]);
    }

    #[test]
    fn what_cannot_be_read_is_reported_until_it_can() {
        let fixture = many(2);
        fixture.pattern("commands", r#"{"command":"make"}"#);
        let chmod = |path: &std::path::Path, mode| fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        // Permissions do not hold root back, so root runs a copy of the program as `nobody`.
        let program = fixture.home.join("obs");
        assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_obs")).arg(&program).status().unwrap().success());
        chmod(fixture.home.parent().unwrap(), 0o755);
        chmod(&fixture.home, 0o777);
        let attempt = || {
            let mut command = Command::new(&program);
            command.args(["query", "--format=csv", "SELECT count(*) AS n FROM search('friction OR make')"]);
            command.current_dir(&fixture.root).env_clear().env("HOME", &fixture.home);
            if rustix::process::geteuid().is_root() {
                command.uid(65534).gid(65534);
            }
            finish(&mut command, "")
        };
        let run = || attempt().exits(0);
        let hidden = [fixture.root.join(LOG).join("0001-note.md"), fixture.root.join(".planning")];
        hidden.iter().for_each(|path| chmod(path, 0));
        for partial in [run(), run()] {
            assert!(
                partial.err.contains("0001-note.md: cannot be read")
                    && partial.err.contains(".planning: cannot be read"),
                "{partial:?}"
            );
            assert_eq!(partial.out.lines().last(), Some("1"));
        }
        hidden.iter().for_each(|path| chmod(path, 0o755));
        let whole = run();
        assert_eq!((whole.out.lines().last(), whole.err.as_str()), (Some("3"), ""));

        let config = fixture.prepare(fixture.home.join(".config/obs/workspaces"));
        chmod(config.parent().unwrap(), 0);
        assert!(attempt().exits(2).err.contains("Permission denied"));
        chmod(config.parent().unwrap(), 0o755);
    }

    #[test]
    fn a_full_disk_is_a_clear_failure_and_the_next_run_is_right() {
        let fixture = many(200);
        let run = fixture.run_on_a_small_disk(&["index"]).exits(2);
        assert!(run.err.starts_with("obs: cannot write the cache"), "{}", run.err);
        assert!(run.err.contains("limit on the size of a file"), "{}", run.err);
        assert_eq!(fixture.sql(COUNT), "200");
    }

    #[test]
    fn a_cache_that_is_up_to_date_is_read_with_no_room_to_write() {
        let fixture = many(2);
        let cache = fixture.cache();
        let count =
            |flags: &[&str]| fixture.run_with_file_limit(0, &[flags, &["--format=tsv", "query", COUNT]].concat());
        assert_eq!(count(&[]).exits(0).out, "count(*)\n2\n");
        fixture.note(3, "One more friction", &[], "");
        assert!(count(&[]).exits(2).err.contains("limit on the size of a file"));
        assert_eq!(count(&["--no-sync"]).exits(0).out, "count(*)\n2\n");

        // As after a crash, the last sync is in the write-ahead log alone.
        let reader = rusqlite::Connection::open(cache).unwrap();
        reader.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
        reader.query_row(COUNT, [], |_| Ok(())).unwrap();
        fixture.run(&["index"]).exits(0);
        drop(reader);
        assert_eq!(count(&[]).exits(0).out, "count(*)\n3\n");
    }
}

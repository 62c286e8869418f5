//! Text that is not UTF-8: it is indexed and reported, and no writer takes it or changes it. Colour codes too.

use std::fs::{self, File};

use crate::fixture::Fixture;

const RUSSIAN_IN_WINDOWS_1251: &[u8] = b"\xcf\xf0\xe8\xe2\xe5\xf2";
const NEW_NOTE: &str = "new observation --title Another --target README.md --area a --body -";

/// The exit code and standard error of a command that is given these bytes.
fn run_with_bytes(work: &Fixture, command: &str, input: &[u8]) -> (Option<i32>, String) {
    let location = work.home.join("input");
    fs::write(&location, input).unwrap();
    let mut command = work.command(&command.split(' ').collect::<Vec<_>>());
    let output = command.stdin(File::open(location).unwrap()).stderr(std::process::Stdio::piped()).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn standard_input_is_refused_unless_it_is_whole_text() {
    let work = Fixture::new();
    work.write("README.md", "");
    let too_large = vec![b' '; (16 << 20) + 1];
    for command in [NEW_NOTE, "new finding --title A --finding -", "record contexts", "query -", "watch -"] {
        let (code, error) = run_with_bytes(&work, command, RUSSIAN_IN_WINDOWS_1251);
        assert!(code == Some(2) && error.contains("line 1: some bytes are not valid UTF-8"), "{command}: {error}");
        let (code, error) = run_with_bytes(&work, command, &too_large);
        assert!(code == Some(2) && error.contains("larger than the limit"), "{command}: {error}");
    }
    assert_eq!(work.sql("select count(*) from files"), "0");
}

#[test]
fn standard_input_may_be_utf16_with_a_mark() {
    let work = Fixture::new();
    let input: Vec<u8> = "\u{feff}Привет".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run_with_bytes(&work, "new finding --title A --finding -", &input).0, Some(0));
    assert_eq!(work.sql("select count(*) from traces where body like '%Finding: Привет%'"), "1");
}

#[cfg(unix)]
#[test]
fn the_hint_converts_the_file_once_and_keeps_the_original() {
    let (work, path) = (Fixture::new(), format!("{}/0001-it's $(a) note.md", crate::fixture::LOG));
    let original = b"---\ntitle: Caf\xe9\n---\n";
    work.write(&path, original);
    assert_eq!(work.sql("select title from observations"), "Caf\u{fffd}");
    let hint = work.sql("select hint from problems where code = 'encoding'");
    let command = &hint[hint.find("(f=").unwrap()..];
    for succeeds in [true, false] {
        let run = std::process::Command::new("sh").args(["-c", command]).current_dir(&work.root).output().unwrap();
        assert_eq!(run.status.success(), succeeds);
        assert_eq!(work.sql("select title from observations"), "Café");
        assert_eq!(fs::read(work.root.join(format!("{path}.orig"))).unwrap(), original);
    }
}

#[test]
fn record_leaves_a_log_in_another_encoding_untouched_but_goes_on_after_a_torn_character() {
    let (work, path) = (Fixture::new(), ".planning/patterns/contexts.jsonl");
    let log = b"{\"a\":1}\n{\"a\":\"caf\xe9\"}\n";
    work.write(path, log);
    let error = work.run(&["record", "contexts", "{}"]).exits(2).err.clone();
    assert!(error.contains("contexts.jsonl:2: some bytes are not valid UTF-8") && error.contains("iconv"), "{error}");
    assert_eq!(fs::read(work.root.join(path)).unwrap(), log);

    work.write(path, b"{\"a\":\"caf\xc3");
    work.run(&["record", "contexts", "{}"]).exits(0);
    work.run(&["record", "contexts", "{}"]).exits(0);
    assert_eq!(work.sql("select count(*) from patterns"), "2");
}

#[test]
fn damage_in_a_utf16_log_is_reported() {
    let work = Fixture::new();
    let units = "\u{feff}{}\n{\"a\":\"".encode_utf16().chain([0xd800]).chain("\"}\n".encode_utf16());
    work.write(".planning/patterns/contexts.jsonl", units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(work.sql("select line from problems where code = 'encoding'"), "2");
}

#[test]
fn settings_are_not_misread_or_rewritten() {
    let work = Fixture::new();
    work.write(".obs/config.toml", b"# caf\xe9\nexclude = ['a']\n");
    work.run(&["index"]).exits(0);
    work.write(".obs/config.toml", b"exclude = ['caf\xe9']\n");
    assert!(work.run(&["index"]).exits(2).err.contains("config.toml:1: some bytes are not valid UTF-8"));
    work.write(".obs/config.toml", "");

    let add = ["source", "add", "transcript", work.home.to_str().unwrap()];
    work.run(&add).exits(0);
    let mut files = ignore::WalkBuilder::new(&work.home).standard_filters(false).build().flatten();
    let location = files.find(|file| file.path().extension() == Some("toml".as_ref())).unwrap().into_path();
    let settings = [&fs::read(&location).unwrap()[..], b"# caf\xe9\n"].concat();
    fs::write(&location, &settings).unwrap();
    assert!(work.run(&add).exits(2).err.contains("not valid UTF-8"));
    assert_eq!(fs::read(location).unwrap(), settings);
}

#[test]
fn a_space_or_quote_that_only_looks_like_one_is_named() {
    let work = Fixture::new();
    let complaint = |sql| work.run(&["query", sql]).exits(2).err;
    assert!(complaint("SELECT 1\nFROM\u{a0}skills s").contains("a special space (U+00A0)"));
    assert!(complaint("SELECT ‘open’").contains("a curly quote (U+2018); type ' in its place"));
    assert!(!complaint("SELECT '‘',\ntitel").contains("curly"));
    work.write(".obs/config.toml", "exclude = [“vendor”]\n");
    assert!(complaint("SELECT 1").contains("a curly quote (U+201C)"));
}

fn coloured(text: &str) -> String {
    format!("\x1b[1;32m{text}\x1b[0m")
}

#[test]
fn markup_is_read_through_colour_codes_and_reported() {
    let work = Fixture::new();
    let log = format!("{}\n\n**Status:** OPEN\n**Date:** 2026-03-02\n", coloured("### Observation 1: Stale config"));
    work.write("skill-observations/log.md", &log);
    work.write("skill-observations/2-a.md", format!("---\nid: 2\ntitle: Slow\n{}: parked\n---\n", coloured("status")));
    work.write("skill-observations/skill-families.md", format!("{}\n- {}\n", coloured("## Docs"), coloured("lint")));
    work.write("lint/SKILL.md", format!("---\nname: lint\n{}\n---\n", coloured("description: Lints")));
    assert_eq!(work.sql("select title, status from observations order by number"), "Stale config|open; Slow|parked");
    assert_eq!(work.sql("select family, member from skill_families"), "Docs|lint");
    assert_eq!(work.sql("select description from skills"), "Lints");
    let problems = "select line, severity from problems where code = 'colour-codes' order by path";
    assert_eq!(work.sql(problems), "3|error; 4|warning; 1|warning");
    for (id, line) in [("1", 1), ("2", 4)] {
        let refused = work.run(&["set", id, "--status", "declined", "--resolution", "no"]).exits(2).err;
        assert!(refused.contains(&format!("line {line} has terminal colour codes")), "{refused}");
    }
    assert_eq!(work.read("skill-observations/log.md"), log);
}

#[test]
fn colour_codes_in_prose_are_no_problem_and_survive_a_write() {
    let work = Fixture::new();
    let entry = |number| {
        let fields = "**Status:** OPEN\n**Date:** 2026-03-02";
        format!("### Observation {number}: Tests fail\n\n{fields}\n\n{} in {number}\n", coloured("error: no rule"))
    };
    work.write("skill-observations/log.md", [entry(1), entry(2)].join("\n"));
    assert_eq!(work.sql("select count(*) from problems"), "0");
    let archive = work.run(&["set", "2", "--status", "actioned", "--archive"]).exits(0).out;
    assert_eq!(work.read("skill-observations/log.md").trim_end(), entry(1).trim_end());
    let archive = archive.trim_end().split(':').next().unwrap();
    assert!(work.read(archive).ends_with(&format!("{} in 2\n", coloured("error: no rule"))));
}

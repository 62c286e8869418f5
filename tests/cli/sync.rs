//! Finding files, and keeping the cache equal to them.

use std::fs;

use proptest::prelude::*;

use crate::fixture::{Fixture, LOG};

const PATHS: &str = "SELECT path FROM files ORDER BY 1";
const SKILL: &str = "---\nname: birds\ndescription: Counts herons\n---\n";

#[test]
fn index_says_what_changed() {
    let fixture = Fixture::new();
    let first = fixture.note(1, "First friction", &[], "");
    let second = fixture.note(2, "Second friction", &[], "");
    let index = || fixture.run(&["index"]).exits(0).out;
    assert_eq!(index(), "2 added, 0 changed, 0 removed: 2 files.\n");
    fixture.write(&first, fixture.read(&first));
    assert_eq!(index(), "Up to date: 2 files.\n");
    fixture.append(&first, "More.\n");
    fixture.remove(&second);
    assert_eq!(index(), "0 added, 1 changed, 1 removed: 1 file.\n");
}

/// Windows gives no change time.
#[cfg(unix)]
#[test]
fn an_edit_that_keeps_size_and_time_shows() {
    let fixture = Fixture::new();
    let path = fixture.root.join(fixture.note(1, "First friction", &[], "walrus"));
    assert_eq!(fixture.sql("SELECT count(*) FROM search('walrus')"), "1");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    fixture.note(1, "First friction", &[], "badger");
    fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    assert_eq!(fixture.sql("SELECT (SELECT count(*) FROM search('walrus')), count(*) FROM search('badger')"), "0|1");
}

#[test]
fn an_idle_sync_writes_nothing_and_no_sync_looks_at_nothing() {
    let fixture = Fixture::new();
    fixture.note(1, "First friction", &[], "");
    let cache = fixture.cache();
    let written = || fs::metadata(&cache).unwrap().modified().unwrap();
    let before = written();
    fixture.run(&["index"]).exits(0);
    assert_eq!(written(), before);
    fixture.note(2, "Second friction", &[], "");
    assert_eq!(fixture.column("id", &["--no-sync", "query", "SELECT id FROM observations"]), "0001");
}

/// Lower down, FTS5 would merge the whole of it in one of the next few dozen edits.
#[test]
fn a_build_leaves_its_index_several_levels_deep() {
    let fixture = Fixture::new();
    fixture.note(1, "First friction", &[], &(0..20_000).map(|number| format!("w{number} ")).collect::<String>());
    let connection = rusqlite::Connection::open(fixture.cache()).unwrap();
    // FTS5's structure record has the number of levels after a cookie of four bytes.
    let structure: Vec<u8> =
        connection.query_row("SELECT block FROM _search_data WHERE id = 10", [], |row| row.get(0)).unwrap();
    assert!(structure[4] >= 4, "{structure:?}");
}

#[test]
fn ignored_folders_are_skipped_but_not_those_of_installers() {
    let fixture = Fixture::new();
    fixture.write(".gitignore", "build/\n.claude/\ncache/\n*.md\n");
    fixture.write("docs/.gitignore", "!build/\n");
    fixture.write("tree/.git", "gitdir: /elsewhere/.git/worktrees/tree\n");
    fixture.write("module/.git", "gitdir: ../.git/modules/module\n");
    for folder in ["build", ".claude/cache", "docs/build", "node_modules/a", "tree", "module/build"] {
        fixture.write(format!("{folder}/SKILL.md"), SKILL);
    }
    let found = ".claude/cache/SKILL.md|work; docs/build/SKILL.md|work; module/build/SKILL.md|module";
    assert_eq!(fixture.sql("SELECT path, project FROM files ORDER BY 1"), found);
    fixture.write(".gitignore", "docs\nmodule\n");
    assert_eq!(fixture.sql(PATHS), ".claude/cache/SKILL.md; build/SKILL.md");
}

#[test]
fn the_config_adds_and_excludes() {
    let fixture = Fixture::new();
    fixture.write(".gitignore", "private/\n");
    fixture.write("private/notes/0001-a.md", "---\ntitle: Kept apart\n---\n");
    fixture.write("vendor/a/SKILL.md", SKILL);
    assert_eq!(fixture.sql(PATHS), "vendor/a/SKILL.md");
    fixture.write(
        ".obs/config.toml",
        "exclude = ['vendor/**']\n[[source]]\nkind = 'observation'\npath = 'private/notes'\n",
    );
    assert_eq!(fixture.sql(PATHS), "private/notes/0001-a.md");
    fixture.write(".obs/config.toml", "\n[[sources]]\n");
    assert!(fixture.run(&["index"]).exits(2).err.starts_with("obs: .obs/config.toml:2: unknown field `sources`"));
}

#[test]
fn outside_sources_are_the_users_to_add() {
    let fixture = Fixture::new();
    let skill = fixture.home.join("skills/birds/SKILL.md");
    fixture.write(&skill, SKILL);
    fixture.write(".obs/config.toml", "[[source]]\nkind = 'skill'\npath = '../home/skills'\n");
    assert!(fixture.run(&["index"]).exits(0).err.contains("lies outside"));
    assert_eq!(fixture.sql(PATHS), "");
    fixture.remove(".obs/config.toml");

    fixture.run(&["source", "add", "skill", "../home/skills"]).exits(0);
    assert_eq!(fixture.sql(PATHS), skill.to_str().unwrap().replace('\\', "/"));
    assert_eq!(fixture.column("origin", &["source", "list"]), "user");
    fs::rename(fixture.home.join("skills"), fixture.home.join("moved")).unwrap();
    assert!(fixture.run(&["query", PATHS]).exits(0).err.contains("skills: cannot be read"));
    fixture.run(&["source", "remove", "../home/skills"]).exits(0);
    assert_eq!(fixture.sql("SELECT count(*) FROM problems"), "0");
    fixture.run(&["source", "remove", "../home/skills"]).exits(2);
}

#[cfg(unix)]
#[test]
fn links_show_a_file_once_and_stay_inside() {
    let fixture = Fixture::new();
    let link = |target: &str, path: &str| std::os::unix::fs::symlink(target, fixture.prepare(path)).unwrap();
    fixture.write("shared/birds/SKILL.md", SKILL);
    fixture.write("notes/0001-a.md", "---\ntitle: Behind a link\n---\n");
    fixture.write(fixture.home.join("secret/SKILL.md"), SKILL);
    link("../../shared/birds", ".claude/skills/birds");
    link("../../../home/secret", ".claude/skills/secret");
    link("notes", "observation-log");
    link("..", "notes/loop");
    assert_eq!(fixture.sql(PATHS), "observation-log/0001-a.md; shared/birds/SKILL.md");
    assert_eq!(fixture.sql("SELECT installed FROM skills"), "1");
    assert_eq!(fixture.sql("SELECT path FROM problems WHERE code = 'link-not-followed'"), ".claude/skills/secret");
}

#[test]
fn the_project_of_a_store_does_not_depend_on_the_order_of_syncs() {
    let fixture = Fixture::new();
    let note = fixture.read(fixture.note(1, "First friction", &[], ""));
    fixture.write(format!("{LOG}/archive/.git/HEAD"), "");
    fixture.run(&["index"]).exits(0);
    let archived = format!("{LOG}/archive/0001-note.md");
    fixture.write(&archived, note);
    fixture.assert_same_as_rebuilt();
    fixture.remove(&archived);
    assert_eq!(fixture.sql("SELECT project FROM stores"), "work");
}

#[test]
fn a_new_repository_with_the_name_of_the_old_one_is_noticed() {
    let fixture = Fixture::new();
    fixture.write("work/SKILL.md", SKILL);
    fixture.run(&["index"]).exits(0);
    fixture.write("work/.git/HEAD", "");
    assert_eq!(fixture.run(&["index"]).exits(0).out, "0 added, 1 changed, 0 removed: 1 file.\n");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn an_empty_workspace_says_where_it_looked() {
    let fixture = Fixture::new();
    fs::create_dir_all(fixture.home.join(".claude/projects")).unwrap();
    fixture.run(&["source", "remove", "agents"]).exits(0);
    let run = fixture.run(&["status"]).exits(0);
    assert!(run.err.contains(".planning/patterns/*.jsonl") && run.err.contains("obs new observation"), "{}", run.err);
    assert!(run.out.contains("`obs source add claude`"), "{}", run.out);
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn status_accounts_for_the_corpus() {
    let fixture = Fixture::corpus("");
    let kinds = &fixture.json(&["status"])["kinds"];
    let records: Vec<_> = (0..4).map(|kind| kinds[kind]["records"].as_i64().unwrap()).collect();
    assert_eq!(records, [5, 126, 12, 24]);
}

#[derive(Clone, Debug)]
enum Change {
    Note {
        folder: usize,
        number: u32,
        kind: usize,
        word: usize,
    },
    Entry(u32, usize),
    Skill(usize, usize),
    Trace(usize, usize),
    Line(usize, usize),
    Tear(usize),
    /// Makes a folder a repository, or a plain folder again.
    Repository(&'static str),
    /// To the nth file.
    Damage(usize, Damage),
}

#[derive(Clone, Debug)]
enum Damage {
    Delete,
    Halve,
    SwapWord,
    DropFirstLine,
    Archive,
    Rename,
}

const WORDS: [&str; 4] = ["walrus", "badger", "multi-agent", "锁定"];
const FOLDERS: [&str; 3] = [LOG, "docs/observations", "docs/notes"];
const REPOSITORIES: [&str; 6] =
    [LOG, "skill-observations/observation-log/archive", "docs", "docs/notes/archive", ".topics", ".claude/skills/s0"];

fn change() -> impl Strategy<Value = Change> {
    use Damage::*;
    let damage = prop::sample::select(vec![Delete, Halve, SwapWord, DropFirstLine, Archive, Rename]);
    prop_oneof![
        4 => (0..3usize, 1..4u32, 0..3usize, 0..4usize).prop_map(|(folder, number, kind, word)| Change::Note { folder, number, kind, word }),
        1 => (1..4u32, 0..4usize).prop_map(|(number, word)| Change::Entry(number, word)),
        1 => (0..2usize, 0..4usize).prop_map(|(name, word)| Change::Skill(name, word)),
        1 => (0..3usize, 0..3usize).prop_map(|(label, parent)| Change::Trace(label, parent)),
        4 => (0..3usize, 0..4usize).prop_map(|(session, word)| Change::Line(session, word)),
        1 => (1..90usize).prop_map(Change::Tear),
        2 => prop::sample::select(&REPOSITORIES[..]).prop_map(Change::Repository),
        6 => (0..99usize, damage).prop_map(|(file, damage)| Change::Damage(file, damage)),
    ]
}

fn apply(fixture: &Fixture, files: &mut Vec<String>, change: &Change) {
    const SESSIONS: &str = ".planning/patterns/sessions.jsonl";
    let session = |id, word| {
        let data = format!(r#"{{"sessionId":"s{id}","durationMinutes":2,"activeSkills":["{word}"]}}"#);
        format!("{{\"timestamp\":1772539200000,\"category\":\"sessions\",\"data\":{data}}}\n")
    };
    let (path, text, appended) = match *change {
        Change::Note { folder, number, kind, word } => {
            let (field, word) =
                (["target: [a.md]\nsiblings_checked: none", "skill: birds", "area: docs"][kind], WORDS[word]);
            (
                format!("{}/{number}-{kind}.md", FOLDERS[folder]),
                format!("---\ntitle: A {word}\n{field}\n---\nwalrus\n"),
                false,
            )
        }
        Change::Entry(number, word) => {
            ("skill-observations/log.md".into(), format!("### Observation {number}: {}\n", WORDS[word]), true)
        }
        Change::Skill(name, word) => {
            (format!(".claude/skills/s{name}/SKILL.md"), format!("{SKILL}{}\n", WORDS[word]), false)
        }
        Change::Trace(label, parent) => {
            let text =
                format!("# Continuity Context\n\n- Parent\n  - Trace: 00{parent}.trace.md\n\n---\n\n# A walrus\n");
            (format!(".topics/00{label}.trace.md"), text, false)
        }
        Change::Line(id, word) => (SESSIONS.into(), session(id, WORDS[word]), true),
        Change::Tear(keep) => (SESSIONS.into(), session(0, "badger").chars().take(keep * 2).collect(), true),
        Change::Repository(folder) => {
            let marker = fixture.prepare(format!("{folder}/.git"));
            return fs::remove_dir(&marker).or_else(|_| fs::create_dir(&marker)).unwrap();
        }
        Change::Damage(..) if files.is_empty() => return,
        Change::Damage(file, ref damage) => {
            let path = files.swap_remove(file % files.len());
            return files.extend(damage_file(fixture, &path, damage).filter(|path| !files.contains(path)));
        }
    };
    if appended {
        fixture.append(&path, text)
    } else {
        fixture.write(&path, text)
    }
    if !files.contains(&path) {
        files.push(path);
    }
}

/// Gives where the file is afterwards.
fn damage_file(fixture: &Fixture, path: &str, damage: &Damage) -> Option<String> {
    let text = fixture.read(path);
    let (folder, name) = path.rsplit_once('/').unwrap();
    let moved = |to: String| {
        fs::rename(fixture.root.join(path), fixture.prepare(&to)).unwrap();
        Some(to)
    };
    match damage {
        Damage::Delete => {
            fixture.remove(path);
            return None;
        }
        Damage::Archive => return moved(format!("{folder}/archive/{name}")),
        Damage::Rename => return moved(format!("{folder}/1{name}")),
        Damage::Halve => fixture.write(path, &text[..text.floor_char_boundary(text.len() / 2)]),
        Damage::SwapWord => fixture.write(path, text.replacen("walrus", "badger", 1)),
        Damage::DropFirstLine => fixture.write(path, text.split_once('\n').unwrap_or_default().1),
    }
    Some(path.to_owned())
}

proptest! {
    #![proptest_config(crate::property::config(12))]

    #[test]
    fn a_synced_cache_equals_a_rebuilt_one(rounds in prop::collection::vec(prop::collection::vec(change(), 1..5), 10)) {
        let (fixture, mut files) = (Fixture::new(), Vec::new());
        let searches = "SELECT * FROM search('walrus OR badger OR multi-agent OR 锁定')";
        for round in &rounds {
            round.iter().for_each(|change| apply(&fixture, &mut files, change));
            fixture.assert_same_as_rebuilt();
        }
        let synced = fixture.sql(searches);
        fixture.run(&["index", "--rebuild"]).exits(0);
        prop_assert_eq!(synced, fixture.sql(searches));
    }
}

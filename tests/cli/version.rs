//! A cache is reused for as long as `VERSION` stays the same, so what goes into it must stay the same too.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::fixture::Fixture;
use crate::transcripts::agents::opencode;

const INPUTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/every-format");
const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cache-record.txt");

/// What these hold depends on the place, the clock, or the order in which files were read.
const UNSTABLE_TABLES: [&str; 3] = ["_state", "_files", "_shapes"];

#[test]
fn the_version_is_raised_when_the_rows_change() {
    let fixture = with_every_format();
    let kinds = "observation; pattern; skill; trace; transcript";
    assert_eq!(fixture.sql("SELECT DISTINCT kind FROM files ORDER BY 1"), kinds);
    let agents = "antigravity; claude; cline; codex; copilot; cursor; gemini; opencode; pi; qwen; vscode";
    assert_eq!(
        fixture.sql("SELECT DISTINCT agent FROM sessions WHERE tool_calls AND agent NOTNULL ORDER BY 1"),
        agents
    );

    let current = describe(&fixture);
    if std::env::var_os("UPDATE_CACHE_RECORD").is_some() {
        fs::write(RECORD, &current).unwrap();
    }
    let recorded = fs::read_to_string(RECORD).unwrap();
    let changed = current.lines().filter(|line| !recorded.lines().any(|old| old == *line));
    let changed: Vec<&str> = changed.filter_map(|line| line.split(' ').next()).collect();
    assert!(
        current == recorded,
        "The cache differs from its record in: {}.\n\
         Users' caches would keep the old rows. Raise VERSION in src/cache/schema.rs, unless that was done since the \
         last release, and then renew the record:\n\n    UPDATE_CACHE_RECORD=1 cargo test --test cli version\n",
        changed.join(", ")
    );
}

fn with_every_format() -> Fixture {
    let fixture = Fixture::new();
    fixture.copy(Path::new(INPUTS), "");
    let sources = "source = [{kind = 'transcript', path = 'logs'}, {kind = 'pattern', path = 'patterns'}]";
    fixture.write(".obs/config.toml", sources);
    opencode::open(&fixture.root.join("logs/opencode.db")).execute_batch(&fixture.read("logs/opencode.sql")).unwrap();
    // A record without a date of its own takes its file's.
    let modified = SystemTime::UNIX_EPOCH + Duration::from_secs(1_772_539_200);
    let files = ignore::WalkBuilder::new(&fixture.root).standard_filters(false).build();
    for file in files.map(Result::unwrap).filter(|entry| entry.path().is_file()) {
        fs::File::options().write(true).open(file.path()).unwrap().set_modified(modified).unwrap();
    }
    fixture
}

/// The version, and then a line for each table with the hash of its rows.
fn describe(fixture: &Fixture) -> String {
    let cache = Connection::open(fixture.cache()).unwrap();
    let build: String = cache.query_row("SELECT build FROM _state", [], |row| row.get(0)).unwrap();
    let mut lines = format!("VERSION {}\n", build.split(' ').nth(1).unwrap());

    cache.execute_batch("CREATE VIRTUAL TABLE temp.tokens USING fts5vocab (main, _search, instance)").unwrap();
    let tokens = hash(fixture, &cache, "SELECT term, col, offset FROM tokens", true);
    lines += &format!("search_index {tokens:016x}\n");

    let tables = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB '_search*'
                  AND name NOT GLOB 'sqlite_*' ORDER BY name";
    let mut tables = cache.prepare(tables).unwrap();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        if !UNSTABLE_TABLES.contains(&table.as_str()) {
            // In a private table an integer may be a row id. Those that are facts show in the public tables.
            let hash = hash(fixture, &cache, &format!("SELECT * FROM {table}"), !table.starts_with('_'));
            lines += &format!("{table} {hash:016x}\n");
        }
    }
    lines
}

/// The same for the same rows in any order, and wherever the workspace lies.
fn hash(fixture: &Fixture, cache: &Connection, sql: &str, with_integers: bool) -> u64 {
    let root = fixture.root.to_str().unwrap();
    let spell = |value| match value {
        Value::Integer(_) if !with_integers => String::new(),
        Value::Text(text) => text.replace(root, "").replace('\\', "/"),
        Value::Real(number) => format!("{number:.9}"),
        other => format!("{other:?}"),
    };
    let mut select = cache.prepare(sql).unwrap();
    let columns = select.column_count();
    let rows = select.query_map([], |row| Ok((0..columns).map(|at| spell(row.get_unwrap(at))).collect::<Vec<_>>()));
    let hashes = rows.unwrap().map(|row| xxhash_rust::xxh3::xxh3_64(row.unwrap().join("\0").as_bytes()));
    hashes.fold(0, u64::wrapping_add)
}

//! A workspace with a home, cache and config folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

/// Where [`Fixture::note`] writes.
pub const LOG: &str = "skill-observations/observation-log";

/// How `obs` says that it has replaced a cache on which its SQL failed.
pub const DAMAGE_NOTE: &str = "the cache seems damaged";
/// It marks the commands of a fixture that [expects damage](Fixture::expecting_damage). `obs` does not read it.
const EXPECTS_DAMAGE: &str = "TEST_EXPECTS_DAMAGE";

pub struct Fixture {
    scratch: tempfile::TempDir,
    expects_damage: bool,
    /// The workspace. Its project is named `work`.
    pub root: PathBuf,
    pub home: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        if !self.expects_damage && !std::thread::panicking() {
            assert_no_damage(&String::from_utf8_lossy(&fs::read(self.error_log()).unwrap_or_default()));
        }
    }
}

impl Fixture {
    pub fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = dunce::canonicalize(scratch.path()).unwrap();
        let (root, home) = (base.join("work"), base.join("home"));
        fs::create_dir_all(root.join(".git")).unwrap();
        fs::create_dir(&home).unwrap();
        Self { scratch, expects_damage: false, root, home }
    }

    /// Lets `obs` heal its cache. Any other test fails when it does, since a rebuild hides a mistake in a sync.
    pub fn expecting_damage(mut self) -> Self {
        self.expects_damage = true;
        self
    }

    /// The standard error of the commands whose test does not read it, such as servers.
    fn error_log(&self) -> PathBuf {
        self.scratch.path().join("stderr.log")
    }

    /// A copy of a folder of the [`corpus`].
    pub fn corpus(folder: &str) -> Self {
        let fixture = Self::new();
        fixture.copy(&corpus().join(folder), "");
        fixture
    }

    /// Copies a folder's files to a path in the workspace.
    pub fn copy(&self, from: &Path, to: impl AsRef<Path>) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = to.as_ref().join(entry.file_name());
            if entry.path().is_dir() {
                self.copy(&entry.path(), to);
            } else {
                self.write(to, fs::read(entry.path()).unwrap());
            }
        }
    }

    pub fn write(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        fs::write(self.prepare(path), bytes).unwrap();
    }

    pub fn append(&self, path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let mut file = fs::OpenOptions::new().create(true).append(true).open(self.prepare(path)).unwrap();
        file.write_all(bytes.as_ref()).unwrap();
    }

    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn remove(&self, path: impl AsRef<Path>) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    /// The location of a path in the workspace, with its folders made.
    pub fn prepare(&self, path: impl AsRef<Path>) -> PathBuf {
        let location = self.root.join(path);
        fs::create_dir_all(location.parent().unwrap()).unwrap();
        location
    }

    /// Writes a valid Schema observation and returns its path. `fields` are `key: value` lines that
    /// replace or add to the usual ones.
    pub fn note(&self, number: u32, title: &str, fields: &[&str], body: &str) -> String {
        let (id, title) = (format!("id: \"{number:04}\""), format!("title: {title}"));
        let usual = [
            &id,
            &title,
            "status: open",
            "target: [README.md]",
            "siblings_checked: no copies",
            "area: docs",
            "date: \"2026-03-02\"",
        ];
        let key = |line: &str| line.split(':').next().map(str::to_owned);
        let kept = usual.into_iter().filter(|line| fields.iter().all(|field| key(field) != key(line)));
        let header: Vec<&str> = kept.chain(fields.iter().copied()).collect();
        let path = format!("{LOG}/{number:04}-note.md");
        self.append("README.md", "");
        self.write(&path, format!("---\n{}\n---\n\n{body}\n", header.join("\n")));
        path
    }

    /// Appends an envelope dated 2026-03-03 12:00 UTC.
    pub fn pattern(&self, category: &str, data: &str) {
        let line = format!("{{\"timestamp\":1772539200000,\"category\":\"{category}\",\"data\":{data}}}\n");
        self.append(format!(".planning/patterns/{category}.jsonl"), line);
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_obs"));
        command.args(args).current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.env("HOME", &self.home).env("TZ", "UTC");
        command.stderr(fs::File::options().create(true).append(true).open(self.error_log()).unwrap());
        if self.expects_damage {
            command.env(EXPECTS_DAMAGE, "1");
        }
        // Other systems have their own folders for these, and Windows would find the real user's.
        if cfg!(not(target_os = "linux")) {
            let folders = [("CACHE", ".cache"), ("CONFIG", ".config"), ("DATA", ".local/share")];
            command.envs(folders.map(|(name, folder)| (format!("XDG_{name}_HOME"), self.home.join(folder))));
        }
        // Without these, a program on Windows finds no git, no sockets and no temporary folder.
        if cfg!(windows) {
            let needed = ["PATH", "SystemRoot", "TEMP"].map(|name| Some((name, std::env::var_os(name)?)));
            command.env("USERPROFILE", &self.home).envs(needed.into_iter().flatten());
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        finish(&mut self.command(args), "")
    }

    pub fn run_with_input(&self, args: &[&str], input: &str) -> Run {
        finish(&mut self.command(args), input)
    }

    /// Runs a command that can write no file of more than about 30 kB.
    #[cfg(unix)]
    pub fn run_on_a_small_disk(&self, args: &[&str]) -> Run {
        self.run_with_file_limit(64, args)
    }

    /// Runs a command that can write no file of more than so many blocks of 512 bytes.
    #[cfg(unix)]
    pub fn run_with_file_limit(&self, blocks: u32, args: &[&str]) -> Run {
        let mut limited = Command::new("sh");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$@\"");
        limited.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_obs")]).args(args);
        let usual = self.command(&[]);
        let variables = usual.get_envs().filter_map(|(name, value)| Some((name, value?)));
        finish(limited.current_dir(&self.root).env_clear().envs(variables), "")
    }

    /// What a successful command prints with `--format json`.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[&["--format", "json"], args].concat()).exits(0).out).unwrap()
    }

    /// A query's rows, as `a|b; c|d`.
    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        rows(&self.json(&["query", sql]))
    }

    /// One column of a command's rows, as `a; b`.
    #[track_caller]
    pub fn column(&self, name: &str, args: &[&str]) -> String {
        let rows = self.json(args);
        rows.as_array().unwrap().iter().map(|row| cell(&row[name])).collect::<Vec<_>>().join("; ")
    }

    /// The cache's file, after a sync.
    pub fn cache(&self) -> PathBuf {
        self.json(&["status"])["cache"]["path"].as_str().unwrap().into()
    }

    /// Asserts that every public table holds what it does in a cache built from nothing.
    #[track_caller]
    pub fn assert_same_as_rebuilt(&self) {
        let folder = tempfile::tempdir().unwrap();
        let [synced, rebuilt] = [None, Some(folder.path().join("rebuilt.db"))].map(|cache| {
            let mut command = self.command(&["status", "--format", "json"]);
            command.envs(cache.map(|cache| ("OBS_CACHE", cache)));
            let status: Value = serde_json::from_str(&finish(&mut command, "").exits(0).out).unwrap();
            dump(status["cache"]["path"].as_str().unwrap(), |_, _| true)
        });
        assert_same_rows(&synced, &rebuilt, "synced");
    }
}

/// The folder of other people's real files. A test that reads it is marked `#[ignore = "needs OBS_CORPUS"]`, so
/// that it shows as skipped unless `--include-ignored` asks for it.
pub fn corpus() -> PathBuf {
    std::env::var_os("OBS_CORPUS").expect("OBS_CORPUS names no folder of real files").into()
}

/// Runs a command to its end.
pub fn finish(command: &mut Command, input: &str) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses its arguments may exit before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    let run = Run { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) };
    if command.get_envs().all(|(name, _)| name != EXPECTS_DAMAGE) {
        assert_no_damage(&run.err);
    }
    run
}

fn assert_no_damage(stderr: &str) {
    assert!(!stderr.contains(DAMAGE_NOTE), "a rebuild that the test did not expect:\n{stderr}");
}

/// JSON rows as `a|b; c|d`.
pub fn rows(rows: &Value) -> String {
    let row = |row: &Value| row.as_object().unwrap().values().map(cell).collect::<Vec<_>>().join("|");
    rows.as_array().unwrap().iter().map(row).collect::<Vec<_>>().join("; ")
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "NULL".into(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// Asserts that two [dumps](dump) are equal, and shows a few rows that are not.
#[track_caller]
pub fn assert_same_rows(found: &[String], expected: &[String], when: &str) {
    let only = |these: &[String], those: &[String]| -> Vec<String> {
        these.iter().filter(|row| those.binary_search(row).is_err()).take(10).cloned().collect()
    };
    assert!(
        found == expected,
        "only {when}: {:#?}\nonly expected: {:#?}",
        only(found, expected),
        only(expected, found)
    );
}

/// Every row of every public table, sorted. `has` is asked about each table and column.
pub fn dump(cache: &str, has: fn(&str, &str) -> bool) -> Vec<String> {
    let connection = rusqlite::Connection::open(cache).unwrap();
    let public = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'";
    let mut tables = connection.prepare(public).unwrap();
    let mut dump = Vec::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let mut select = connection.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let columns: Vec<usize> =
            (0..select.column_count()).filter(|&it| has(&table, select.column_name(it).unwrap())).collect();
        if columns.is_empty() {
            continue;
        }
        let mut rows = select.query([]).unwrap();
        while let Some(row) = rows.next().unwrap() {
            let cells: Vec<rusqlite::types::Value> = columns.iter().map(|&column| row.get_unwrap(column)).collect();
            dump.push(format!("{table}: {cells:?}"));
        }
    }
    dump.sort();
    dump
}

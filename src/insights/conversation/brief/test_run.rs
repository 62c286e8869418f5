//! The last time that a session ran tests, and how that went.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::select;
use crate::agents::test_failure;
use crate::records::session::short_ref::shorten;

const RUNNERS: [&str; 10] =
    ["pytest", "jest", "vitest", "mocha", "rspec", "phpunit", "tox", "ctest", "bats", "unittest"];
/// The programs that run tests when they are told to, as in `go test` and `python -m pytest`.
const LAUNCHERS: &str = "bazel bun bundle bunx cargo composer deno dart dotnet flutter go gradle gradlew just make mise \
    mix mvn mvnw node npm npx playwright pnpm poetry python python3 rails rake sbt swift task turbo uv yarn zig";

/// Codex follows this with the number of the process.
const STILL_RUNNING: &str = "Process running with session ID";

#[derive(Clone, Debug, Serialize)]
pub struct TestRun {
    pub turn: u32,
    #[serde(rename = "ref")]
    pub reference: String,
    pub command: String,
    pub verdict: Verdict,
    pub output: String,
    /// How many files the session changed afterwards.
    pub files_changed_since: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The call failed, or its output reports a failure.
    Failed,
    /// Neither did. A filter may still have hidden one.
    NoFailureSeen,
    /// It has no result, or was left running.
    Unknown,
}

impl TestRun {
    /// Whether some output reports a failure. Behind a pipe, that is all there is to go by.
    pub fn is_failure(output: &str) -> bool {
        test_failure(output).is_some()
    }
}

pub fn last(connection: &Connection, session: &str) -> Result<Option<TestRun>> {
    let commands: Vec<(String, String, String)> =
        select(connection, include_str!("../sql/commands.sql"), session, |row| row.try_into())?;
    let is_test = |(_, program, arguments): &&(String, String, String)| {
        runs_tests(program, &serde_json::from_str::<Vec<Option<String>>>(arguments).unwrap_or_default())
    };
    let Some((reference, ..)) = commands.iter().find(is_test) else { return Ok(None) };
    let mut call = connection.prepare_cached(include_str!("../sql/test_run.sql"))?;
    let (turn, command, output, mut has_failed, line, files_changed_since): (_, _, Option<String>, bool, u32, _) =
        call.query_row([session, reference.as_str()], |row| row.try_into())?;
    let mut has_ended = output.as_deref().is_some_and(|output| !is_left_running(output));
    let mut output = output.unwrap_or_default();
    if let Some(process) = output.split(STILL_RUNNING).nth(1).and_then(|rest| rest.split_whitespace().next()) {
        let mut polls = connection.prepare_cached(include_str!("../sql/polls.sql"))?;
        let polls = polls.query_map((session, process, line), |row| row.try_into())?;
        for (more, is_failure) in polls.collect::<Result<Vec<(String, bool)>, _>>()? {
            (has_ended, has_failed) = (!is_left_running(&more), has_failed || is_failure);
            output = format!("{output}\n{more}");
        }
    }
    let verdict = match (has_failed || TestRun::is_failure(&output), has_ended) {
        (true, _) => Verdict::Failed,
        (false, true) => Verdict::NoFailureSeen,
        (false, false) => Verdict::Unknown,
    };
    let reference = shorten(connection, reference)?;
    Ok(Some(TestRun { turn, reference, command, verdict, output, files_changed_since }))
}

fn runs_tests(program: &str, arguments: &[Option<String>]) -> bool {
    // A later word is more likely a folder or a package: `cargo add --dev test`, `uv pip install pytest`.
    let words =
        arguments.iter().flatten().map(String::as_str).filter(|word| *word == "--test" || !word.starts_with('-'));
    let mut leading = words.take_while(|word| !matches!(*word, "add" | "install" | "remove" | "build" | "pip")).take(3);
    let names_tests = |word: &str| {
        RUNNERS.contains(&word) || matches!(word.split(':').next(), Some("test" | "tests" | "--test" | "nextest"))
    };
    RUNNERS.contains(&program) || (LAUNCHERS.split(' ').any(|name| name == program) && leading.any(names_tests))
}

fn is_left_running(output: &str) -> bool {
    [STILL_RUNNING, "Command running in background"].iter().any(|words| output.contains(words))
}

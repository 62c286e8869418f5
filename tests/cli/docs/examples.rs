//! The manual's examples run, in the order of their page, and print what the page shows.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{example, files, pages, project, read};
use crate::fixture::{Fixture, Run, finish};

/// These pages are for a reader who has sessions and nothing else, so they run on [`only_sessions`].
const ON_ONLY_SESSIONS: [&str; 3] = ["README.md", "docs/guide/tour.md", "docs/guide/rules.md"];

/// The example's last full week. It stands in for "the last seven days" where a page shows a review.
const WEEK: &str = "2026-W51";

#[test]
fn every_example_runs_and_prints_what_is_shown() {
    let (mut examples, mut failures) = (0, Vec::new());
    for (page, text) in pages() {
        let has_only_sessions = ON_ONLY_SESSIONS.iter().any(|path| project(path) == page);
        let fixture = if has_only_sessions { only_sessions() } else { example() };
        for (language, block) in blocks(&text) {
            let runs = match language {
                "sql" => vec![(Example::new(block), fixture.run_with_input(&["query", "-"], block))],
                "console" => console_examples(block).into_iter().map(|example| example.run(&fixture)).collect(),
                "toml" => {
                    write_named_file(&fixture, block);
                    continue;
                }
                _ => continue,
            };
            examples += runs.len();
            let failed = runs.iter().filter_map(|(example, run)| example.failure(run));
            failures.extend(failed.map(|failure| format!("{}: {failure}", page.display())));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(examples > 80, "only {examples} examples were found");
}

#[test]
fn the_rules_in_the_manual_and_the_skill_are_valid() {
    let mut drafts = 0;
    for (page, text) in pages() {
        for (_, block) in blocks(&text).filter(|(language, block)| *language == "toml" && block.contains("\nsays = ")) {
            let run = Fixture::new().run_with_input(&["rules", "--rules", "-"], block);
            assert_eq!(run.code, 0, "{}: {}", page.display(), run.err);
            drafts += 1;
        }
    }
    assert!(drafts >= 4, "only {drafts} blocks of rules were found");
}

/// An empty repository, with the example's transcripts where Claude Code keeps those that ran in it.
fn only_sessions() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.root = fixture.home.join("ferry");
    fs::create_dir_all(fixture.root.join(".git")).unwrap();
    for transcript in files(&project("examples/workspace/transcripts"), "jsonl") {
        let path = fixture.home.join(".claude/projects/ferry").join(transcript.file_name().unwrap());
        fixture.write(path, read(&transcript).replace("/srv/ferry", fixture.root.to_str().unwrap()));
    }
    fixture
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

/// Writes a block that opens with a comment such as `# .obs/rules.toml` to that file. A block that has no table, such as
/// `action = "refuse"`, is added to the workspace's rules.
fn write_named_file(fixture: &Fixture, block: &str) {
    let path = block.lines().next().and_then(|line| line.strip_prefix("# ")).filter(|path| path.ends_with(".toml"));
    match path {
        Some(path) => {
            let path = path.strip_prefix("~/").map_or(PathBuf::from(path), |below| fixture.home.join(below));
            fixture.write(path, format!("{block}\n"));
        }
        None if !block.contains('[') => fixture.append(".obs/rules.toml", format!("{block}\n")),
        None => {}
    }
}

struct Example {
    command: String,
    /// The lines of output that the page shows.
    shown: Vec<String>,
}

/// Every `$ ` line, with the lines that an open quote or a backslash carries it on to, and the output below it.
fn console_examples(block: &str) -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for line in block.lines() {
        match (examples.last_mut(), line.strip_prefix("$ ")) {
            (Some(last), _) if last.is_unfinished() => last.command += &format!("\n{line}"),
            (_, Some(command)) => examples.push(Example::new(command)),
            (Some(last), None) => last.shown.push(line.to_owned()),
            (None, None) => panic!("a console block starts with output: {line}"),
        }
    }
    examples
}

impl Example {
    fn new(command: &str) -> Self {
        Self { command: command.to_owned(), shown: Vec::new() }
    }

    fn is_unfinished(&self) -> bool {
        let without_comment = self.command.split("  # ").next().unwrap_or_default();
        let open_quote = without_comment.chars().fold(None, |quote, character| match (quote, character) {
            (None, '\'' | '"') => Some(character),
            _ => quote.filter(|&quote| quote != character),
        });
        open_quote.is_some() || self.command.ends_with('\\')
    }

    fn run(self, fixture: &Fixture) -> (Self, Run) {
        let programs = Path::new(env!("CARGO_BIN_EXE_obs")).parent().unwrap();
        let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
        let week = if self.command.ends_with(" weekly") { format!(" --week {WEEK}") } else { String::new() };
        let mut shell = Command::new("sh");
        shell.args(["-ec", &format!("{}{week}", self.command)]).current_dir(&fixture.root).env_clear();
        shell.env("HOME", &fixture.home).env("PATH", path).env("TZ", "UTC").env("COLUMNS", "100");
        (self, finish(&mut shell, ""))
    }

    fn failure(&self, run: &Run) -> Option<String> {
        let is_printed = |line: &&String| *line == "…" || run.out.lines().any(|printed| printed == *line);
        let missing: Vec<&String> = self.shown.iter().filter(|line| !is_printed(line)).collect();
        if run.code == 0 && missing.is_empty() {
            return None;
        }
        Some(format!("`{}` exits {} and lacks {missing:#?}:\n{}{}", self.command, run.code, run.out, run.err))
    }
}

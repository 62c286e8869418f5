//! The manual stays true: its examples run, and nothing is missing from it.
//!
//! `UPDATE_DOCS=1 cargo test docs` writes the generated pages again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::fixture::Fixture;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { files(&path, extension) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn pages() -> Vec<(PathBuf, String)> {
    let pages = files(&project("docs"), "md").into_iter().chain(["README.md", "skills/obs/SKILL.md"].map(project));
    pages.map(|path| (fs::read_to_string(&path).unwrap(), path)).map(|(text, path)| (path, text)).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap_or((block, "")))
}

/// Every `$ ` line, with the lines that an open quote or a backslash carries it on to.
#[cfg(unix)]
fn commands(block: &str) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    let mut open = false;
    for line in block.lines() {
        match (commands.last_mut().filter(|_| open), line.strip_prefix("$ ")) {
            (Some(command), _) => *command += &format!("\n{line}"),
            (None, Some(command)) => commands.push(command.to_owned()),
            (None, None) => continue,
        }
        let quote = commands[commands.len() - 1].chars().fold(None, |quote, c| match (quote, c) {
            (None, '\'' | '"') => Some(c),
            _ => quote.filter(|&quote| quote != c),
        });
        open = quote.is_some() || line.ends_with('\\');
    }
    commands
}

#[cfg(unix)]
#[test]
fn every_example_runs() {
    let program = Path::new(env!("CARGO_BIN_EXE_obs")).parent().unwrap();
    let path = format!("{}:{}", program.display(), std::env::var("PATH").unwrap());
    let mut examples = 0;
    for (page, text) in pages() {
        let fixture = Fixture::new();
        fixture.copy(&project("examples/workspace"), "");
        for (language, block) in blocks(&text) {
            let runs = match language {
                "sql" => vec![(block.to_owned(), fixture.run_with_input(&["query", "-"], block))],
                "console" => {
                    let run = |command: String| {
                        let mut shell = std::process::Command::new("sh");
                        shell.args(["-ec", &command]).current_dir(&fixture.root).env_clear();
                        let run = crate::fixture::finish(shell.env("HOME", &fixture.home).env("PATH", &path), "");
                        (command, run)
                    };
                    commands(block).into_iter().map(run).collect()
                }
                _ => continue,
            };
            for (example, run) in runs {
                assert_eq!(run.code, 0, "{}:\n{example}\n{}", page.display(), run.err);
                examples += 1;
            }
        }
    }
    assert!(examples > 40, "only {examples} examples were found");
}

#[test]
fn the_readme_shows_real_output() {
    let fixture = Fixture::new();
    fixture.copy(&project("examples/workspace"), "");
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let (_, shown) = blocks(&readme).find(|(language, _)| *language == "text").unwrap();
    let printed = fixture.run(&["query", "weekly", "--week", "2026-W51"]).exits(0).out;
    for line in shown.lines().filter(|line| *line != "…") {
        assert!(printed.lines().any(|printed| printed == line), "not printed: {line}\n{printed}");
    }
}

#[test]
fn the_tour_shows_real_output() {
    let fixture = Fixture::new();
    fixture.copy(&project("examples/workspace"), "");
    let tour = fs::read_to_string(project("docs/guide/tour.md")).unwrap();
    let blocks: Vec<_> = blocks(&tour).collect();
    let pairs: Vec<_> = blocks.windows(2).filter(|pair| pair[1].0 == "text").collect();
    assert!(!pairs.is_empty());
    for pair in pairs {
        let words: Vec<&str> = pair[0].1.split(' ').skip(2).collect();
        let printed = crate::fixture::finish(
            fixture.command(&words).env("COLUMNS", "100").env("PATH", std::env::var_os("PATH").unwrap()),
            "",
        )
        .exits(0)
        .out;
        assert!(printed.contains(pair[1].1), "{printed}");
    }
}

/// The names under `Commands:`. They are indented by two spaces; headings have one, and wrapped lines more.
fn listed_commands(help: &str) -> impl Iterator<Item = &str> {
    let lines = help.lines().skip_while(|line| *line != "Commands:").take_while(|line| !line.is_empty());
    lines.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| !name.is_empty())
}

/// The name and text of each built-in report. `sql/include/` holds clauses, and no reports.
fn reports() -> BTreeMap<String, String> {
    let paths = files(&project("sql"), "sql").into_iter().filter(|path| path.parent() == Some(&project("sql")));
    paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().into(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn the_help_starts_with_the_main_reports_however_it_is_asked_for() {
    let fixture = Fixture::new();
    let help = fixture.run(&["--help"]).exits(0).out;
    assert!(help.contains("Commands:\n Review your sessions\n  weekly "), "{help}");
    assert_eq!(listed_commands(&help).take(5).collect::<Vec<_>>(), ["weekly", "cost", "sessions", "friction", "rules"]);
    assert_eq!(help.matches("\n  recall ").count(), 1);
    assert_eq!(fixture.run(&["help"]).exits(0).out, help);
    assert_eq!(fixture.run(&["-g", "-h"]).exits(0).out, help);
    assert_eq!(fixture.run(&[]).exits(2).err, help);
}

/// Each command with its help, found by following the lists of subcommands. Reports have a page of their own.
fn helps(fixture: &Fixture, command: &[&str]) -> Vec<(String, String)> {
    let help = fixture.run(&[command, &["--help"]].concat()).exits(0).out;
    let reports = reports();
    let names = listed_commands(&help).filter(|name| *name != "help" && !reports.contains_key(*name));
    let below: Vec<_> = names.flat_map(|name| helps(fixture, &[command, &[name]].concat())).collect();
    [vec![([&["obs"], command].concat().join(" "), help)], below].concat()
}

#[track_caller]
fn assert_generated(page: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(page), text).unwrap();
    }
    let written = fs::read_to_string(project(page)).unwrap().replace("\r\n", "\n");
    assert!(written == text, "{page} is stale: run `UPDATE_DOCS=1 cargo test docs`");
}

#[test]
fn the_command_reference_is_the_help_and_each_has_an_example() {
    let mut page =
        String::from("# Commands\n\nGenerated from `--help`. The global options go before or after any command.\n");
    for (command, help) in helps(&Fixture::new(), &[]) {
        assert!(
            help.split_once("Example").is_some_and(|(_, examples)| examples.contains("obs ")),
            "{command} has no example"
        );
        let global = |paragraph: &&str| command != "obs" && paragraph.starts_with("Global options:");
        let paragraphs: Vec<&str> = help.trim_end().split("\n\n").filter(|paragraph| !global(paragraph)).collect();
        page += &format!("\n## {command}\n\n```text\n{}\n```\n", paragraphs.join("\n\n"));
    }
    assert_generated("docs/reference/commands.md", &page);
}

#[test]
fn the_table_reference_is_the_schema() {
    let opening = "# Tables\n\n\
        Generated from the schema, which `obs schema` prints too. Names that start with `_` are private.\n\n\
        - Times are UTC `YYYY-MM-DD HH:MM:SS` and dates `YYYY-MM-DD`. A missing value is NULL, and truth is 1 or 0.\n\
        - A `ref` locates a record until its file changes: its path, `path:line` where a file holds many,\n  \
          `path:line.n` for later records of one line, `session:ID` for a session. Join on it, never on an id.\n\
        - `skill_key` is one form of a skill's name: `plugin:name`, `/name` and `skills/name/SKILL.md` give `name`.\n\n";
    let tables = Fixture::new().run(&["schema", "--format", "markdown"]).exits(0).out;
    assert_generated("docs/reference/tables.md", &format!("{opening}{tables}"));
}

#[test]
fn every_report_and_problem_code_is_in_the_manual() {
    let manual: String = pages().into_iter().map(|(_, text)| text).collect();
    let reports = reports().into_keys();
    let call = regex::Regex::new(r#"Problem::(?:error|warning|new)\([^"]{0,80}"([a-z]+(?:-[a-z0-9]+)*)","#).unwrap();
    let source: String = files(&project("src"), "rs").iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let codes: BTreeSet<String> = call.captures_iter(&source).map(|found| found[1].to_owned()).collect();
    assert!(codes.len() > 30, "{codes:?}");
    let missing: Vec<String> = reports.chain(codes).filter(|name| !manual.contains(&format!("| `{name}`"))).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn links_lead_somewhere() {
    let link = regex::Regex::new(r"\]\(([^):#]+\.(?:md|png|rs|sh))[#)]").unwrap();
    for (page, text) in pages() {
        let prose: String = text.split("\n```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        for found in link.captures_iter(&prose) {
            assert!(page.parent().unwrap().join(&found[1]).exists(), "{}: {}", page.display(), &found[1]);
        }
    }
}

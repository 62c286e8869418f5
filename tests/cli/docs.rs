//! The manual stays true: nothing is missing from it, and its links lead somewhere. [`examples`] runs its examples.
//!
//! `UPDATE_DOCS=1 cargo test docs` writes the generated pages again.

#[cfg(unix)]
mod examples;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::fallible_iterator::FallibleIterator;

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
    let others = ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md", "CHANGELOG.md", "skills/obs/SKILL.md"];
    let pages = files(&project("docs"), "md").into_iter().chain(others.map(project));
    pages.map(|path| (path.clone(), read(path))).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

/// A fixture whose workspace is a copy of the example.
fn example() -> Fixture {
    let fixture = Fixture::new();
    fixture.copy(&project("examples/workspace"), "");
    fixture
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
    assert!(read(project(page)) == text, "{page} is stale: run `UPDATE_DOCS=1 cargo test docs`");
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
fn each_table_is_introduced_on_the_page_of_its_format() {
    let others = ["docs/reference/workspace.md", "docs/reference/sql.md"].map(project);
    let pages: String = files(&project("docs/reference/formats"), "md").into_iter().chain(others).map(read).collect();
    let tables = Fixture::new().column("table", &["schema"]);
    let is_named = |table: &&str| pages.contains(&format!("`{table}`")) || pages.contains(&format!("`{table}()`"));
    assert_eq!(tables.split("; ").filter(|table| !is_named(table)).collect::<BTreeSet<_>>(), BTreeSet::new());
}

/// The SQLite here is the bundled one. `scripts/check-other-tools.sh` runs the reports that are listed for 3.40.
#[test]
fn the_manual_says_which_reports_stock_sqlite_can_run() {
    let fixture = example();
    let stock = rusqlite::Connection::open(fixture.cache()).unwrap();
    let compiles = |sql: &str| rusqlite::Batch::new(&stock, sql).count().is_ok();
    let (plain, others): (BTreeMap<_, _>, _) = reports().into_iter().partition(|(_, sql)| compiles(sql));

    let page = read(project("docs/reference/reports.md"));
    let listed = |row_start: &str| -> BTreeSet<String> {
        let cells = page.lines().filter(|line| line.starts_with(row_start)).filter_map(|row| row.split('|').nth(2));
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(str::to_owned).collect()
    };
    assert_eq!(listed("| `sqlite3`"), plain.into_keys().collect());
    assert_eq!(listed("| `obs` only"), others.into_keys().collect());
}

#[test]
fn the_manual_gives_each_parameter_of_each_report() {
    let page = read(project("docs/reference/reports.md"));
    for (name, sql) in reports() {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).unwrap_or_default();
        for parameter in sql.lines().filter_map(|line| line.strip_prefix("-- @param ")?.split(' ').next()) {
            assert!(row.contains(&format!("`{parameter}`")), "the row of {name} lacks {parameter}");
        }
    }
}

#[test]
fn the_guide_stays_short() {
    let words: usize =
        files(&project("docs/guide"), "md").iter().map(|page| read(page).split_whitespace().count()).sum();
    assert!(words <= 9700, "the guide has {words} words: move details to docs/reference/");
}

/// A page without its fenced blocks.
fn prose(page: &str) -> String {
    page.split("\n```").step_by(2).collect()
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let prose = prose(page);
    let headings = prose.lines().filter(|line| line.starts_with('#')).map(|line| line.trim_start_matches(['#', ' ']));
    let is_dropped = |character: char| !character.is_alphanumeric() && !"-_".contains(character);
    headings.map(|heading| heading.to_lowercase().replace(' ', "-").replace(is_dropped, "")).collect()
}

#[test]
fn links_lead_somewhere_and_to_every_page() {
    let link = regex::Regex::new(r"\]\(([^):#]*)(?:#([^)]+))?\)").unwrap();
    let mut unlinked: BTreeSet<PathBuf> =
        files(&project("docs"), "md").iter().map(|page| page.canonicalize().unwrap()).collect();
    let mut broken = Vec::new();
    for (page, text) in pages() {
        let without_code: String = prose(&text).split('`').step_by(2).collect();
        for found in link.captures_iter(&without_code) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has_anchor = |anchor: regex::Match| anchors(&read(&target)).iter().any(|it| it == anchor.as_str());
            match target.canonicalize() {
                Ok(target) if found.get(2).is_none_or(has_anchor) => _ = unlinked.remove(&target),
                _ => broken.push(format!("{}: {}", page.display(), &found[0])),
            }
        }
    }
    assert_eq!(broken, [""; 0]);
    assert_eq!(unlinked, BTreeSet::new());
}

//! The commands that are killed, each with the state that it starts from.

use std::fs;

use anyhow::{Context, Result};

use super::files::Files;
use crate::generate::{self, Notes};
use crate::obs::Obs;

/// Runs on the untouched workspace, with its cache up to date.
type Prepare = fn(&Obs, &Files) -> Result<()>;

pub struct Scenario {
    pub name: &'static str,
    pub prepare: Prepare,
    pub args: Vec<String>,
}

pub fn all(notes: &Notes, files: &Files) -> Result<Vec<Scenario>> {
    let scenario = |name, prepare: Prepare, words: &str, more: &[&str]| Scenario {
        name,
        prepare,
        args: words.split(' ').chain(more.iter().copied()).map(str::to_owned).collect(),
    };
    let nothing: Prepare = |_, _| Ok(());
    let open: Vec<&str> = notes.open.iter().take(8).map(String::as_str).collect();
    let root = first_discovery(files)?;
    Ok(vec![
        scenario("a cold build", |obs, _| obs.delete_cache(), "index", &[]),
        scenario("a rebuild", nothing, "index --rebuild", &[]),
        scenario("a sync", change_many_files, "index", &[]),
        scenario(
            "`new observation`",
            nothing,
            "new observation --store skill-observations --target docs --area soak --title",
            &["Written while being killed"],
        ),
        scenario("`set`", nothing, "set --status declined --resolution Rare", &open),
        scenario("`set --archive`", nothing, "set --status actioned --resolution Fixed --archive", &open),
        scenario("`record`", nothing, "record commands", &[r#"{"command":"make"}"#]),
        scenario("`new finding`", nothing, "new finding --title Interrupted --parent", &[root]),
        scenario("`seal --recursive`", edit_first_discovery, "seal --recursive", &[root]),
        scenario("`query --save`", nothing, "query --save count", &["SELECT count(*) FROM observations"]),
    ])
}

/// Deletes and edits notes and skills, and appends to the session log.
fn change_many_files(obs: &Obs, files: &Files) -> Result<()> {
    let markdown = files.paths().filter(|path| path.ends_with(".md") && !path.ends_with(".trace.md"));
    for (index, file) in markdown.map(|path| obs.workspace.join(path)).enumerate() {
        match index % 5 {
            0 => fs::remove_file(file)?,
            1 | 2 => generate::append(&file, "\nSeen again in a test.\n")?,
            _ => {}
        }
    }
    let log = obs.workspace.join(".planning/patterns/sessions.jsonl");
    let repeated: String = fs::read_to_string(&log)?.split_inclusive('\n').take(200).collect();
    generate::append(&log, &repeated)
}

fn edit_first_discovery(obs: &Obs, files: &Files) -> Result<()> {
    let file = obs.workspace.join(first_discovery(files)?);
    Ok(fs::write(
        &file,
        fs::read_to_string(&file)?.replace("## Discovery Method\n", "## Discovery Method\n\nEdited.\n"),
    )?)
}

/// The root of a family of traces, whose label has one piece.
fn first_discovery(files: &Files) -> Result<&str> {
    let is_root = |path: &&str| {
        path.strip_prefix(".topics/topic-000/001-").is_some_and(|slug| slug.starts_with(char::is_alphabetic))
    };
    files.paths().find(is_root).context("the workspace has no discovery")
}

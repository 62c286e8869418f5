//! Finding saved reports. The nearest of a name wins: the workspace's, then the user's, then the
//! built-in one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

use super::mistake::did_you_mean;
use super::{MAX_SQL_BYTES, Report};
use crate::error::{Advice, Error, ErrorKind, message};
use crate::formats::decode::decode;
use crate::workspace::{Workspace, config_folder};

/// The name and text of each file in `sql/`.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/reports.rs"));
pub const WORKSPACE_FOLDER: &str = ".obs/reports";

/// A report that has been found, and not yet read.
#[derive(Clone, Debug)]
pub struct Saved {
    pub name: String,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Origin {
    BuiltIn(&'static str),
    User(PathBuf),
    Workspace,
}

/// Whether an argument names a report. No SQL that reads is a single word.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphanumeric() || first == '_')
        && text.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character))
}

/// The name that an argument such as `.obs/reports/late.sql` was meant to give.
pub fn name_in_path(text: &str) -> Option<&str> {
    let (_, name) = text.strip_suffix(".sql")?.rsplit_once(['/', '\\'])?;
    (is_name(name) && !text.contains(char::is_whitespace)).then_some(name)
}

pub fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, _)| *name)
}

pub fn built_in(name: &str) -> Result<Report> {
    let (_, text) = BUILT_IN.iter().find(|(it, _)| *it == name).with_context(|| format!("no report `{name}`"))?;
    Report::parse(Some(name), text)
}

/// Every report that a name leads to, by name.
pub fn list(workspace: &Workspace) -> Vec<Saved> {
    let built_in = BUILT_IN.iter().map(|&(name, text)| (name.to_owned(), Origin::BuiltIn(text)));
    let users = files(user_folder()).map(|(name, path)| (name, Origin::User(path)));
    let own = files(workspace.confine(WORKSPACE_FOLDER).ok()).map(|(name, _)| (name, Origin::Workspace));
    let nearest: BTreeMap<String, Origin> = built_in.chain(users).chain(own).collect();
    nearest.into_iter().map(|(name, origin)| Saved { name, origin }).collect()
}

/// Reads the report of a name.
pub fn find(workspace: &Workspace, name: &str) -> Result<Report> {
    let all = list(workspace);
    let Some(saved) = all.iter().find(|saved| saved.name == name) else {
        let guess = did_you_mean(name.trim_end_matches(".sql"), all.iter().map(|saved| saved.name.as_str()));
        let unknown = format!("there is no report `{name}`{guess} (");
        bail!(Error::new(ErrorKind::NotFound, message![unknown, Advice::ListReports, " shows them all)"]));
    };
    saved.read(workspace)
}

/// Where the reports lie that the user has in every scope.
pub fn user_folder() -> Option<PathBuf> {
    Some(config_folder()?.join("reports"))
}

/// Where the workspace keeps a report of this name, as tables show paths.
pub fn workspace_path(name: &str) -> String {
    format!("{WORKSPACE_FOLDER}/{name}.sql")
}

impl Saved {
    pub fn read(&self, workspace: &Workspace) -> Result<Report> {
        let location = match &self.origin {
            Origin::BuiltIn(text) => return Report::parse(Some(&self.name), text),
            Origin::User(path) => path.clone(),
            // Error messages quote the file, so a cloned link must not choose which file that is.
            Origin::Workspace => workspace.confine(&workspace_path(&self.name))?,
        };
        let read = || {
            ensure!(fs::metadata(&location)?.is_file(), "it is not a regular file");
            read_sql(File::open(&location)?, &workspace.display(&location))
        };
        let text = read().with_context(|| format!("cannot read {}", workspace.display(&location)))?;
        Report::parse(Some(&self.name), &text)
    }
}

impl Origin {
    pub fn name(&self) -> &'static str {
        match self {
            Self::BuiltIn(_) => "built-in",
            Self::User(_) => "user",
            Self::Workspace => "workspace",
        }
    }
}

/// Reads SQL to its end, but never much past the limit.
fn read_sql(input: impl Read, path: &str) -> Result<String> {
    let mut bytes = Vec::new();
    input.take(MAX_SQL_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_SQL_BYTES, "the SQL is longer than the limit of {} MiB", MAX_SQL_BYTES >> 20);
    let decoded = decode(&bytes);
    decoded.ensure_valid(path)?;
    Ok(decoded.text.into_owned())
}

/// The `.sql` files of a folder that may not exist.
fn files(folder: Option<PathBuf>) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = folder.and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    entries.filter_map(|entry| {
        let name = entry.file_name().to_str()?.strip_suffix(".sql")?.to_owned();
        is_name(&name).then(|| (name, entry.path()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::query::tokens::{Token, tokens};

    /// People copy these, and private tables change from one release to the next.
    #[test]
    fn built_in_reports_use_only_public_tables() {
        for (name, source) in BUILT_IN {
            let report = Report::parse(Some(name), source).unwrap();
            let needs =
                report.sections.iter().flat_map(|section| &section.needs).map(|need| need.as_section(&report).sql);
            for sql in needs
                .chain(report.sections.iter().chain(&report.stored).map(|section| section.sql.replace("_once_", "")))
            {
                let is_private = |token: &Token| token.text.trim_start_matches(['"', '`', '[']).starts_with('_');
                assert_eq!(tokens(&sql).find(is_private).map(|token| token.text), None, "{name}");
            }
        }
    }
}

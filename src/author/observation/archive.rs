//! Moving records into a store's archive, and out of it when they are reopened.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;

use super::store::{self, Place, Record, Store, confine_to, join};
use super::text::{Splice, Text};
use crate::author::journal::Journal;
use crate::formats::header::with_line_feeds;
use crate::formats::markdown::MAX_BYTES;
use crate::formats::observation::{Dialect, log};
use crate::workspace::Workspace;

/// Where the records of a file go: to the archive, or back from it.
pub fn destination(store: &Store, from: &Place, today: Date) -> Place {
    let path = match (from.dialect, from.archived) {
        (Dialect::Log, false) => join(from.home(), &format!("archive/log-{today}.md")),
        (Dialect::Log, true) => store.log_path(),
        (_, false) => join(from.home(), &format!("archive/{}", from.name())),
        (_, true) => join(from.home(), from.name()),
    };
    Place { path, dialect: from.dialect, archived: !from.archived }
}

pub fn move_note(workspace: &Workspace, from: &Place, to: &Place, journal: &mut Journal) -> Result<()> {
    ensure!(!workspace.root().join(&from.path).is_symlink(), "{} is a symbolic link; move it by hand", from.path);
    journal.rename(&workspace.confine(&from.path)?, &confine_to(workspace, from.home(), &to.path)?)
}

/// Copies entries of one log to the end of another, which starts with the same preamble if it is
/// new, and only then cuts them out: a crash in between doubles them, and loses nothing. Returns
/// them as the second log has them.
pub fn move_entries(
    workspace: &Workspace,
    records: &[&Record],
    to: &Place,
    journal: &mut Journal,
) -> Result<Vec<log::LogEntry>> {
    let from = &records[0].place.path;
    let source = workspace.confine(from)?;
    let bytes = fs::read(&source).with_context(|| format!("cannot read {from}"))?;
    let (text, (entries, _)) = (Text::of(from, &bytes)?, cut(records, &bytes).with_context(|| from.clone())?);
    let start = text.splice(vec![(log::preamble(text.as_str()).len()..text.as_str().len(), String::new())])?;
    let block = with_line_feeds(&(entries.join("\n\n") + "\n")).into_owned();
    let mut moved = Vec::new();
    journal.edit_or_create(&confine_to(workspace, to.home(), &to.path)?, &start, |bytes| {
        let appended = Text::of(&to.path, bytes)?.append(&block)?;
        ensure!(appended.len() as u64 <= MAX_BYTES, "{} would be larger than the 16 MiB that can be read", to.path);
        let earlier = log::parse(bytes).entries.len();
        moved = log::parse(&appended).entries.into_iter().skip(earlier).collect();
        ensure!(moved.len() == records.len(), "a code fence that is never closed would hide entries in {}", to.path);
        Ok(appended)
    })?;
    journal.edit(&source, |bytes| {
        let (now, rest) = cut(records, bytes)?;
        ensure!(now == entries, "{from} was changed meanwhile; try again");
        Ok(rest)
    })?;
    Ok(moved)
}

/// The entries' texts, and the log without them and the blank lines below each.
fn cut(records: &[&Record], bytes: &[u8]) -> Result<(Vec<String>, Vec<u8>)> {
    let (text, log) = (Text::of(&records[0].place.path, bytes)?, log::parse_verbatim(bytes));
    let (all, indexes) = (text.as_str(), store::indexes_in(&log, records)?);
    let ranges = || indexes.iter().map(|&index| log.entries[index].bytes.clone());
    let removal = |range: std::ops::Range<usize>| -> Splice {
        let blank = &all[range.end..all.len() - all[range.end..].trim_start().len()];
        (range.start..range.end + blank.rfind(['\n', '\r']).map_or(0, |last| last + 1), String::new())
    };
    let rest = text.splice(ranges().map(removal).collect())?;

    // Text that stays behind comes to stand below the entry above, and must not become its status.
    let moved: HashSet<&usize> = indexes.iter().collect();
    let staying = log.entries.iter().enumerate().filter(|(index, _)| !moved.contains(index));
    let summary = |entry: &log::LogEntry| (entry.observation.number, entry.observation.status);
    let is_cut_short = log.problems.iter().any(|problem| problem.code == "log-limit");
    let expected: Vec<_> = staying.map(|(_, entry)| summary(entry)).collect();
    let left: Vec<_> = log::parse_verbatim(&rest).entries.iter().map(summary).collect();
    ensure!(
        if is_cut_short { left.starts_with(&expected) } else { left == expected },
        "moving these entries would change how the others are read; `obs check` may show why"
    );
    Ok((ranges().map(|range| all[range].to_owned()).collect(), rest))
}

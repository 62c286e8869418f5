//! Moving records into a store's archive, and out of it when they are reopened.

use std::fs;

use anyhow::{Context, Result, ensure};
use jiff::civil::Date;

use super::compose::Text;
use super::journal::Journal;
use super::store::{Place, Record, Store, confine_to, join};
use crate::formats::header::with_line_feeds;
use crate::formats::markdown;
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
) -> Result<Vec<log::Entry>> {
    let from = &records[0].place.path;
    let source = workspace.confine(from)?;
    let bytes = fs::read(&source).with_context(|| format!("cannot read {from}"))?;
    let (text, (entries, _)) = (Text::of(&bytes)?, cut(records, &bytes)?);
    let start = text.splice(preamble_length(&text.0.text, &log::parse(&bytes))..text.0.text.len(), "")?;
    let block = with_line_feeds(&(entries.join("\n\n") + "\n")).into_owned();
    let mut moved = Vec::new();
    journal.edit_or_create(&confine_to(workspace, to.home(), &to.path)?, &start, |bytes| {
        let appended = Text::of(bytes)?.append(&block)?;
        moved = log::parse(&appended).entries.into_iter().skip(log::parse(bytes).entries.len()).collect();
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

/// The entries' texts, and the log without them and the blank lines below each. `records` are in
/// the log's order.
fn cut(records: &[&Record], bytes: &[u8]) -> Result<(Vec<String>, Vec<u8>)> {
    let (text, log) = (Text::of(bytes)?, log::parse(bytes));
    let all = &*text.0.text;
    let (mut entries, mut rest, mut kept_from) = (Vec::new(), String::new(), 0);
    for record in records {
        let range = log.entries[record.index_in(&log)?].bytes.clone();
        rest += all.get(kept_from..range.start).context("its entries were reordered meanwhile; try again")?;
        let blank = &all[range.end..all.len() - all[range.end..].trim_start().len()];
        kept_from = range.end + blank.rfind(['\n', '\r']).map_or(0, |last| last + 1);
        entries.push(all[range].to_owned());
    }
    rest += &all[kept_from..];
    Ok((entries, text.0.encode(&rest).context("its encoding cannot hold its own text")?))
}

/// What stands above the first entry and that entry's day.
fn preamble_length(text: &str, log: &log::Log) -> usize {
    let above = &text[..log.entries.first().map_or(text.len(), |entry| entry.bytes.start)];
    let last = markdown::lines(above).into_iter().rfind(|line| !line.text.trim().is_empty());
    last.filter(|line| matches!(line.heading(), Some((2, _)))).map_or(above.len(), |day| day.start)
}

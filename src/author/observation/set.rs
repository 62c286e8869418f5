//! The changes with which a review ends: statuses, the archive, and the review's date. Every record
//! is checked before the first is written.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;
use serde::Serialize;

use super::change::{self, Change};
use super::compose::Text;
use super::journal::Journal;
use super::store::{self, Record, Store, confine_to, join};
use super::{Written, archive, today};
use crate::formats::markdown::MOST_BYTES;
use crate::formats::observation::side::LAST_REVIEW;
use crate::formats::observation::{Dialect, note};
use crate::formats::quote;
use crate::workspace::{Workspace, parent};

/// What to do.
#[derive(Clone, Debug, Default)]
pub struct Set {
    /// Each an id, `project#id`, a path, or `path:line` in a log.
    pub references: Vec<String>,
    pub change: Change,
    /// Move the records to the archive; with no references, every resolved one of the store.
    pub archive: bool,
    /// Record today as the store's last review.
    pub reviewed: bool,
    /// The only store to look in.
    pub store: Option<String>,
}

/// What was done.
#[derive(Debug, Default, Serialize)]
pub struct Done {
    pub observations: Vec<Written>,
    pub review: Option<Review>,
}

#[derive(Debug, Serialize)]
pub struct Review {
    pub path: String,
    pub store: String,
    pub last_review: String,
}

type Chosen<'a> = (&'a Store, &'a Record);

pub fn set(workspace: &Workspace, set: &Set) -> Result<Done> {
    let changes = set.change != Change::default();
    ensure!(!changes || !set.references.is_empty(), "name the observations to change, by id or by path");
    ensure!(changes || set.archive || set.reviewed, "nothing to set: give --status, --archive or --reviewed");
    ensure!(changes || set.archive || set.references.is_empty(), "--reviewed records today, and takes no date or id");
    let stores = stores_in_question(workspace, set)?;
    let mut chosen =
        set.references.iter().map(|reference| resolve(workspace, &stores, reference)).collect::<Result<Vec<_>>>()?;
    if set.references.is_empty() && set.archive {
        let due = stores[0].records.iter().filter(|record| record.status.is_resolved() && !record.place.archived);
        chosen.extend(due.map(|record| (&stores[0], record)));
    }
    chosen.sort_by_key(|(_, record)| (&record.place.path, record.line));
    chosen.dedup_by_key(|(_, record)| (&record.place.path, record.line));
    let reviewed = chosen.first().map_or(&stores[0], |(store, _)| store);
    let is_one_store = chosen.iter().all(|(store, _)| store.path == reviewed.path);
    ensure!(!set.reviewed || is_one_store, "--reviewed is for one store, and these records are of several");

    let (today, files) = (today(), || chosen.chunk_by(|(_, one), (_, next)| one.place.path == next.place.path));
    files().try_for_each(|file| rehearse(workspace, set, file, today))?;
    let (mut journal, mut done) = (Journal::default(), Done::default());
    for file in files() {
        done.observations.extend(write(workspace, set, file, today, &mut journal)?);
    }
    if set.reviewed {
        done.review = Some(record_review(workspace, reviewed, today, &mut journal)?);
    }
    journal.commit();
    Ok(done)
}

/// At least one store, and just one if no reference tells which is meant.
fn stores_in_question(workspace: &Workspace, set: &Set) -> Result<Vec<Store>> {
    let (mut stores, named) = (store::all(&workspace.list()?), set.store.as_deref());
    match named {
        _ if set.references.is_empty() => stores = store::choose(workspace, stores, named)?.into_iter().collect(),
        Some(named) => store::keep_named(workspace, &mut stores, named),
        None => {}
    }
    match named {
        _ if !stores.is_empty() => Ok(stores),
        Some(named) => bail!("{} is not a store; `obs query 'select store from stores'` lists them", quote(named)),
        None => bail!("there are no observations in {}", workspace.root().display()),
    }
}

fn resolve<'a>(workspace: &Workspace, stores: &'a [Store], reference: &str) -> Result<Chosen<'a>> {
    let (project, id) = reference.rsplit_once('#').unwrap_or(("", reference));
    // A slug narrows an id: `0063-other` is not every 63.
    let number = note::number_in(id).filter(|_| id.ends_with(|c: char| c.is_ascii_digit()) && !id.contains(['/', ':']));
    let with_line = reference.rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse::<u32>().ok()?))));
    let (typed, line) = with_line.unwrap_or((reference, None));
    let path = workspace.typed_path(typed);
    let is_meant = |(store, record): &Chosen<'_>| {
        let is_file = record.place.path == path
            || [Some(record.place.name()), record.place.name().strip_suffix(".md")].contains(&Some(typed));
        match number {
            Some(_) => record.number == number && (project.is_empty() || store.project == project),
            None => is_file && (record.place.dialect != Dialect::Log || line.is_none_or(|line| line == record.line)),
        }
    };
    let all = stores.iter().flat_map(|store| store.records.iter().map(move |record| (store, record)));
    match all.filter(is_meant).collect::<Vec<_>>().as_slice() {
        [] => bail!("there is no observation {}", quote(reference)),
        [only] => Ok(*only),
        several => {
            let line = |(_, record): &Chosen<'_>| {
                format!("\n  {}  {}", record.reference(), record.title.as_deref().unwrap_or_default())
            };
            bail!(
                "{} is ambiguous; name one of these:{}",
                quote(reference),
                several.iter().map(line).collect::<String>()
            )
        }
    }
}

/// Makes the change to one file's records in memory alone.
fn rehearse(workspace: &Workspace, set: &Set, file: &[Chosen<'_>], today: Date) -> Result<()> {
    for (_, record) in file {
        let status = set.change.status.unwrap_or(record.status);
        ensure!(
            !set.archive || status.is_resolved(),
            "{} is {}; only resolved entries are archived",
            record.reference(),
            status.name()
        );
    }
    let path = &file[0].1.place.path;
    let (location, cannot_read) = (workspace.confine(path)?, || format!("cannot read {path}"));
    ensure!(fs::metadata(&location).with_context(cannot_read)?.len() <= MOST_BYTES, "{path} is larger than 16 MiB");
    changed(set, file, &fs::read(location).with_context(cannot_read)?, today).map(drop)
}

fn changed(set: &Set, file: &[Chosen<'_>], bytes: &[u8], today: Date) -> Result<Vec<u8>> {
    file.iter().filter(|_| set.change != Change::default()).try_fold(bytes.to_vec(), |bytes, (_, record)| {
        set.change.apply(record, &bytes, today).with_context(|| record.reference())
    })
}

fn write(
    workspace: &Workspace,
    set: &Set,
    file: &[Chosen<'_>],
    today: Date,
    journal: &mut Journal,
) -> Result<Vec<Written>> {
    let (store, place) = (file[0].0, &file[0].1.place);
    let bytes = journal.edit(&workspace.confine(&place.path)?, |bytes| changed(set, file, bytes, today))?;
    let is_reopened = set.change.status.is_some_and(|status| !status.is_resolved());
    let moves = if place.archived { is_reopened } else { set.archive };
    let to = if moves { archive::destination(store, place, today) } else { place.clone() };
    let records: Vec<&Record> = file.iter().map(|(_, record)| *record).collect();
    if moves && place.dialect == Dialect::Log {
        let entries = archive::move_entries(workspace, &records, &to, journal)?;
        return Ok(entries.into_iter().map(|entry| Written::of(entry.observation, &to, store)).collect());
    }
    if moves {
        archive::move_note(workspace, place, &to, journal)?;
    }
    records.iter().map(|record| Ok(Written::of(change::read(record, &bytes)?, &to, store))).collect()
}

fn record_review(workspace: &Workspace, store: &Store, today: Date, journal: &mut Journal) -> Result<Review> {
    let path = store.review_path.clone().unwrap_or_else(|| join(&store.path, LAST_REVIEW));
    let folder = parent(&path);
    journal.edit_or_create(&confine_to(workspace, folder, &path)?, b"\n", |bytes| {
        let text = Text::of(bytes)?;
        text.splice(0..text.0.text.find(['\r', '\n']).unwrap_or(text.0.text.len()), &today.to_string())
    })?;
    Ok(Review { path, store: store.path.clone(), last_review: today.to_string() })
}

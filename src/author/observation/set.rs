//! The changes with which a review ends: statuses, the archive, and the review's date. Every record
//! is checked before the first is written.

use std::collections::HashSet;
use std::fs;

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;
use serde::Serialize;

use super::change::{Change, Changed};
use super::reference::{Chosen, Finder};
use super::store::{self, Record, Store, confine_to, join};
use super::text::Text;
use super::{Written, archive, locking};
use crate::author::journal::Journal;
use crate::error::{Advice, Error, message};
use crate::formats::markdown::MAX_BYTES;
use crate::formats::observation::Dialect;
use crate::formats::observation::side::LAST_REVIEW;
use crate::formats::quote;
use crate::search::period::today;
use crate::workspace::{Entry, Workspace, parent};

/// What to do.
#[derive(Clone, Debug, Default)]
pub struct Set {
    /// Each an id, a range of ids, `project#id`, a path, or `path:line` in a log.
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

/// The change to one file's records, made in memory alone.
struct DryRun<'a> {
    store: &'a Store,
    records: Vec<&'a Record>,
    before: Vec<u8>,
    changed: Changed,
}

/// Does nothing unless `is_due` holds. It is asked with the stores locked, so no other `obs` can change its answer.
pub fn set_if(workspace: &Workspace, set: &Set, is_due: impl FnOnce() -> Result<bool>) -> Result<Done> {
    let changes = set.change != Change::default();
    ensure!(!changes || !set.references.is_empty(), "name the observations to change, by id or by path");
    ensure!(changes || set.archive || set.reviewed, "nothing to set: give --status, --archive or --reviewed");
    ensure!(changes || set.archive || set.references.is_empty(), "--reviewed records today, and takes no date or id");
    let locked = locking::lock(workspace, |entries| stores_to_write(workspace, entries, set))?;
    if !is_due()? {
        return Ok(Done::default());
    }
    let (stores, today) = (&locked.stores, today());
    let chosen = choose(workspace, stores, set)?;
    let reviewed = chosen.first().map_or(&stores[0], |(store, _)| store);
    let is_one_store = chosen.iter().all(|(store, _)| store.path == reviewed.path);
    ensure!(!set.reviewed || is_one_store, "--reviewed is for one store, and these records are of several");

    let files = chosen.chunk_by(|(_, one), (_, next)| one.place.path == next.place.path);
    let dry_runs = files.map(|file| run_dry(workspace, set, file, today)).collect::<Result<Vec<_>>>()?;
    Journal::run(|journal| {
        let mut done = Done::default();
        for dry_run in dry_runs {
            done.observations.extend(write(workspace, set, dry_run, today, journal)?);
        }
        done.review = set.reviewed.then(|| record_review(workspace, reviewed, today, journal)).transpose()?;
        Ok(done)
    })
}

/// Those that hold the records to change, so that no other store is kept waiting.
fn stores_to_write(workspace: &Workspace, entries: &[Entry], set: &Set) -> Result<Vec<Store>> {
    let mut stores = stores_in_question(workspace, entries, set)?;
    if stores.len() > 1 {
        let meant: HashSet<String> =
            choose(workspace, &stores, set)?.iter().map(|(store, _)| store.path.clone()).collect();
        stores.retain(|store| meant.contains(&store.path));
    }
    Ok(stores)
}

/// At least one store, and just one if no reference tells which is meant.
fn stores_in_question(workspace: &Workspace, entries: &[Entry], set: &Set) -> Result<Vec<Store>> {
    let (mut stores, named) = (store::all(entries), set.store.as_deref());
    match named {
        _ if set.references.is_empty() => stores = store::choose(workspace, stores, named)?.into_iter().collect(),
        Some(named) => store::keep_named(workspace, &mut stores, named),
        None => {}
    }
    match named {
        _ if !stores.is_empty() => Ok(stores),
        Some(named) => {
            let advice = Advice::at_shell("`obs query 'select store from stores'` lists them");
            bail!(Error::invalid(message![quote(named), " is not a store", advice]))
        }
        None => bail!("there are no observations in {}", workspace.root().display()),
    }
}

/// The records that the command is about, each once and in the order of their files.
fn choose<'a>(workspace: &'a Workspace, stores: &'a [Store], set: &Set) -> Result<Vec<Chosen<'a>>> {
    let (finder, mut chosen) = (Finder::new(workspace, stores), Vec::new());
    for reference in &set.references {
        chosen.extend(finder.find(reference)?);
    }
    if set.references.is_empty() && set.archive {
        let due = stores[0].records.iter().filter(|record| record.status.is_resolved() && !record.place.archived);
        chosen.extend(due.map(|record| (&stores[0], record)));
    }
    chosen.sort_by_key(|(_, record)| (&record.place.path, record.line));
    chosen.dedup_by_key(|(_, record)| (&record.place.path, record.line));
    Ok(chosen)
}

fn run_dry<'a>(workspace: &Workspace, set: &Set, file: &[Chosen<'a>], today: Date) -> Result<DryRun<'a>> {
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
    ensure!(fs::metadata(&location).with_context(cannot_read)?.len() <= MAX_BYTES, "{path} is larger than 16 MiB");
    let before = fs::read(location).with_context(cannot_read)?;
    let records: Vec<&Record> = file.iter().map(|(_, record)| *record).collect();
    Ok(DryRun { store: file[0].0, changed: set.change.apply(&records, &before, today)?, records, before })
}

fn write(
    workspace: &Workspace,
    set: &Set,
    dry_run: DryRun<'_>,
    today: Date,
    journal: &mut Journal,
) -> Result<Vec<Written>> {
    let DryRun { store, records, mut before, mut changed } = dry_run;
    let place = &records[0].place;
    journal.edit(&workspace.confine(&place.path)?, |now| {
        if now != before {
            (changed, before) = (set.change.apply(&records, now, today)?, now.into());
        }
        Ok(changed.bytes.clone())
    })?;
    let is_reopened = set.change.status.is_some_and(|status| !status.is_resolved());
    let moves = if place.archived { is_reopened } else { set.archive };
    let to = if moves { archive::destination(store, place, today) } else { place.clone() };
    let (mut observations, differs): (Vec<_>, Vec<_>) = changed.records.into_iter().unzip();
    if moves && place.dialect == Dialect::Log {
        let entries = archive::move_entries(workspace, &records, &to, journal)?;
        observations = entries.into_iter().map(|entry| entry.observation).collect();
    } else if moves {
        archive::move_note(workspace, place, &to, journal)?;
    }
    let written =
        |(observation, differs)| Written { changed: differs, moved: moves, ..Written::of(observation, &to, store) };
    Ok(observations.into_iter().zip(differs).map(written).collect())
}

fn record_review(workspace: &Workspace, store: &Store, today: Date, journal: &mut Journal) -> Result<Review> {
    let path = store.review_path.clone().unwrap_or_else(|| join(&store.path, LAST_REVIEW));
    let folder = parent(&path);
    journal.edit_or_create(&confine_to(workspace, folder, &path)?, b"\n", |bytes| {
        let text = Text::of(&path, bytes)?;
        let first_line = text.as_str().split(['\r', '\n']).next().unwrap_or_default();
        text.splice(vec![(0..first_line.len(), today.to_string())])
    })?;
    Ok(Review { path, store: store.path.clone(), last_review: today.to_string() })
}

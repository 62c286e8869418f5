//! Decisions that are made on a page, which may have been open for hours and may send its form twice. One is written
//! only if what it is about is still as the page showed it, and repeating it writes nothing.

use rusqlite::OptionalExtension;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::write::Logged;
use super::{Answer, Error, ErrorKind, Result, Service};
use crate::author::observation::{self, Change, Done, IfRepeated, New, Set};
use crate::cache::{Freshness, Snapshot};
use crate::formats::observation::Status;
use crate::formats::quote;
use crate::insights::themes;

const ENTRY: &str = "SELECT id, status, coalesce(parked_until, resolution),
    json_array(title, status, resolution, parked_until, reference, body) FROM observations WHERE ref = ?";

/// An observation as a page showed it.
#[derive(Debug, Default, Serialize)]
pub struct Seen {
    /// A log's refs are line numbers, so an edit can give a ref to another entry.
    pub id: Option<String>,
    /// A hash of its title, its decision and its text.
    pub version: Option<String>,
}

/// An observation as it is.
struct Entry {
    id: Option<String>,
    status: String,
    /// Its resolution, or the event that it is parked until.
    reason: Option<String>,
    version: String,
}

impl Service {
    /// What to hand to [`Self::decide`] later. Ask before reading the entry, so that it is never the newer of the two.
    pub fn seen(&self, reference: &str) -> Result<Answer<Seen>> {
        self.answer(|snapshot| {
            let entry = Entry::at(snapshot, reference)?;
            Ok(entry.map(|Entry { id, version, .. }| Seen { id, version: Some(version) }).unwrap_or_default())
        })
    }

    /// Changes an observation, unless it has changed since it was seen.
    pub fn decide(&self, reference: &str, seen: &Seen, change: Change) -> Result<Answer<Done>> {
        let is_due = || {
            let entry = self.read(Freshness::Synced, |snapshot| Entry::at(snapshot, reference))?;
            let Some(entry) = entry.filter(|entry| entry.id == seen.id) else {
                return Err(conflict(format!("that observation is no longer at {reference}")).into());
            };
            match &seen.version {
                Some(version) if *version != entry.version && entry.is_as_asked(&change) => Ok(false),
                Some(version) if *version != entry.version => {
                    let since = format!("it has changed since this page was loaded, and is now {}", entry.status);
                    Err(conflict(since).into())
                }
                _ => Ok(true),
            }
        };
        // A relative path would be taken from the current folder.
        let references = vec![self.workspace.root().join(reference).to_string_lossy().into_owned()];
        let set = Set { references, change: change.clone(), ..Set::default() };
        // Finding the store to lock fails for an entry that has moved, and this says so more clearly.
        is_due()?;
        let done = observation::set_if(&self.workspace, &set, is_due).map_err(|error| self.gate_error(error))?;
        Ok(self.gate(done, Vec::new()))
    }

    /// Writes the observation that a form holds. `from` is what the form was filled in from. If that is a theme which
    /// has got an entry since, as after Back or in another tab, it gets no second one.
    pub fn log_from_form(&self, new: &New, from: Option<&str>) -> Result<Answer<Logged>> {
        let is_logged = |snapshot: &Snapshot, theme| {
            let Some(covering) = themes::observation_of(&snapshot.connection, theme)? else { return Ok(false) };
            Ok(Entry::at(snapshot, &covering)?.is_some_and(|entry| matches!(&*entry.status, "open" | "parked")))
        };
        match from.filter(|from| themes::is_ref(from)) {
            Some(theme) if self.read(Freshness::Synced, |snapshot| is_logged(snapshot, theme))? => {
                self.log(new, IfRepeated::ReuseOrRefuse)
            }
            _ => self.log(new, IfRepeated::Reuse),
        }
    }

    /// Declines a theme's observation, after writing one if it has none that is still to be decided. `seen_state` is
    /// the theme's state as the page showed it.
    pub fn dismiss_theme(
        &self,
        reference: &str,
        reason: &str,
        seen_state: Option<&str>,
        store: Option<String>,
    ) -> Result<Answer<Done>> {
        let unknown = || Error::new(ErrorKind::NotFound, format!("{} is no theme's ref", quote(reference)));
        if !themes::is_ref(reference) {
            return Err(unknown());
        }
        if reason.trim().is_empty() {
            return Err(Error::invalid("dismissing a theme needs a reason").about("resolution"));
        }
        let (state, covering) = self.read(Freshness::Synced, |snapshot| {
            let state = themes::show::find(snapshot, reference)?.ok_or_else(unknown)?.text("state").to_owned();
            let Some(covering) = themes::observation_of(&snapshot.connection, reference)? else {
                return Ok((state, None));
            };
            Ok((state, Entry::at(snapshot, &covering)?.map(|entry| (covering, entry))))
        })?;
        let change = Change { status: Some(Status::Declined), resolution: Some(reason.into()), ..Change::default() };
        let has_changed = seen_state.is_some_and(|seen| seen != state) || state == "dismissed";
        let (entry, seen) = match covering {
            Some((_, entry)) if entry.is_as_asked(&change) => return Ok(self.gate(Done::default(), Vec::new())),
            Some(_) if has_changed => {
                return Err(conflict(format!("it has changed since this page was loaded, and is now {state}")));
            }
            Some((covering, entry)) if matches!(&*entry.status, "open" | "parked") => {
                (covering, Seen { id: entry.id, version: Some(entry.version) })
            }
            _ => {
                let mut new = self.observation_from(reference, &New { store, ..New::default() })?;
                if new.targets.is_empty() {
                    new.targets.push(".".into());
                }
                let written = self.log(&new, IfRepeated::Reuse)?.value.written;
                (written.locator, Seen { id: written.id, version: None })
            }
        };
        self.decide(&entry, &seen, change)
    }
}

impl Entry {
    fn at(snapshot: &Snapshot, reference: &str) -> anyhow::Result<Option<Self>> {
        let found = snapshot.connection.query_row(ENTRY, [reference], |row| {
            let version = format!("{:016x}", xxh3_64(row.get::<_, String>(3)?.as_bytes()));
            Ok(Self { id: row.get(0)?, status: row.get(1)?, reason: row.get(2)?, version })
        });
        Ok(found.optional()?)
    }

    fn is_as_asked(&self, change: &Change) -> bool {
        let asked = change.parked_until.as_deref().or(change.resolution.as_deref());
        let words = |text: Option<&str>| text.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        change.status.is_some_and(|status| status.name() == self.status)
            && words(self.reason.as_deref()) == words(asked)
    }
}

fn conflict(what: String) -> Error {
    Error::new(ErrorKind::Conflict, format!("nothing was changed: {what}"))
}

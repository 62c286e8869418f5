//! The different secrets that a scope's records hold, so that they can be rotated.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use regex::RegexBuilder;
use rusqlite::Connection;

use crate::records::session::short_ref;
use crate::text::secrets::{self, Described};

/// One secret, without its value.
#[derive(Debug)]
pub struct Exposure {
    pub kind: &'static str,
    pub hint: String,
    pub sessions: usize,
    pub first_seen: Option<String>,
    pub last_seen: Option<String>,
    /// Where it was first seen.
    pub reference: String,
    pub short_ref: String,
}

/// A record that holds a secret. Those without a time sort last.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Sighting {
    is_undated: bool,
    time: Option<String>,
    reference: String,
    session: Option<String>,
}

struct Entry {
    secret: Described,
    /// The sighting that `secret` describes.
    described_at: Sighting,
    sightings: BTreeSet<Sighting>,
}

/// The most recently seen come first.
pub fn exposures(connection: &Connection) -> Result<Vec<Exposure>> {
    let mut entries = BTreeMap::<String, Entry>::new();
    for_each_text(connection, |text, sighting| {
        for secret in secrets::describe(text) {
            let value = secret.value.clone();
            let entry = Entry { secret, described_at: sighting()?, sightings: [sighting()?].into() };
            let merged = match entries.remove(&value) {
                Some(known) => known.merge(entry),
                None => entry,
            };
            entries.insert(value, merged);
        }
        Ok(())
    })?;
    add_unnamed_sightings(connection, &mut entries)?;
    let exposures = without_fragments(entries).into_iter().map(|entry| entry.into_exposure(connection));
    let mut exposures: Vec<_> = exposures.collect::<Result<_>>()?;
    exposures.sort_by(|a, b| (&b.last_seen, &a.reference, &a.hint).cmp(&(&a.last_seen, &b.reference, &b.hint)));
    Ok(exposures)
}

/// Gives each text, and a way to read where it stands.
fn for_each_text(
    connection: &Connection,
    mut each: impl FnMut(&str, &dyn Fn() -> Result<Sighting>) -> Result<()>,
) -> Result<()> {
    let mut select = connection.prepare(include_str!("secrets.sql"))?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let sighting = || {
            let (reference, session, time): (_, _, Option<String>) = (row.get(1)?, row.get(2)?, row.get(3)?);
            Ok(Sighting { is_undated: time.is_none(), time, reference, session })
        };
        if let Some(text) = row.get_ref(0)?.as_str_or_null()? {
            each(text, &sighting)?;
        }
    }
    Ok(())
}

/// A secret that one text names may stand bare in others.
fn add_unnamed_sightings(connection: &Connection, entries: &mut BTreeMap<String, Entry>) -> Result<()> {
    // In reverse order, a value comes before those that are only its start.
    let needs_name = |secret: &Described| secret.is_unmistakable() && secrets::describe(&secret.value).is_empty();
    let values = entries.values().rev().filter(|entry| needs_name(&entry.secret));
    let patterns: Vec<_> = values.map(|entry| regex::escape(&entry.secret.value)).collect();
    if patterns.is_empty() {
        return Ok(());
    }
    let any_value = RegexBuilder::new(&patterns.join("|")).size_limit(usize::MAX).build()?;
    for_each_text(connection, |text, sighting| {
        for found in any_value.find_iter(text) {
            if let Some(entry) = entries.get_mut(found.as_str()) {
                entry.sightings.insert(sighting()?);
            }
        }
        Ok(())
    })
}

/// Counts the start of a secret, where a text was cut inside it, with the whole one.
fn without_fragments(entries: BTreeMap<String, Entry>) -> Vec<Entry> {
    let mut whole: Vec<Entry> = Vec::new();
    for entry in entries.into_values().rev() {
        match whole.last_mut() {
            Some(longer) if entry.secret.is_cut && longer.secret.value.starts_with(&entry.secret.value) => {
                longer.sightings.extend(entry.sightings);
            }
            _ => whole.push(entry),
        }
    }
    whole
}

impl Entry {
    /// The earliest sighting that gives the secret a label describes it.
    fn merge(self, other: Self) -> Self {
        let is_better =
            (self.secret.label.is_none(), &self.described_at) <= (other.secret.label.is_none(), &other.described_at);
        let (mut kept, mut other) = if is_better { (self, other) } else { (other, self) };
        kept.secret.is_cut &= other.secret.is_cut;
        if kept.sightings.len() < other.sightings.len() {
            std::mem::swap(&mut kept.sightings, &mut other.sightings);
        }
        kept.sightings.extend(other.sightings);
        kept
    }

    fn into_exposure(self, connection: &Connection) -> Result<Exposure> {
        let sessions: BTreeSet<_> = self.sightings.iter().filter_map(|sighting| sighting.session.as_ref()).collect();
        let first = self.sightings.first().unwrap_or(&self.described_at);
        Ok(Exposure {
            kind: self.secret.kind,
            hint: self.secret.hint(),
            sessions: sessions.len(),
            first_seen: first.time.clone(),
            last_seen: self.sightings.iter().rev().find_map(|sighting| sighting.time.clone()),
            reference: first.reference.clone(),
            short_ref: short_ref::shorten(connection, &first.reference)?,
        })
    }
}

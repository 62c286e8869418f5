//! The units that a sync compares with the cache. Most are files. A container, such as another program's
//! database, adds one for each of its parts, and is asked for them only when it has changed itself. A kind can put
//! [substitutes](Substitutes) in place of units that repeat others.

use std::io;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, params};

use super::Cache;
use super::kind::{Reader, Substitutes};
use crate::workspace::{Entry, Listing};

pub struct Units<'a> {
    pub listing: &'a Listing,
    contained: Vec<Entry>,
    /// The stamps of the units that are not to be read, and the units that are read in their place.
    dropped: HashSet<i64>,
    added: Vec<Entry>,
    /// Why a container could not be listed, by its path.
    failures: HashMap<&'a str, io::Error>,
}

impl<'a> Units<'a> {
    /// `built` is the cache, if it has been built.
    pub fn of(listing: &'a Listing, cache: &Cache, built: Option<&Connection>) -> Result<Self> {
        let (contained, dropped, added, failures) = Default::default();
        let (mut units, kinds) = (Self { listing, contained, dropped, added, failures }, cache.kinds);
        for entry in &listing.entries {
            let Some(Reader::Container(list)) = kinds.of(entry).map(|kind| kind.reader(entry)) else { continue };
            if let Some(known) = built.map(|connection| known_units(connection, entry)).transpose()?.flatten() {
                units.contained.extend(known);
                continue;
            }
            match list(entry) {
                Ok(stamps) => units.contained.extend(stamps.iter().map(|(key, stamp)| entry.unit(key, *stamp))),
                Err(error) => drop(units.failures.insert(&entry.path, error)),
            }
        }
        for kind in kinds.0 {
            let own: Vec<&Entry> = units.iter().filter(|unit| unit.role.kind() == Some(kind.kind())).collect();
            let Substitutes { dropped, added } = kind.substitutes(&cache.workspace, &own);
            units.dropped.extend(dropped);
            units.added.extend(added);
        }
        Ok(units)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        let found = self.listing.entries.iter().chain(&self.contained);
        found.filter(|unit| !self.dropped.contains(&unit.stamp)).chain(&self.added)
    }

    pub fn has_units(&self, container: &Entry) -> bool {
        self.contained
            .iter()
            .any(|unit| unit.path.strip_prefix(&container.path).is_some_and(|key| key.starts_with('#')))
    }

    pub fn failure_of(&self, entry: &Entry) -> Option<&io::Error> {
        self.failures.get(entry.path.as_str())
    }
}

/// A container's units as the cache has them, provided that it is unchanged and all of them were read.
fn known_units(connection: &Connection, container: &Entry) -> Result<Option<Vec<Entry>>> {
    let mut unchanged = connection.prepare_cached("SELECT 1 FROM _files WHERE path = ? AND stamp = ?")?;
    if !unchanged.exists(params![container.path, container.stamp])? {
        return Ok(None);
    }
    // A unit's path is its container's, `#` and its key, and `$` is the character after `#`.
    let sql = "SELECT substr(path, length(?1) + 2), stamp FROM _files WHERE path > ?1 || '#' AND path < ?1 || '$'";
    let mut select = connection.prepare_cached(sql)?;
    let units = select.query_map([&container.path], |row| {
        let (key, stamp): (String, Option<i64>) = row.try_into()?;
        Ok(stamp.map(|stamp| {
            let mut unit = container.unit(&key, 0);
            unit.stamp = stamp;
            unit
        }))
    })?;
    Ok(units.collect::<Result<_, _>>()?)
}

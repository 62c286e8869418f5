//! A sync is a comparison: which files of a listing the cache has not seen as they are, and which of
//! the cache's files are gone.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, Row};

use super::batch::FileId;
use super::units::Units;
use crate::workspace::{Entry, Listing};

/// How many files with records a sync found to be new, different or gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Changes {
    /// Files that the cache did not have.
    pub added: usize,
    /// Files whose content changed.
    pub changed: usize,
    /// Files that are gone.
    pub removed: usize,
}

impl std::ops::AddAssign for Changes {
    fn add_assign(&mut self, other: Self) {
        self.added += other.added;
        self.changed += other.changed;
        self.removed += other.removed;
    }
}

/// A file as the cache last saw it.
#[derive(Clone, Debug)]
pub struct Known {
    pub file: FileId,
    pub path: String,
    pub kind: Option<String>,
    pub listed: bool,
    pub size: u64,
    pub hash: Option<i64>,
    /// Where reading stopped. Only its reader understands it.
    pub cursor: Option<String>,
}

impl Known {
    pub fn read(connection: &Connection, file: FileId) -> Result<Self> {
        let known = |row: &Row<'_>| {
            Ok(Self {
                file,
                path: row.get(0)?,
                kind: row.get(1)?,
                listed: row.get(2)?,
                size: row.get::<_, i64>(3)? as u64,
                hash: row.get(4)?,
                cursor: row.get(5)?,
            })
        };
        let mut select =
            connection.prepare_cached("SELECT path, kind, listed, size, hash, cursor FROM _files WHERE id = ?")?;
        Ok(select.query_row([file], known)?)
    }
}

/// A file to read.
pub struct Task<'a> {
    pub file: FileId,
    pub entry: &'a Entry,
    pub known: Option<Known>,
    pub context: Option<i64>,
}

impl Task<'_> {
    /// How much the file has grown, if it has and can be taken up where the last sync stopped.
    pub fn appended_bytes(&self) -> Option<u64> {
        let known = self.known.as_ref().filter(|known| known.cursor.is_some() && known.size < self.entry.stat.size)?;
        Some(self.entry.stat.size - known.size)
    }
}

pub struct Plan<'a> {
    pub tasks: Vec<Task<'a>>,
    pub gone: Vec<Known>,
}

impl<'a> Plan<'a> {
    pub fn everything(units: &'a Units<'a>) -> Self {
        Self::of(units.iter().collect(), Vec::new(), 0)
    }

    /// Stamps cover paths, so comparing integers is enough to set the unchanged files aside.
    pub fn between(connection: &Connection, units: &'a Units<'a>) -> Result<Self> {
        let mut unseen: HashMap<i64, &Entry> = units.iter().map(|entry| (entry.stamp, entry)).collect();
        let (mut stale, mut last_file) = (Vec::new(), 0);
        let mut select = connection.prepare("SELECT id, stamp FROM _files")?;
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let file = row.get(0)?;
            if row.get::<_, Option<i64>>(1)?.and_then(|stamp| unseen.remove(&stamp)).is_none() {
                stale.push(Known::read(connection, file)?);
            }
            last_file = last_file.max(file);
        }
        Ok(Self::of(unseen.into_values().collect(), stale, last_file))
    }

    fn of(mut unseen: Vec<&'a Entry>, stale: Vec<Known>, mut last_file: FileId) -> Self {
        // In this order an unordered query lists records by path, and indexes on refs fill in order.
        unseen.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut stale: HashMap<String, Known> = stale.into_iter().map(|known| (known.path.clone(), known)).collect();
        let task = |entry: &'a Entry| {
            let known = stale.remove(&entry.path);
            last_file += i64::from(known.is_none());
            Task { file: known.as_ref().map_or(last_file, |known| known.file), entry, known, context: None }
        };
        let tasks = unseen.into_iter().map(task).collect();
        let mut gone: Vec<Known> = stale.into_values().collect();
        gone.sort_unstable_by_key(|known| known.file);
        Self { tasks, gone }
    }

    /// Whether building from nothing would be quicker. Per byte it is about three times as fast, and
    /// a file that is replaced has to be taken out of the index first.
    pub fn is_most_of(&self, listing: &Listing) -> bool {
        const NOT_WORTH_IT: u64 = 8 << 20;
        let cost = |task: &Task<'_>| match &task.known {
            None => task.entry.stat.size,
            // It may be an append, or a file that was only touched.
            Some(known) if known.size == task.entry.stat.size => 0,
            Some(known) => task.appended_bytes().unwrap_or(known.size + task.entry.stat.size),
        };
        let work = self.tasks.iter().map(cost).chain(self.gone.iter().map(|known| known.size)).sum::<u64>();
        work > NOT_WORTH_IT && work > listing.entries.iter().map(|entry| entry.stat.size).sum::<u64>() / 3
    }

    /// What the plan changes, going by stamps alone.
    pub fn changes(&self) -> Changes {
        let added = self
            .tasks
            .iter()
            .filter(|task| task.known.is_none() && task.entry.role.kind().is_some() && task.entry.key.is_none())
            .count();
        let changed = self.tasks.iter().filter(|task| task.known.as_ref().is_some_and(|known| known.listed)).count();
        Changes { added, changed, removed: self.gone.iter().filter(|known| known.listed).count() }
    }
}

//! Applying a plan to the tables, inside the caller's transaction.

use std::time::Duration;

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::Observer;
use super::database::State;
use super::document::Tokens;
use super::full_text::Edit;
use super::kinds::{self, Derived, Part, Verdict};
use super::pipeline;
use super::plan::{Changes, Known, Task};
use super::read::{Delivery, Reading, Summary};
use crate::workspace::stat::{self, TICK};
use crate::workspace::{Entry, Kind, Listing};

/// What a sync did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub changes: Changes,
    /// A file was gone by the time it was to be read.
    pub vanished: bool,
}

pub struct Writer<'a> {
    connection: &'a Connection,
    index: Box<dyn FnMut(Edit) -> Result<()> + 'a>,
    /// Those that want to hear of each change. In a build, none.
    pub derived: Vec<Box<dyn Derived>>,
    pub state: State,
    pub outcome: Outcome,
    observations_changed: bool,
    /// When the files began to be read, in nanoseconds since 1970.
    now: i64,
}

impl<'a> Writer<'a> {
    /// `state.fingerprint` is the listing's; the writer clears it if a file has to be read again.
    pub fn new(connection: &'a Connection, state: State, index: impl FnMut(Edit) -> Result<()> + 'a) -> Self {
        let (derived, outcome) = Default::default();
        Self { connection, index: Box::new(index), derived, state, outcome, observations_changed: false, now: 0 }
    }

    pub fn read(&mut self, tasks: &[Task<'_>], observer: &dyn Observer) -> Result<()> {
        self.now = let_clock_tick(tasks);
        let total = tasks.iter().map(|task| task.entry.stat.size).sum();
        let mut done = 0;
        pipeline::run(tasks, |delivery| {
            done += delivery.bytes;
            observer.progress(done.min(total), total);
            self.write(delivery)
        })
    }

    /// Reads again the observations whose reading depends on neighbours that are only now known.
    pub fn reconsider(&mut self, listing: &Listing) -> Result<()> {
        let again =
            if self.observations_changed { kinds::observation::reconsider(self.connection)? } else { Vec::new() };
        if again.is_empty() {
            return Ok(());
        }
        let entries: HashMap<&str, &Entry> = listing.entries.iter().map(|entry| (entry.path.as_str(), entry)).collect();
        let mut tasks = Vec::new();
        for (file, context) in again {
            let known = Known::read(self.connection, file)?;
            let entry = entries.get(known.path.as_str()).context("the cache has a file that was not listed")?;
            tasks.push(Task { file, entry, known: Some(known), context: Some(context) });
        }
        self.read(&tasks, &())
    }

    pub fn remove(&mut self, known: &Known) -> Result<()> {
        self.forget(known, 0)?;
        self.connection.prepare_cached("DELETE FROM _files WHERE id = ?")?.execute([known.file])?;
        self.outcome.changes.removed += usize::from(known.listed);
        Ok(())
    }

    fn write(&mut self, Delivery { replaced, batch, finished, .. }: Delivery<'_>) -> Result<()> {
        for (task, from_line) in replaced {
            task.known.iter().try_for_each(|known| self.forget(known, from_line))?;
        }
        let first = self.state.next_document;
        batch.write(self.connection, first)?;
        self.state.next_document += batch.tokens.count() as i64;
        self.state.documents += batch.tokens.count() as i64;
        (self.index)(Edit::Add(batch.tokens, first))?;
        finished.into_iter().try_for_each(|(task, reading)| self.finish(task, reading))
    }

    fn finish(&mut self, task: &Task<'_>, reading: Reading) -> Result<()> {
        let Entry { path, stat, folder, role, .. } = task.entry;
        let (size, modified) = (stat.size as i64, stat.modified_second());
        match reading {
            Reading::Vanished => {
                (self.outcome.vanished, self.state.fingerprint) = (true, None);
                task.known.iter().try_for_each(|known| self.remove(known))
            }
            Reading::Unchanged => {
                let stamp = self.stamp(task.entry, false);
                let mut update = self
                    .connection
                    .prepare_cached("UPDATE _files SET stamp = ?, size = ?, modified = ? WHERE id = ?")?;
                update.execute(params![stamp, size, modified, task.file])?;
                Ok(())
            }
            Reading::Read(Summary { verdict, from_line, hash, resume, retry }) => {
                let (stamp, listed) = (self.stamp(task.entry, retry), verdict == Verdict::Records);
                let kind = role.kind().map(Kind::name);
                let values =
                    params![task.file, stamp, path, kind, listed, &*folder.project, size, modified, hash, resume];
                self.connection
                    .prepare_cached("REPLACE INTO _files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
                    .execute(values)?;
                self.count(task, listed);
                role.kind().map_or(Ok(()), |kind| self.note(Part { file: task.file, kind, from_line }))
            }
        }
    }

    fn count(&mut self, task: &Task<'_>, listed: bool) {
        let changes = &mut self.outcome.changes;
        match (task.known.as_ref().is_some_and(|known| known.listed), listed) {
            (false, true) => changes.added += 1,
            (true, false) => changes.removed += 1,
            (true, true) if task.context.is_none() => changes.changed += 1,
            _ => {}
        }
    }

    /// The stamp to store. Where times are whole seconds (two on FAT), a file that has just changed can
    /// change again under the same stamp, and so gets none: the next sync compares its content.
    fn stamp(&mut self, entry: &Entry, retry: bool) -> Option<i64> {
        if retry || entry.stat.is_within_a_coarse_tick(self.now) {
            self.state.fingerprint = None;
            return None;
        }
        Some(entry.stamp)
    }

    fn note(&mut self, part: Part) -> Result<()> {
        self.observations_changed |= part.kind == Kind::Observation;
        self.derived.iter_mut().try_for_each(|derived| derived.note(self.connection, part))
    }

    fn forget(&mut self, known: &Known, from_line: u32) -> Result<()> {
        const PROBLEMS: &str = "DELETE FROM _problems WHERE file = ?1 AND line >= ?2";
        let mut statements = vec![PROBLEMS];
        if let Some(kind) = known.kind {
            let part = Part { file: known.file, kind, from_line };
            self.note(part)?;
            self.unindex(part)?;
            statements.extend(kinds::forget(kind));
        }
        for sql in statements {
            let mut delete = self.connection.prepare_cached(sql)?;
            let values = [known.file, from_line.into()].into_iter().take(delete.parameter_count());
            delete.execute(rusqlite::params_from_iter(values))?;
        }
        Ok(())
    }

    fn unindex(&mut self, part: Part) -> Result<()> {
        let (mut tokens, mut ids) = (Tokens::default(), Vec::new());
        let (index, state) = (&mut self.index, &mut self.state);
        kinds::indexed_texts(self.connection, part, &mut |id, title, body| {
            tokens.add(title, body);
            ids.push(id);
            state.documents -= 1;
            if tokens.weight() > 1 << 20 {
                index(Edit::Remove(std::mem::take(&mut tokens), std::mem::take(&mut ids)))?;
            }
            Ok(())
        })?;
        index(Edit::Remove(tokens, ids))
    }
}

/// Waits out the tick in which the newest file changed, so that any change after its reading gets another
/// stamp, whatever the clocks say. Gives the time.
fn let_clock_tick(tasks: &[Task<'_>]) -> i64 {
    let now = stat::now();
    let newest = tasks.iter().map(|task| task.entry.stat.changed).max().unwrap_or(0);
    std::thread::sleep(Duration::from_nanos(newest.saturating_add(TICK).saturating_sub(now).clamp(0, TICK) as u64));
    now
}

//! Applying a plan to the tables, inside the caller's transaction.

use anyhow::{Context, Result};
use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::database::State;
use super::document::Tokens;
use super::full_text::Edit;
use super::kind::{Derived, Part, RecordKind, Verdict};
use super::pipeline;
use super::plan::{Changes, Known, Task};
use super::read::{Delivery, Reading, Summary};
use super::shapes;
use super::stems::Vocabulary;
use super::tick;
use super::units::Units;
use super::{Cache, Observer};
use crate::workspace::{Entry, stat};

const REPLACE_FILE: &str = "REPLACE INTO _files
    (id, stamp, path, sort_path, kind, listed, project, size, modified, hash, cursor) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";

/// What a sync did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outcome {
    pub changes: Changes,
    /// A file was gone by the time it was to be read.
    pub vanished: bool,
}

pub struct Writer<'a> {
    cache: &'a Cache,
    units: &'a Units<'a>,
    connection: &'a Connection,
    index: Box<dyn FnMut(Edit) -> Result<()> + 'a>,
    pub derived: Vec<Box<dyn Derived>>,
    /// In a build from nothing, `derived` does not hear of each change.
    pub is_build: bool,
    pub state: State,
    pub outcome: Outcome,
    vocabulary: Vocabulary,
    /// When the files began to be read, in nanoseconds since 1970.
    now: i64,
}

impl<'a> Writer<'a> {
    /// `state.fingerprint` is the listing's; the writer clears it if a file has to be read again.
    pub fn new(
        cache: &'a Cache,
        units: &'a Units<'a>,
        connection: &'a Connection,
        state: State,
        index: impl FnMut(Edit) -> Result<()> + 'a,
    ) -> Self {
        let (index, derived) = (Box::new(index), cache.kinds.derived(&cache.workspace));
        let (outcome, vocabulary) = Default::default();
        Self { cache, units, connection, index, derived, is_build: false, state, outcome, vocabulary, now: 0 }
    }

    pub fn read(&mut self, tasks: &[Task<'_>], observer: &dyn Observer) -> Result<()> {
        self.now = stat::now();
        tick::wait_out(tasks.iter().map(|task| task.entry.stat.changed).max().unwrap_or(0));
        let total = tasks.iter().map(|task| task.entry.stat.size).sum();
        let mut done = 0;
        pipeline::run(self.cache, self.units, tasks, |delivery| {
            done += delivery.bytes;
            observer.progress(done.min(total), total);
            self.write(delivery)
        })
    }

    /// Reads again the files whose reading depends on others that are only now known.
    pub fn correct_guesses(&mut self) -> Result<()> {
        let mut again = Vec::new();
        for derived in &mut self.derived {
            again.extend(derived.misread(self.connection, self.is_build)?);
        }
        if again.is_empty() {
            return Ok(());
        }
        let entries: HashMap<&str, &Entry> = self.units.iter().map(|entry| (entry.path.as_str(), entry)).collect();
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
        self.vocabulary.add(self.connection, &batch.tokens.stemmable)?;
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
                self.derived.iter_mut().try_for_each(|derived| derived.note_touched(self.connection, task.file))
            }
            Reading::Read(Summary { verdict, from_line, hash, cursor, retry }) => {
                let (stamp, listed) =
                    (self.stamp(task.entry, retry), verdict == Verdict::Records && task.entry.key.is_none());
                let (kind, project) = (role.kind(), &*folder.project);
                let Cache { kinds, workspace, .. } = self.cache;
                let sort_path = kinds.of(task.entry).and_then(|kind| kind.sort_path(task.entry, workspace));
                let values =
                    params![task.file, stamp, path, sort_path, kind, listed, project, size, modified, hash, cursor];
                self.connection.prepare_cached(REPLACE_FILE)?.execute(values)?;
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
        self.derived.iter_mut().filter(|_| !self.is_build).try_for_each(|derived| derived.note(self.connection, part))
    }

    fn forget(&mut self, known: &Known, from_line: u32) -> Result<()> {
        const PROBLEMS: &str = "DELETE FROM _problems WHERE file = ?1 AND line >= ?2";
        let mut statements = vec![PROBLEMS];
        if let Some(kind) = known.kind.as_deref().and_then(|name| self.cache.kinds.named(name)) {
            let part = Part { file: known.file, kind: kind.kind(), from_line };
            self.note(part)?;
            self.unindex(kind, part)?;
            statements.extend(kind.forget());
        }
        for sql in statements {
            let mut delete = self.connection.prepare_cached(sql)?;
            let values = [known.file, from_line.into()].into_iter().take(delete.parameter_count());
            delete.execute(rusqlite::params_from_iter(values))?;
        }
        Ok(())
    }

    fn unindex(&mut self, kind: &dyn RecordKind, part: Part) -> Result<()> {
        let (mut tokens, mut ids) = (Tokens::default(), Vec::new());
        let (connection, index, state) = (self.connection, &mut self.index, &mut self.state);
        let mut remove = |tokens: Tokens, ids: Vec<i64>| {
            shapes::remove(connection, &ids)?;
            index(Edit::Remove(tokens, ids))
        };
        kind.indexed_texts(connection, part, &mut |id, title, body| {
            tokens.add(title, body);
            ids.push(id);
            state.documents -= 1;
            if tokens.weight() > 1 << 20 {
                remove(std::mem::take(&mut tokens), std::mem::take(&mut ids))?;
            }
            Ok(())
        })?;
        remove(tokens, ids)
    }
}

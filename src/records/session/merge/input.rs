//! The fold's input, read from the cache.

use anyhow::Result;
use rusqlite::{Connection, Row, params};

use super::files::File;
use crate::agents::{Fact, Failure, PassageKind};
use crate::cache::batch::FileId;
use crate::checks::correction::Signs;
use crate::records::session::cost::Pricer;
use crate::records::session::folders::Folder;
use crate::session::{Diff, Event, FileRows, Passage, ResolvedFolder, Source, Texts};

/// A session's rows in one file from a line on. None of their passages has a lower position than the one given.
pub fn rows(
    connection: &Connection,
    pricer: &mut Pricer,
    session: &str,
    file: &File,
    (line, position): (u32, i64),
) -> Result<FileRows> {
    let mut diffs = connection.prepare_cached(
        "SELECT id, line, call_id, target FROM _changes WHERE file = ? AND line >= ? ORDER BY line, id",
    )?;
    let diffs = diffs.query_map((file.id, line), |row| {
        let (id, line, call_id, target) = row.try_into()?;
        Ok(Diff { id, line, call_id, target })
    })?;
    Ok(FileRows {
        is_sub_agent: file.is_sub_agent,
        passages: passages(connection, session, file.id, (line, position))?,
        events: events(connection, session, file.id, line)?,
        requests: pricer.requests(connection, session, file.id, line)?,
        diffs: diffs.collect::<Result<_, _>>()?,
        end: connection.prepare_cached(include_str!("sql/next_line.sql"))?.query_row([file.id], |row| row.get(0))?,
    })
}

pub fn passages(
    connection: &Connection,
    session: &str,
    file: FileId,
    (line, position): (u32, i64),
) -> Result<Vec<Passage>> {
    let mut select = connection.prepare_cached(include_str!("sql/passages.sql"))?;
    let (mut rows, mut passages) = (select.query(params![session, file, line, position])?, Vec::new());
    while let Some(row) = rows.next()? {
        let Some(kind) = text(row, 1)?.and_then(PassageKind::from_name) else { continue };
        passages.push(Passage {
            id: row.get(0)?,
            kind,
            line: row.get(2)?,
            position: row.get(3)?,
            time: row.get(4)?,
            is_copy: row.get(5)?,
            is_superseded: row.get(6)?,
            is_main: row.get(7)?,
            failure: text(row, 8)?.and_then(Failure::from_name),
            signs: Signs(row.get(9)?),
            tool: row.get(10)?,
            call_id: row.get(11)?,
            seconds: row.get(12)?,
            cwd: row.get(13)?,
            shell: row.get_ref(14)?.as_blob_or_null()?.map(postcard::from_bytes).transpose()?,
        });
    }
    Ok(passages)
}

fn events(connection: &Connection, session: &str, file: FileId, line: u32) -> Result<Vec<Event>> {
    let mut select = connection.prepare_cached(include_str!("sql/facts.sql"))?;
    let (mut rows, mut events) = (select.query(params![session, file, line])?, Vec::new());
    while let Some(row) = rows.next()? {
        let Some(fact) = text(row, 0)?.and_then(Fact::from_name) else { continue };
        events.push(Event {
            id: row.get(6)?,
            fact,
            value: text(row, 1)?.unwrap_or_default().to_owned(),
            line: row.get(3)?,
            time: row.get(4)?,
            is_copy: row.get(2)?,
            call_id: row.get(5)?,
        });
    }
    Ok(events)
}

fn text<'r>(row: &'r Row<'_>, column: usize) -> rusqlite::Result<Option<&'r str>> {
    Ok(row.get_ref(column)?.as_str_or_null()?)
}

/// The texts and the folders that the cache holds.
pub struct CacheSource<'c>(pub &'c Connection);

impl Source for CacheSource<'_> {
    fn texts(&self, passage: i64) -> Result<Texts> {
        let sql = "SELECT coalesce(text, ''), command FROM _passage_texts WHERE id = ?";
        let (text, command) = self.0.prepare_cached(sql)?.query_row([passage], |row| row.try_into())?;
        Ok(Texts { text, command })
    }

    fn signature(&self, result: i64) -> Result<String> {
        let mut select = self.0.prepare_cached("SELECT coalesce(signature, '') FROM _passages WHERE id = ?")?;
        Ok(select.query_row([result], |row| row.get(0))?)
    }

    fn folder(&self, key: &str) -> Result<ResolvedFolder> {
        let Folder { cwd, top, .. } = Folder::load(self.0, key)?;
        Ok(ResolvedFolder { cwd, top })
    }
}

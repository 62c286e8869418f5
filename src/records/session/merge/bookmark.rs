//! Going on with a long session where an earlier sync left off, so that an appended line costs little.
//!
//! A bookmark is a saved [`Progress`] that stops a little short of the session's end, since new lines often change
//! the rows just before them: a reply's tokens grow, and a call turns out to have failed. Each sync takes in the
//! rows after the bookmark anew. Whatever bears on a row before it has the session merged from its start.

use anyhow::Result;
use foldhash::HashSet;
use rusqlite::{Connection, OptionalExtension, params};

use super::part::File;
use super::progress::Progress;
use super::timeline::Step;
use crate::cache::batch::FileId;
use crate::records::session::touched::Lines;

/// So many steps stay after a bookmark for each file that may still be written, up to a dozen files.
const OPEN_STEPS: usize = 16;
const MAX_OPEN_FILES: usize = 12;
/// Calls that overlap one another can push a bookmark back again and again.
const MAX_RETREATS: usize = 16;

/// Where a bookmark goes.
pub struct Place {
    /// How many steps come before it.
    pub steps: usize,
    /// The first line after it in each file.
    pub lines: Vec<u32>,
}

/// The session's bookmark, if it still holds: no row before it has changed, and any new files come last.
pub fn load(connection: &Connection, session: &str, files: &[File], touched: &Lines) -> Result<Option<Progress>> {
    let mut select = connection.prepare_cached("SELECT progress FROM _bookmarks WHERE session_id = ?")?;
    let read = |row: &rusqlite::Row<'_>| Ok(postcard::from_bytes::<Progress>(row.get_ref(0)?.as_blob()?).ok());
    let Some(progress) = select.query_row([session], read).optional()?.flatten() else { return Ok(None) };
    if progress.files.len() > files.len() {
        return Ok(None);
    }
    for (read, file) in progress.files.iter().zip(files) {
        let is_intact = read.id == file.id && touched.get(&file.id).is_none_or(|line| *line >= read.line.max(1));
        let has_more = read.whole_version != Some(file.version);
        if !is_intact || (has_more && first_tied_line(connection, file.id, read.line)? < read.line) {
            return Ok(None);
        }
    }
    Ok(Some(progress))
}

pub fn save(connection: &Connection, session: &str, files: &[File], progress: &mut Progress) -> Result<()> {
    for (read, file) in progress.files.iter_mut().zip(files) {
        read.whole_version = (read.line >= next_line(connection, file.id)?).then_some(file.version);
    }
    let mut replace = connection.prepare_cached("REPLACE INTO _bookmarks (session_id, progress) VALUES (?, ?)")?;
    replace.execute(params![session, postcard::to_stdvec(progress)?])?;
    Ok(())
}

pub fn forget(connection: &Connection, session: &str) -> Result<()> {
    connection.prepare_cached("DELETE FROM _bookmarks WHERE session_id = ?")?.execute([session])?;
    Ok(())
}

/// A place after at least `min_steps` that parts neither a line nor a call from what is tied to it.
pub fn place(connection: &Connection, files: &[File], steps: &[Step<'_>], min_steps: usize) -> Result<Option<Place>> {
    // New steps of a main file come before all those of the next, so the one in use has to stay open.
    let in_use =
        (0..files.len()).filter(|&index| !files[index].is_sub_agent).max_by_key(|&index| files[index].modified);
    let end = steps.iter().position(|step| !step.is_sub_agent && Some(step.file) > in_use).unwrap_or(steps.len());
    let open_files = steps.iter().map(|step| step.file).collect::<HashSet<_>>().len();
    let mut before = end.saturating_sub(OPEN_STEPS * open_files.min(MAX_OPEN_FILES));
    if before < min_steps {
        return Ok(None);
    }
    let mut lines: Vec<u32> = files.iter().map(|file| next_line(connection, file.id)).collect::<Result<_>>()?;
    for _ in 0..MAX_RETREATS {
        let earlier = lines.clone();
        for step in &steps[before..] {
            lines[step.file] = lines[step.file].min(step.line);
        }
        for (line, file) in lines.iter_mut().zip(files) {
            *line = first_tied_line(connection, file.id, *line)?;
        }
        if lines == earlier {
            return Ok((before >= min_steps).then_some(Place { steps: before, lines }));
        }
        before = steps.iter().position(|step| step.line >= lines[step.file]).unwrap_or(steps.len());
    }
    Ok(None)
}

fn first_tied_line(connection: &Connection, file: FileId, line: u32) -> Result<u32> {
    let mut select = connection.prepare_cached(include_str!("sql/first_tied_line.sql"))?;
    Ok(select.query_row(params![file, line], |row| row.get(0))?)
}

fn next_line(connection: &Connection, file: FileId) -> Result<u32> {
    Ok(connection.prepare_cached(include_str!("sql/next_line.sql"))?.query_row([file], |row| row.get(0))?)
}

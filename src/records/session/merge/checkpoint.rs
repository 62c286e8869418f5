//! Going on with a long session where an earlier sync left off, so that an appended line costs little.
//!
//! A checkpoint is a saved [`Fold`] that stops a little short of the session's end. Each sync folds the rows after
//! it anew. If a row before it changes, the session is folded from its start.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::files::File;
use crate::cache::batch::FileId;
use crate::records::session::runs::Runs;
use crate::records::session::touched::Lines;
use crate::session::Fold;

#[derive(Default, Serialize, Deserialize)]
pub struct Checkpoint {
    pub fold: Fold,
    pub runs: Runs,
    /// Each file of the fold, with the version in which it has no row after the checkpoint.
    pub files: Vec<(FileId, Option<i64>)>,
}

impl Checkpoint {
    /// The session's checkpoint, if no row before it has changed and any new files come last.
    pub fn load(connection: &Connection, session: &str, files: &[File], touched: &Lines) -> Result<Option<Self>> {
        let mut select = connection.prepare_cached("SELECT state FROM _checkpoints WHERE session_id = ?")?;
        let read = |row: &rusqlite::Row<'_>| Ok(postcard::from_bytes::<Self>(row.get_ref(0)?.as_blob()?).ok());
        let Some(saved) = select.query_row([session], read).optional()?.flatten() else { return Ok(None) };
        let is_intact = |index: usize| {
            let (id, line) = (saved.files[index].0, saved.fold.files[index].line);
            files.get(index).is_some_and(|file| file.id == id)
                && touched.get(&id).is_none_or(|first| *first >= line.max(1))
        };
        Ok(if (0..saved.files.len()).all(is_intact) { Some(saved) } else { None })
    }

    pub fn save(&self, connection: &Connection, session: &str) -> Result<()> {
        let mut replace = connection.prepare_cached("REPLACE INTO _checkpoints (session_id, state) VALUES (?, ?)")?;
        replace.execute(params![session, postcard::to_stdvec(self)?])?;
        Ok(())
    }

    pub fn forget(connection: &Connection, session: &str) -> Result<()> {
        connection.prepare_cached("DELETE FROM _checkpoints WHERE session_id = ?")?.execute([session])?;
        Ok(())
    }

    /// Whether the file at this index has no row after the checkpoint.
    pub fn has_all_of(&self, index: usize, file: &File) -> bool {
        self.files.get(index) == Some(&(file.id, Some(file.version)))
    }
}

//! A session's title: the name that the user gave it, else the model's title, its summary or its first prompt.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::files::File;
use crate::cache::batch::FileId;
use crate::records::session::kept;
use crate::session::Titles;
use crate::text::secrets;

const MAX_CHARACTERS: usize = 120;

pub struct TitleFile {
    titles: Titles,
    /// A side file that lists names is newer than any transcript.
    is_side_file: bool,
    started: Option<i64>,
    path: String,
}

impl TitleFile {
    pub fn with_thread(file: &File, titles: Titles) -> Self {
        Self { titles, is_side_file: false, started: file.started, path: file.path.clone() }
    }

    pub fn without_thread(connection: &Connection, file: FileId, titles: Titles) -> Result<Self> {
        let mut select = connection.prepare_cached("SELECT path FROM _files WHERE id = ?")?;
        Ok(Self { titles, is_side_file: true, started: None, path: select.query_row([file], |row| row.get(0))? })
    }

    /// An original is newer than its kept copy.
    fn recency(&self) -> impl Ord {
        (self.is_side_file, self.started, !kept::is_kept(&self.path), &self.path)
    }
}

pub fn choose(
    connection: &Connection,
    session: &str,
    mut files: Vec<TitleFile>,
    first_prompt: Option<&str>,
) -> Result<Option<String>> {
    files.sort_by(|a, b| b.recency().cmp(&a.recency()));
    let newest = |of: fn(Titles) -> Option<i64>| {
        let text = text(connection, files.iter().find_map(|file| of(file.titles)))?;
        anyhow::Ok(text.filter(|text| !text.trim().is_empty()))
    };
    let own = match newest(|titles| titles.0)?.or(newest(|titles| titles.1)?) {
        Some(own) => Some(own),
        None => connection
            .prepare_cached(include_str!("sql/summary.sql"))?
            .query_row([session], |row| row.get(0))
            .optional()?,
    };
    Ok(own.as_deref().or(first_prompt).map(shorten))
}

pub fn text(connection: &Connection, passage: Option<i64>) -> Result<Option<String>> {
    let mut select = connection.prepare_cached("SELECT text FROM _passage_texts WHERE id = ?")?;
    Ok(select.query_row([passage], |row| row.get(0)).optional()?.flatten())
}

/// One line of limited length.
fn shorten(title: &str) -> String {
    let line = title.split_whitespace().take(MAX_CHARACTERS).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_CHARACTERS - 1) {
        Some((end, _)) if line[end..].chars().nth(1).is_some() => {
            format!("{}…", &line[..secrets::safe_end(&line, end)])
        }
        _ => line,
    }
}

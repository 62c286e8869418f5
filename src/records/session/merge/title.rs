//! A session's title: the name that the user gave it, else the model's title, its summary or its first prompt.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use super::files::File;
use crate::cache::batch::FileId;
use crate::session::Titles;
use crate::text::secrets;

const MAX_CHARACTERS: usize = 120;

pub struct TitleFile {
    titles: Titles,
    /// A side file that lists names is newer than any transcript.
    is_side_file: bool,
    started: Option<i64>,
    file: FileId,
}

impl TitleFile {
    pub fn with_thread(file: &File, titles: Titles) -> Self {
        Self { titles, is_side_file: false, started: file.started, file: file.id }
    }

    pub fn without_thread(file: FileId, titles: Titles) -> Self {
        Self { titles, is_side_file: true, started: None, file }
    }

    /// Of the versions of one file, the newest has the highest `sort_path`.
    fn recency(&self, connection: &Connection) -> Result<impl Ord + use<>> {
        let mut select = connection.prepare_cached("SELECT sort_path, path FROM _files WHERE id = ?")?;
        let paths: (Option<String>, String) = select.query_row([self.file], |row| row.try_into())?;
        Ok((self.is_side_file, self.started, paths))
    }
}

pub fn choose(
    connection: &Connection,
    session: &str,
    files: Vec<TitleFile>,
    first_prompt: Option<&str>,
) -> Result<Option<String>> {
    let with_titles = files.iter().filter(|file| file.titles.0.or(file.titles.1).is_some());
    let mut files: Vec<_> = with_titles.map(|file| Ok((file.recency(connection)?, file))).collect::<Result<_>>()?;
    files.sort_by(|a, b| b.0.cmp(&a.0));
    let newest = |of: fn(Titles) -> Option<i64>| {
        let text = text(connection, files.iter().find_map(|(_, file)| of(file.titles)))?;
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

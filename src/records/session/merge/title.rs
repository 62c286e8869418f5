//! A session's title: the name that the user gave it, else the model's title, its summary or its first prompt.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};

use crate::agents::PassageKind;
use crate::text::secrets;

const MAX_CHARACTERS: usize = 120;

pub fn title(connection: &Connection, session: &str, first_prompt: Option<&str>) -> Result<Option<String>> {
    let (mut name, mut title) = (None, None);
    for row in connection.prepare_cached(include_str!("sql/titles.sql"))?.query_map([session], |row| row.try_into())? {
        let (kind, text): (String, Option<String>) = row?;
        *(if kind == PassageKind::Name.name() { &mut name } else { &mut title }) =
            text.filter(|text| !text.trim().is_empty());
    }
    let own = match name.or(title) {
        Some(own) => Some(own),
        None => connection
            .prepare_cached(include_str!("sql/summary.sql"))?
            .query_row([session], |row| row.get(0))
            .optional()?,
    };
    Ok(own.as_deref().or(first_prompt).map(shorten))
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

//! The stored text of markdown records, which [`Batch::article`](crate::cache::batch::Batch::article) wrote.

use anyhow::Result;
use rusqlite::Connection;

use super::kind::{IndexedText, Part};

pub const FORGET: &[&str] = &[
    "DELETE FROM _article_texts WHERE id IN (SELECT id FROM _articles WHERE file = ?1)",
    "DELETE FROM _articles WHERE file = ?1",
];

pub fn indexed_texts(connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
    let mut select = connection.prepare_cached(
        "SELECT id, title, names, head, body FROM _articles JOIN _article_texts USING (id) WHERE file = ? ORDER BY id",
    )?;
    let mut rows = select.query([part.file])?;
    while let Some(row) = rows.next()? {
        let text = |column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
        each(row.get(0)?, &[&text(1)?, &text(2)?], &[&text(3)?, &text(4)?])?;
    }
    Ok(())
}

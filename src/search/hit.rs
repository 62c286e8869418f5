//! From a record's id to the row that a search shows.

use std::cmp::Ordering;
use std::ops::Range;

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, OptionalExtension, Row};

use super::postings::DocumentId;
use super::query::Query;
use super::snippet::{self, Passage};
use crate::agents::call_text;
use crate::cache::shapes::damaged;
use crate::formats::pattern;
use crate::records::Kind;
use crate::text::secrets::Masker;

/// The columns of a search's rows, in the order of [`Hit::values`].
pub const COLUMNS: [&str; 13] = [
    "ref",
    "kind",
    "path",
    "line",
    "project",
    "title",
    "time",
    "snippet",
    "score",
    "session_id",
    "role",
    "hits",
    "status",
];

/// A record that a search found.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Hit {
    /// What `obs show` and the `ref` columns know the record by.
    #[serde(rename = "ref")]
    pub reference: String,
    /// The kind of record.
    pub kind: Kind,
    /// Relative to the workspace, or absolute outside it.
    pub path: String,
    /// The line that matched.
    pub line: u32,
    /// The repository that the record belongs to.
    pub project: Option<String>,
    /// The record's title, or its session's.
    pub title: Option<String>,
    /// An observation's date, or a UTC time.
    pub time: Option<String>,
    /// The text around the match, on one line.
    pub snippet: String,
    /// Higher is better. Scores of different searches do not compare.
    pub score: f64,
    /// For a transcript, its session.
    pub session_id: Option<String>,
    /// For a transcript, who speaks in the passage: `user`, `assistant` or `tool`.
    pub role: Option<String>,
    /// For a transcript, how many passages matched.
    pub hits: Option<u32>,
    /// An observation's or a trace's status.
    pub status: Option<String>,
    /// The bytes of `snippet` that matched.
    #[serde(skip)]
    pub highlights: Vec<Range<usize>>,
    /// For a transcript, the shortest ref of the passage that `obs show` takes, such as `57ad28ac:235`.
    #[serde(skip)]
    pub(crate) short_ref: Option<String>,
}

/// What filters and ties need to know of a record, without its text.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub reference: String,
    pub path: String,
    pub project: Option<String>,
    pub time: Option<String>,
    pub status: Option<String>,
}

impl Place {
    /// Of any record but a passage.
    pub fn of(connection: &Connection, id: DocumentId) -> Result<Self> {
        let sql = match id.class().kind() {
            Kind::Pattern => include_str!("sql/pattern_place.sql"),
            _ => include_str!("sql/article_place.sql"),
        };
        row(connection, sql, id, |row| {
            Ok(Self {
                reference: row.get(0)?,
                path: row.get(1)?,
                project: row.get(2)?,
                time: row.get(3)?,
                status: row.get(4)?,
            })
        })
    }
}

/// A record that matched and passed the filters. For a session, `id` is its best passage.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub id: DocumentId,
    pub score: f64,
    pub place: Place,
    pub hits: Option<u32>,
}

impl Candidate {
    pub fn order(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then_with(|| self.place.reference.cmp(&other.place.reference))
    }
}

impl Hit {
    /// With no query there is no snippet, and the line is the record's first.
    pub(super) fn of(
        connection: &Connection,
        candidate: &Candidate,
        query: Option<&Query>,
        masker: &Masker,
    ) -> Result<Self> {
        let Candidate { id, score, place, hits } = candidate.clone();
        let Place { reference, path, project, time, status } = place;
        let kind = id.class().kind();
        let Texts { title, line, passages, session_id, role } = Texts::masked(connection, id, masker)?;
        let found = query.and_then(|query| snippet::best(query, &passages, title.as_deref()));
        let (line, snippet, highlights) =
            found.map_or((line, String::new(), Vec::new()), |found| (found.line, found.text, found.highlights));
        Ok(Self {
            reference,
            kind,
            path,
            line,
            project,
            title,
            time,
            snippet,
            score,
            session_id,
            role,
            hits,
            status,
            highlights,
            short_ref: None,
        })
    }

    pub(crate) fn values(self) -> Vec<Value> {
        let snippet = Some(self.snippet).filter(|snippet| !snippet.is_empty());
        vec![
            self.reference.into(),
            self.kind.name().to_owned().into(),
            self.path.into(),
            self.line.into(),
            self.project.into(),
            self.title.into(),
            self.time.into(),
            snippet.into(),
            self.score.into(),
            self.session_id.into(),
            self.role.into(),
            self.hits.into(),
            self.status.into(),
        ]
    }
}

#[derive(Default)]
struct Texts {
    title: Option<String>,
    line: u32,
    passages: Vec<Passage>,
    session_id: Option<String>,
    role: Option<String>,
}

impl Texts {
    /// A snippet could start or end inside a secret, so the whole text is masked first.
    fn masked(connection: &Connection, id: DocumentId, masker: &Masker) -> Result<Self> {
        let mut texts = Self::of(connection, id, masker)?;
        // A call is shown without the names of its arguments, which may be all that gives a password away.
        if id.class().kind() == Kind::Transcript {
            let mut select = connection.prepare_cached(include_str!("sql/call_input.sql"))?;
            let call: Option<(String, String)> = select.query_row([id.row()], |row| row.try_into()).optional()?;
            if let Some(((tool, input), passage)) = call.zip(texts.passages.first_mut()) {
                let mut masked = input.clone();
                masker.mask_json(&mut masked);
                if masked != input {
                    passage.text = call_text(&tool, &masked);
                }
            }
        }
        texts.title.iter_mut().for_each(|title| masker.mask(title));
        texts.passages.iter_mut().for_each(|passage| masker.mask_keeping_lines(&mut passage.text));
        Ok(texts)
    }

    fn of(connection: &Connection, id: DocumentId, masker: &Masker) -> Result<Self> {
        let text = |row: &Row<'_>, column| row.get::<_, Option<String>>(column).map(Option::unwrap_or_default);
        match id.class().kind() {
            Kind::Pattern => row(connection, "SELECT line, category, data FROM _patterns WHERE id = ?", id, |row| {
                let (line, mut data) = (row.get(0)?, text(row, 2)?);
                // A pattern is shown without the names of its members too.
                masker.mask_json(&mut data);
                let passages = vec![Passage { line, text: pattern::search_text(&data), spans_lines: false }];
                Ok(Self { title: Some(pattern::title(&text(row, 1)?, &data)), line, passages, ..Self::default() })
            }),
            Kind::Transcript => row(connection, include_str!("sql/passage_text.sql"), id, |row| {
                let line = row.get(0)?;
                let passages = vec![Passage { line, text: text(row, 1)?, spans_lines: false }];
                Ok(Self { title: row.get(4)?, line, passages, session_id: row.get(2)?, role: row.get(3)? })
            }),
            _ => row(connection, include_str!("sql/article_text.sql"), id, |row| {
                let passage = |line, column| {
                    Ok::<_, rusqlite::Error>(Passage {
                        line: row.get(line)?,
                        text: text(row, column)?,
                        spans_lines: true,
                    })
                };
                let passages = vec![passage(1, 2)?, passage(3, 4)?];
                Ok(Self { title: row.get(0)?, line: row.get(1)?, passages, ..Self::default() })
            }),
        }
    }
}

/// The row of a record that the index holds. If there is none, the cache is damaged.
pub fn row<T>(
    connection: &Connection,
    sql: &str,
    id: DocumentId,
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<T> {
    Ok(connection.prepare_cached(sql)?.query_row([id.row()], read).optional()?.ok_or_else(damaged)?)
}

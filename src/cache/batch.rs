//! What a parser thread hands to the writers: rows ready to bind, and text ready to index.
//!
//! All text lies in one buffer, so a batch costs a few allocations however many rows it holds.

use std::ops::Range;

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::document::Tokens;
use super::shapes::{self, Shape};
use crate::formats::Problem;

/// The key of `_files`.
pub type FileId = i64;

/// A binary file under a record's name would otherwise fill the cache with complaints.
const MAX_PROBLEMS: u32 = 10_000;

pub const INSERT_PROBLEM: &str =
    "INSERT INTO _problems (file, line, severity, code, message, hint, rule) VALUES (?, ?, ?, ?, ?, ?, ?)";

/// Adds a row to a batch: `row!(batch, INSERT_SKILL, id, file, &skill.name)`.
macro_rules! row {
    ($batch:expr, $sql:expr, $($cell:expr),+ $(,)?) => {
        $batch.row($sql, &[$($crate::cache::batch::Cell::from($cell)),+])
    };
}
pub(crate) use row;

/// A value to bind. Empty text is stored as NULL.
#[derive(Clone, Copy, Debug)]
pub enum Cell<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(&'a str),
    Blob(&'a [u8]),
    Document(Document),
}

/// A searchable record of this batch. As a cell it becomes the record's id, which only the writer
/// knows. It is good only within the call that made it.
#[derive(Clone, Copy, Debug)]
pub struct Document(i64);

/// A markdown record, as search sees it.
pub struct Article<'a> {
    /// See [`Shape::class`].
    pub class: u8,
    pub reference: &'a str,
    /// The line at which the record starts.
    pub line: u32,
    pub title: Option<&'a str>,
    /// Names that weigh as much as the title: an id, a skill's folder.
    pub names: &'a str,
    /// A date, or a UTC time.
    pub time: Option<&'a str>,
    pub status: Option<&'a str>,
    /// The searchable part of what stands above the body: values without the format's own labels.
    /// Its first line is the file's `line`, and it has one line for each line of the file.
    pub head: &'a str,
    /// The public `body` column.
    pub body: &'a str,
    /// The line of the file at which `body` starts.
    pub body_line: u32,
}

#[derive(Default)]
pub struct Batch {
    bytes: Vec<u8>,
    cells: Vec<Stored>,
    /// Each statement with the cells of its rows. Rows of one statement are written together.
    statements: Vec<(&'static str, Vec<Range<usize>>)>,
    pub(super) tokens: Tokens,
    shapes: Vec<Shape>,
    /// The file that is being read.
    pub(super) file: FileId,
    /// How many errors and warnings it has had.
    pub(super) problems: [u32; 2],
}

enum Stored {
    Null,
    Integer(i64),
    Real(f64),
    Text(Range<usize>),
    Blob(Range<usize>),
    /// The nth of the batch.
    Document(i64),
}

impl Batch {
    /// Rows of one statement keep their order. Rows of different statements do not.
    pub fn row(&mut self, sql: &'static str, cells: &[Cell<'_>]) {
        let first = self.cells.len();
        for cell in cells {
            let stored = match *cell {
                Cell::Null | Cell::Text("") => Stored::Null,
                Cell::Integer(value) => Stored::Integer(value),
                Cell::Real(value) => Stored::Real(value),
                Cell::Text(text) => Stored::Text(self.keep(text.as_bytes())),
                Cell::Blob(bytes) => Stored::Blob(self.keep(bytes)),
                Cell::Document(Document(id)) => Stored::Document(id),
            };
            self.cells.push(stored);
        }
        let row = first..self.cells.len();
        match self.statements.iter_mut().find(|(known, _)| std::ptr::eq(*known, sql) || *known == sql) {
            Some((_, rows)) => rows.push(row),
            None => self.statements.push((sql, vec![row])),
        }
    }

    /// Makes a text searchable. The index does not keep the text, so
    /// the kind's `indexed_texts` has to give exactly this text again when the record leaves.
    pub fn document(&mut self, class: u8, text: &str) -> Document {
        self.index(class, &[], &[text])
    }

    /// Makes a markdown record searchable, and stores its text in `_articles` and `_article_texts`.
    pub fn article(&mut self, article: &Article<'_>) -> Document {
        let Article { class, reference, line, title, names, time, status, head, body, body_line } = *article;
        let id = self.index(class, &[title.unwrap_or_default(), names], &[head, body]);
        let file = self.file;
        row!(
            self,
            "INSERT INTO _articles (id, file, ref, line, title, time, status) VALUES (?, ?, ?, ?, ?, ?, ?)",
            id,
            file,
            reference,
            line,
            title,
            time,
            status
        );
        row!(
            self,
            "INSERT INTO _article_texts (id, names, head, body_line, body) VALUES (?, ?, ?, ?, ?)",
            id,
            names,
            head,
            body_line,
            body
        );
        id
    }

    fn index(&mut self, class: u8, title: &[&str], body: &[&str]) -> Document {
        self.shapes.push(Shape::new(class, self.tokens.add(title, body)));
        Document(self.shapes.len() as i64 - 1)
    }

    /// Records a problem with the file that is being read.
    pub fn problem(&mut self, problem: &Problem) {
        if problem.is_past_limit() {
            return self.unread(problem);
        }
        let count = &mut self.problems[problem.severity as usize];
        *count = count.saturating_add(1);
        if *count <= MAX_PROBLEMS {
            self.problem_row(problem, None);
        } else if *count == MAX_PROBLEMS + 1 {
            let message = format!("more than {MAX_PROBLEMS} {}s; the rest are not listed", problem.severity.name());
            self.problem_row(&Problem::new(problem.severity, problem.line, "too-many-problems", message), None);
        }
    }

    /// Records that records may be missing because something could not be read. Every command says so.
    pub(super) fn unread(&mut self, problem: &Problem) {
        self.problem_row(problem, Some("unread"));
    }

    fn problem_row(&mut self, problem: &Problem, rule: Option<&str>) {
        let Problem { line, severity, code, message, hint } = problem;
        row!(self, INSERT_PROBLEM, self.file, *line, severity.name(), *code, message, hint, rule);
    }

    /// Roughly the memory that the batch holds.
    pub fn weight(&self) -> usize {
        self.bytes.len() + self.cells.len() * size_of::<Stored>() + self.tokens.weight()
    }

    /// Writes the rows. `first` is the id that the batch's first document gets.
    pub fn write(&self, connection: &Connection, first: i64) -> rusqlite::Result<()> {
        shapes::add(connection, first, &self.shapes)?;
        for (sql, rows) in &self.statements {
            let mut statement = connection.prepare_cached(sql)?;
            for row in rows {
                debug_assert_eq!(row.len(), statement.parameter_count(), "{sql}");
                for (index, cell) in self.cells[row.clone()].iter().enumerate() {
                    statement.raw_bind_parameter(index + 1, self.value(cell, first))?;
                }
                statement.raw_execute()?;
            }
        }
        Ok(())
    }

    fn value(&self, cell: &Stored, first: i64) -> ValueRef<'_> {
        match cell {
            Stored::Null => ValueRef::Null,
            Stored::Integer(value) => ValueRef::Integer(*value),
            Stored::Real(value) => ValueRef::Real(*value),
            Stored::Text(range) => ValueRef::Text(&self.bytes[range.clone()]),
            Stored::Blob(range) => ValueRef::Blob(&self.bytes[range.clone()]),
            Stored::Document(id) => ValueRef::Integer(first + id),
        }
    }

    fn keep(&mut self, bytes: &[u8]) -> Range<usize> {
        self.bytes.extend_from_slice(bytes);
        self.bytes.len() - bytes.len()..self.bytes.len()
    }
}

macro_rules! cell_from {
    ($($source:ty => |$value:ident| $cell:expr,)+) => {
        $(impl<'a> From<$source> for Cell<'a> {
            fn from($value: $source) -> Self {
                $cell
            }
        })+
    };
}

cell_from! {
    i64 => |value| Cell::Integer(value),
    u32 => |value| Cell::Integer(value.into()),
    usize => |value| Cell::Integer(value as i64),
    bool => |value| Cell::Integer(value.into()),
    f64 => |value| Cell::Real(value),
    &'a str => |value| Cell::Text(value),
    &'a String => |value| Cell::Text(value),
    &'a Option<String> => |value| value.as_deref().into(),
    Document => |value| Cell::Document(value),
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Cell::Null, Into::into)
    }
}

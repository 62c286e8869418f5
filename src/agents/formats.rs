//! The three ways in which agents store sessions, and the trait that reads each.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Agent;
use super::context::Context;
use super::disk::{names_upward, with_suffix};
use super::item::Reading;
use crate::formats::jsonl::Json;

/// An agent's readers, with `None` for a format that it never writes.
pub struct Formats<'a> {
    pub jsonl: Option<&'a dyn Jsonl>,
    pub documents: Option<&'a dyn Documents>,
    pub database: Option<&'a dyn Database>,
}

/// Files that grow by a record a line, and are read on from where the last sync stopped.
pub trait Jsonl {
    /// Whether a record near the start of a JSONL file shows the file to be this agent's.
    fn recognises(&self, record: Json<'_>) -> bool;

    /// A reader of its JSONL, which goes on from what an earlier one saved, if that is given.
    fn parser(&self, saved: Option<&str>) -> Box<dyn Parser>;

    /// The name of a record's kind, as [`Agent::known_kinds`] lists it.
    fn kind_of<'a>(&self, record: Json<'a>) -> Cow<'a, str>;

    /// How each of its records starts, if it is known to write line breaks inside them.
    fn start_of_a_record(&self) -> Option<&'static str>;

    /// Text that only a record can hold which moves the session to another folder. In the sessions of other
    /// workspaces, no other record is read.
    fn mark_of_a_move(&self) -> Option<&'static str>;
}

/// Files that are read whole whenever they change.
pub trait Documents {
    /// Whether a document is this agent's. `json` is missing if the text is not JSON.
    fn recognises_document(&self, text: &str, json: Json<'_>) -> bool;

    /// Gives what a document says, in order. An error says why some or all of it could not be read.
    fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String>;

    /// The files that belong to a document, so that a change to one is a change to it.
    fn companions(&self, file: &Path) -> Vec<PathBuf>;

    /// A document with all its companions, as one text that needs no other. `None` means that the file is read
    /// and kept as it is.
    fn export(&self, file: &Path) -> io::Result<Option<Vec<u8>>>;
}

/// A SQLite database, each session of which is read on its own.
pub trait Database {
    /// The sessions in a database, each with a number that changes whenever the session does. An error of
    /// the kind `InvalidData` means that the format is not understood.
    fn sessions_in(&self, database: &Path) -> io::Result<Vec<(String, u64)>>;

    /// One session as a document, which the agent's [`Documents`] read.
    fn export_session(&self, database: &Path, session: &str) -> io::Result<Vec<u8>>;
}

/// The questions that are asked of any agent, each passed on to the reader of its format.
impl dyn Agent + '_ {
    pub fn recognises(&self, record: Json<'_>) -> bool {
        self.formats().jsonl.is_some_and(|jsonl| jsonl.recognises(record))
    }

    pub fn start_of_a_record(&self) -> Option<&'static str> {
        self.formats().jsonl?.start_of_a_record()
    }

    pub fn mark_of_a_move(&self) -> Option<&'static str> {
        self.formats().jsonl?.mark_of_a_move()
    }

    pub fn recognises_document(&self, text: &str, json: Json<'_>) -> bool {
        self.formats().documents.is_some_and(|documents| documents.recognises_document(text, json))
    }

    pub fn read_document(&self, text: &str, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        let documents = self.formats().documents.ok_or_else(|| format!("{} writes no documents", self.name()))?;
        documents.read_document(text, unit, each)
    }

    pub fn sessions_in(&self, database: &Path) -> io::Result<Vec<(String, u64)>> {
        self.formats().database.map_or(Ok(Vec::new()), |reader| reader.sessions_in(database))
    }

    /// The files that belong to a document or a database. SQLite's latest changes are in its write-ahead log.
    pub fn companions(&self, file: &Path) -> Vec<PathBuf> {
        let [name] = names_upward(file);
        match self.formats() {
            Formats { database: Some(_), .. } if is_database_name(name) => vec![with_suffix(file, "-wal")],
            Formats { documents: Some(documents), .. } => documents.companions(file),
            _ => Vec::new(),
        }
    }

    /// A document, or this session of a database, as one text. `None` means that the file is that text already.
    pub fn export(&self, file: &Path, session: Option<&str>) -> io::Result<Option<Vec<u8>>> {
        match (self.formats(), session) {
            (Formats { database: Some(database), .. }, Some(session)) => {
                database.export_session(file, session).map(Some)
            }
            (Formats { documents: Some(documents), .. }, None) => documents.export(file),
            _ => Ok(None),
        }
    }
}

pub fn is_database_name(name: &str) -> bool {
    name.ends_with(".db") || name.ends_with(".sqlite")
}

/// What is being read. Its path can name the session, or the session's parent.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    /// The path as tables show it, with `/`.
    pub path: &'a str,
    /// Where the file is on the disk.
    pub location: &'a Path,
}

impl<'a> Unit<'a> {
    /// The file's name without its extensions.
    pub fn stem(&self) -> &'a str {
        let name = self.path.rsplit('/').next().unwrap_or(self.path);
        let name = name.trim_end_matches(".zst");
        [".jsonl", ".json", ".txt"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
    }
}

/// Reads one agent's JSONL a record at a time. No agent publishes a schema, so unknown types and fields are
/// passed over. A parser holds only what the next record needs, because it is saved after every sync.
pub trait Parser: Save {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>);

    /// Whether the file is no transcript, but says something about the sessions of others.
    fn is_side_file(&self) -> bool {
        false
    }
}

/// Anything that serde can write can be saved.
pub trait Save {
    fn save(&self) -> String;
}

impl<T: Serialize> Save for T {
    fn save(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// The parser that was saved, or a new one.
pub(super) fn restore<P: Parser + Default + DeserializeOwned + 'static>(saved: Option<&str>) -> Box<dyn Parser> {
    Box::new(saved.and_then(|saved| serde_json::from_str::<P>(saved).ok()).unwrap_or_default())
}

/// Gives each line of JSONL that is read whole to `each`, which answers `None` if it cannot use it. The error names
/// the first such line. A last line without its line break may still be being written, and is no damage.
pub(super) fn read_lines<'a>(text: &'a str, mut each: impl FnMut(Json<'a>) -> Option<()>) -> Result<(), String> {
    let mut damaged = Vec::new();
    for (line, number) in text.split_inclusive('\n').zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        if Json::parse(line).ok().and_then(&mut each).is_none() && line.ends_with('\n') {
            damaged.push(number);
        }
    }
    match damaged[..] {
        [] => Ok(()),
        [line] => Err(format!("line {line} is damaged or of an unknown form; the others were read")),
        [line, ..] => Err(format!(
            "{} lines are damaged or of an unknown form, from line {line}; the others were read",
            damaged.len()
        )),
    }
}

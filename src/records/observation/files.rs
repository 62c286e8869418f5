//! Where observations lie: which files of a folder are notes, logs and side files, and of which store.

use super::Observations;
use crate::formats::{Problem, numbered};
use crate::records::Kind;
use crate::workspace::{Certainty, Classifier, FileType, Finder, Folder, Role, parent};

pub const LOOKS_FOR: &str = "NNNN-slug.md and log.md in skill-observations/, observation-log/ or observations/";

const KIND: &str = Kind::Observation.name();

/// A numbered `.md` file in a folder that is a store by name or by configuration.
pub static NOTE: FileType = FileType::new(KIND, "note", Certainty::Certain);
/// A numbered file in a folder named `observations`. It is a note only if it has a header.
pub static NOTE_WITH_HEADER: FileType = FileType::new(KIND, "note-with-header", Certainty::Likely);
/// A numbered file anywhere else. It is a note only if a numbered file of its store has `siblings_checked`.
pub static NOTE_WITH_SIBLINGS: FileType = FileType::new(KIND, "note-with-siblings", Certainty::Possible);
/// `log.md` or `log-DATE.md`.
pub static LOG: FileType = FileType::new(KIND, "log", Certainty::Certain);
/// `last-review-date.txt`, `review-started.txt`, `skill-families.md`, `MOVED.md` or `.id-floor`.
pub static SIDE_FILE: FileType = FileType::new(KIND, "side-file", Certainty::Certain);

/// Whether a file is any of the three types of note.
pub fn is_note(role: &Role) -> bool {
    [&NOTE, &NOTE_WITH_HEADER, &NOTE_WITH_SIBLINGS].into_iter().any(|note| role.is(note))
}

impl Finder for Observations {
    fn kind(&self) -> &'static str {
        KIND
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["md", "txt"]
    }

    fn classifier<'a>(&self, folder: &'a Folder) -> Classifier<'a> {
        let placement = Placement::of(folder);
        Box::new(move |name| placement.role(name))
    }

    fn always_enters(&self, name: &str) -> bool {
        name == "observations" || is_store(name)
    }

    fn skips(&self, _: &Folder, name: &str) -> bool {
        name == ".id-claims"
    }
}

/// What a folder's place makes of the files in it.
#[derive(Clone, Copy, Debug)]
pub struct Placement<'a> {
    /// The store that its observations belong to, as tables show it.
    pub store: &'a str,
    /// It is a store's `archive/`, or a year in that.
    pub is_archive: bool,
    note: &'static FileType,
    /// It is `observation-log`, where every markdown file should be an observation.
    has_only_observations: bool,
    has_side_files: bool,
}

impl<'a> Placement<'a> {
    pub fn of(folder: &'a Folder) -> Self {
        let (path, names) = (folder.path.as_str(), folder.names_upward::<4>());
        let is_archive = |up: usize| names[up].eq_ignore_ascii_case("archive") && path != ".";
        // How far below its store's folder it is. People sort a large archive into years.
        let depth = if is_archive(1) && is_store(names[2]) { 2 } else { usize::from(is_archive(0)) };
        let (home, name, above) = ((0..depth).fold(path, |path, _| parent(path)), names[depth], names[depth + 1]);
        // `log.md` beside `observation-log/` is the same store in an older layout.
        let is_nested = name == "observation-log" && above.contains("observ");
        let is_declared = folder.below_source(KIND).is_some_and(|below| below.iter().all(|name| name == "archive"));
        let note = match name {
            _ if is_store(name) || is_declared => &NOTE,
            "observations" => &NOTE_WITH_HEADER,
            _ => &NOTE_WITH_SIBLINGS,
        };
        Self {
            store: if is_nested { parent(home) } else { home },
            is_archive: depth > 0,
            note,
            has_only_observations: name == "observation-log",
            has_side_files: note == &NOTE || name.contains("observ"),
        }
    }

    fn role(&self, name: &str) -> Option<Role> {
        let (stem, extension) = name.rsplit_once('.')?;
        let file_type = match name {
            "last-review-date.txt" | "review-started.txt" | "skill-families.md" | ".id-floor" => &SIDE_FILE,
            "MOVED.md" if self.has_side_files => &SIDE_FILE,
            _ if !extension.eq_ignore_ascii_case("md") => return None,
            _ if numbered(name).is_some() => self.note,
            _ if self.note.certainty == Certainty::Certain && is_log(stem) => &LOG,
            _ => return (self.has_only_observations && !is_known_decoy(stem)).then(unknown_file),
        };
        Some(Role::File(file_type))
    }
}

fn unknown_file() -> Role {
    let message = "this file is not read: an observation's name starts with its number";
    let problem = Problem::warning(1, "unknown-file", message);
    Role::Fault(problem.hint("rename it to NNNN-slug.md, or move it out of the log").into())
}

fn is_store(name: &str) -> bool {
    matches!(name, "skill-observations" | "observation-log")
}

fn is_log(stem: &str) -> bool {
    let dated = |date: &str| date.starts_with(|c: char| c.is_ascii_digit()) && !date.contains('.');
    stem.eq_ignore_ascii_case("log") || stem.strip_prefix("log-").is_some_and(dated)
}

fn is_known_decoy(stem: &str) -> bool {
    let known = ["index", "readme", "cross-cutting-principles", "pending", "review"];
    stem.starts_with('.') || known.iter().any(|decoy| stem.eq_ignore_ascii_case(decoy))
}

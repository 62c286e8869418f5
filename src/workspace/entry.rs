//! A file that the walk found, and what its name and place say about it.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::names::Names;
use super::stat::Stat;
use crate::formats::Problem;

/// A kind of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// A markdown note about friction with a skill, or an entry of a `log.md`.
    Observation,
    /// A line of a JSONL pattern log.
    Pattern,
    /// A `SKILL.md`.
    Skill,
    /// A Tiinex artifact.
    Trace,
    /// A Claude Code or Codex session.
    Transcript,
}

impl Kind {
    pub(crate) const ALL: [Self; 5] = [Self::Observation, Self::Pattern, Self::Skill, Self::Trace, Self::Transcript];

    /// The name that tables and commands use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Observation => "observation",
            Self::Pattern => "pattern",
            Self::Skill => "skill",
            Self::Trace => "trace",
            Self::Transcript => "transcript",
        }
    }
}

impl std::str::FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.to_lowercase();
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name.trim_end_matches('s'));
        kind.ok_or_else(|| format!("the kinds are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// As tables show it: relative to the workspace, with `/`, or absolute outside it.
    pub path: String,
    pub role: Role,
    pub folder: Arc<Folder>,
    /// The file's name, where `path` cannot spell it.
    raw_name: Option<OsString>,
    /// Another path at which a symbolic link shows this file.
    pub alias: Option<String>,
    pub stat: Stat,
    /// A hash of all that a parser is told besides the file's bytes.
    pub place: u64,
    /// A hash of everything above: when it is the same, so is the file.
    pub stamp: i64,
}

impl Entry {
    pub(super) fn new(path: String, name: &OsStr, role: Role, folder: Arc<Folder>, stat: Stat) -> Self {
        if !stat.is_file {
            let problem = Problem::warning(1, "not-a-file", "this is a pipe, socket or device, and is not read");
            return Self::fault(&path, &folder, problem);
        }
        let place = place(&path, &role, &folder);
        let raw_name = (!path.as_bytes().ends_with(name.as_encoded_bytes())).then(|| name.to_owned());
        Self { path, role, folder, raw_name, alias: None, stat, place, stamp: stat.stamp(place) as i64 }
    }

    pub(super) fn fault(path: &str, folder: &Arc<Folder>, problem: Problem) -> Self {
        Self::imagined(path, Role::Fault(problem.into()), folder)
    }

    /// An entry with no file behind it.
    pub fn imagined(path: &str, role: Role, folder: &Arc<Folder>) -> Self {
        let (path, folder) = (path.to_owned(), folder.clone());
        let place = place(&path, &role, &folder);
        let stamp = place as i64;
        Self { path, role, folder, raw_name: None, alias: None, stat: Stat::default(), place, stamp }
    }

    /// Notes that a link shows this file too. One alias is kept: a link in an agent's own folder if
    /// there is one, since that is what installs a skill.
    pub(super) fn add_alias(&mut self, alias: String) {
        let hidden = |path: &String| path.starts_with('.') || path.contains("/.");
        if !self.alias.as_ref().is_some_and(hidden) {
            self.place = xxh3_64_with_seed(alias.as_bytes(), self.place);
            self.stamp = xxh3_64_with_seed(alias.as_bytes(), self.stamp as u64) as i64;
            self.alias = Some(alias);
        }
    }

    pub fn has_odd_name(&self) -> bool {
        self.raw_name.is_some()
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Where to open the file.
    pub fn location(&self) -> PathBuf {
        self.folder.location.join(self.raw_name.as_deref().unwrap_or(self.name().as_ref()))
    }
}

fn place(path: &str, role: &Role, folder: &Folder) -> u64 {
    let (tag, detail) = match role {
        Role::Note(admission) => (*admission as u64, ""),
        Role::Transcript { within } => (3 + u64::from(within.is_some()), ""),
        Role::Fault(problem) => (5 + u64::from(problem.line), problem.message.as_str()),
        _ => (role.kind().map_or(0, |kind| kind as u64), "other"),
    };
    // Two projects can have one name, and paths in records are relative to the project's root.
    let project_root = folder.project_root.as_os_str().as_encoded_bytes();
    let parts = [path.as_bytes(), detail.as_bytes(), folder.project.as_bytes(), project_root];
    parts.iter().fold(tag, |hash, part| xxh3_64_with_seed(part, hash))
}

/// What the entries of one folder share.
#[derive(Debug, Default)]
pub struct Folder {
    pub location: PathBuf,
    /// The name of the repository that holds the folder, else of the workspace.
    pub project: Arc<str>,
    /// Where that repository or workspace is: paths in records are relative to it.
    pub project_root: PathBuf,
    /// The store that observations here belong to, as tables show it.
    pub store: String,
    /// This is a store's `archive/`.
    pub archive: bool,
    pub names: Names,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    /// A numbered `.md` file.
    Note(Admission),
    /// `log.md` or `log-DATE.md`.
    Log,
    /// `last-review-date.txt`, `review-started.txt`, `skill-families.md`, `MOVED.md` or `.id-floor`.
    StoreFile,
    Pattern,
    Skill,
    /// `*.trace.md`.
    Trace,
    /// `*.schema.md` and the like: a trace only if it has the envelope.
    Artifact,
    /// With `within`, only the sessions that ran in that folder or below it are wanted.
    Transcript {
        within: Option<Arc<PathBuf>>,
    },
    /// Something that cannot be read, or is no record though it lies among them.
    Fault(Box<Problem>),
}

/// What makes a numbered file an observation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    /// Its folder is a store by name or by configuration.
    Always,
    /// Its folder is named `observations`: it needs a header.
    WithHeader,
    /// Any other folder: one numbered file of its store has to have `siblings_checked`.
    WithSiblings,
}

impl Role {
    const CERTAIN: u8 = 2;

    /// Whether the name alone makes it a file of records.
    pub fn is_certain(&self) -> bool {
        self.certainty() == Self::CERTAIN
    }

    /// How sure the name alone makes it that the file holds records.
    pub(super) fn certainty(&self) -> u8 {
        match self {
            Self::Note(Admission::WithSiblings) | Self::Artifact | Self::Fault(_) => 0,
            Self::Note(Admission::WithHeader) => 1,
            _ => Self::CERTAIN,
        }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Note(_) | Self::Log | Self::StoreFile => Some(Kind::Observation),
            Self::Pattern => Some(Kind::Pattern),
            Self::Skill => Some(Kind::Skill),
            Self::Trace | Self::Artifact => Some(Kind::Trace),
            Self::Transcript { .. } => Some(Kind::Transcript),
            Self::Fault(_) => None,
        }
    }
}

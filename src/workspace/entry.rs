//! A file that the walk found, and what its name and place say about it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::Problem;

/// A kind of record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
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
    pub(super) raw_name: Option<std::ffi::OsString>,
    /// Another path at which a symbolic link shows this file.
    pub alias: Option<String>,
    pub size: u64,
    /// Seconds since 1970.
    pub modified: i64,
    /// Nanoseconds since 1970 at which the file or its metadata last changed.
    pub changed: i64,
    /// A hash of everything above and of the inode: when it is the same, so is the file.
    pub stamp: i64,
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Where to open the file.
    pub fn location(&self) -> PathBuf {
        self.folder.location.join(self.raw_name.as_deref().unwrap_or(self.name().as_ref()))
    }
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

//! A file that the walk found, and what its name and place say about it.

use std::ffi::OsString;
use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64_with_seed;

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
    raw_name: Option<OsString>,
    /// Another path at which a symbolic link shows this file.
    pub alias: Option<String>,
    pub size: u64,
    /// Seconds since 1970.
    pub modified: i64,
    /// Nanoseconds since 1970 at which the file or its metadata last changed.
    pub changed: i64,
    /// A hash of all that a parser is told besides the file's bytes.
    pub place: u64,
    /// A hash of everything above and of the inode: when it is the same, so is the file.
    pub stamp: i64,
}

impl Entry {
    pub(super) fn new(path: String, name: OsString, role: Role, folder: Arc<Folder>, metadata: &Metadata) -> Self {
        if !metadata.is_file() {
            let problem = Problem::warning(1, "not-a-file", "this is a pipe, socket or device, and is not read");
            return Self::fault(&path, &folder, problem);
        }
        let (modified, changed, inode) = times_and_inode(metadata);
        let size = metadata.len();
        let place = place(&path, &role, &folder);
        let facts = [size, modified as u64, changed as u64, inode].map(u64::to_le_bytes);
        let stamp = xxh3_64_with_seed(facts.as_flattened(), place) as i64;
        let raw_name = name.to_str().is_none().then_some(name);
        let modified = modified.div_euclid(1_000_000_000);
        Self { path, role, folder, raw_name, alias: None, size, modified, changed, place, stamp }
    }

    pub(super) fn fault(path: &str, folder: &Arc<Folder>, problem: Problem) -> Self {
        Self::imagined(path, Role::Fault(problem.into()), folder)
    }

    /// An entry with no file behind it.
    pub fn imagined(path: &str, role: Role, folder: &Arc<Folder>) -> Self {
        let (path, folder) = (path.to_owned(), folder.clone());
        let place = place(&path, &role, &folder);
        let stamp = place as i64;
        Self { path, role, folder, raw_name: None, alias: None, size: 0, modified: 0, changed: 0, place, stamp }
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
    let parts = [path, detail, &folder.project];
    parts.iter().fold(tag, |hash, part| xxh3_64_with_seed(part.as_bytes(), hash))
}

/// Modification and change time in nanoseconds. Programs can set the first, but not the second.
#[cfg(unix)]
fn times_and_inode(metadata: &Metadata) -> (i64, i64, u64) {
    use std::os::unix::fs::MetadataExt;
    let nanoseconds = |seconds: i64, rest: i64| seconds.saturating_mul(1_000_000_000).saturating_add(rest);
    let modified = nanoseconds(metadata.mtime(), metadata.mtime_nsec());
    (modified, nanoseconds(metadata.ctime(), metadata.ctime_nsec()), metadata.ino())
}

/// Elsewhere `std` gives no change time and no inode; the creation time shows a replaced file.
#[cfg(not(unix))]
fn times_and_inode(metadata: &Metadata) -> (i64, i64, u64) {
    let nanoseconds = |time: std::io::Result<std::time::SystemTime>| {
        time.ok()
            .and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok())
            .map_or(0, |age| age.as_nanos() as i64)
    };
    let modified = nanoseconds(metadata.modified());
    (modified, modified, nanoseconds(metadata.created()) as u64)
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

//! What a file is, going by its name and by the names of the folders above it.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Admission, Kind, Role};
use crate::formats::{Problem, numbered};

/// Where each kind is found with no configuration, in words for the user.
pub const LOOKS_FOR: [(Kind, &str); 4] = [
    (Kind::Observation, "NNNN-slug.md and log.md in skill-observations/, observation-log/ or observations/"),
    (Kind::Pattern, ".planning/patterns/*.jsonl"),
    (Kind::Skill, "SKILL.md"),
    (Kind::Trace, "*.trace.md and *.schema.md"),
];

/// Installers add these to `.gitignore`, so no ignore rule applies to them or inside them.
pub fn is_always_entered(name: &str) -> bool {
    matches!(name, ".planning" | ".claude" | ".agents" | ".codex" | ".topics" | "observations") || is_store(name)
}

pub fn is_never_entered(name: &str) -> bool {
    matches!(name, ".git" | "node_modules" | ".id-claims")
}

/// Whether any walk could have a use for a file of this name.
pub fn could_matter(name: &std::ffi::OsStr) -> bool {
    let name = name.as_encoded_bytes();
    let extension = name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    name.starts_with(b".")
        || ["md", "jsonl", "zst", "txt"].iter().any(|known| extension.eq_ignore_ascii_case(known.as_bytes()))
}

fn is_store(name: &str) -> bool {
    matches!(name, "skill-observations" | "observation-log")
}

/// What a walk looks for.
#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// `None` is every kind that is found with no configuration.
    pub kind: Option<Kind>,
    pub within: Option<Arc<PathBuf>>,
}

/// What a folder's place makes of the files in it.
#[derive(Clone, Debug)]
pub struct Layout {
    /// The store that its observations belong to, as tables show it.
    pub store: String,
    pub archive: bool,
    admission: Admission,
    /// It is `observation-log`, where every markdown file should be an observation.
    only_observations: bool,
    /// It holds a store's side files.
    side_files: bool,
    patterns: bool,
    topics: bool,
}

impl Layout {
    /// `path` is the folder as tables show it and `names` are its own name and those of the three
    /// folders above, which may lie outside the workspace. `declared` is the kind of the source that
    /// the folder is, or whose archive it is.
    pub fn of(path: &str, names: [&str; 4], declared: Option<Kind>, topics: bool) -> Self {
        let is_archive = |up: usize| names[up].eq_ignore_ascii_case("archive") && path != ".";
        // How far below its store's folder it is. People sort a large archive into years.
        let depth = if is_archive(1) && is_store(names[2]) { 2 } else { usize::from(is_archive(0)) };
        let (home, name, above) = ((0..depth).fold(path, |path, _| parent(path)), names[depth], names[depth + 1]);
        let archive = depth > 0;
        // `log.md` beside `observation-log/` is the same store in an older layout.
        let nested = name == "observation-log" && above.contains("observ");
        let admission = match name {
            _ if is_store(name) || declared == Some(Kind::Observation) => Admission::Always,
            "observations" => Admission::WithHeader,
            _ => Admission::WithSiblings,
        };
        Self {
            store: if nested { parent(home) } else { home }.to_owned(),
            archive,
            admission,
            only_observations: name == "observation-log",
            side_files: admission == Admission::Always || name.contains("observ"),
            patterns: names[..2] == ["patterns", ".planning"] || declared == Some(Kind::Pattern),
            topics,
        }
    }

    pub fn role(&self, name: &str, scope: &Scope) -> Option<Role> {
        if scope.kind == Some(Kind::Transcript) {
            let log = name.ends_with(".jsonl") || name.ends_with(".jsonl.zst");
            let other = self.patterns || matches!(name, "history.jsonl" | "session_index.jsonl");
            return (log && !other && !is_scratch(name)).then(|| Role::Transcript { within: scope.within.clone() });
        }
        let role = self.usual_role(name).filter(|_| !is_scratch(name))?;
        let kind = role.kind().unwrap_or(Kind::Observation);
        scope.kind.is_none_or(|wanted| wanted == kind).then_some(role)
    }

    fn usual_role(&self, name: &str) -> Option<Role> {
        let (stem, extension) = name.rsplit_once('.')?;
        match name {
            "SKILL.md" => Some(Role::Skill),
            "last-review-date.txt" | "review-started.txt" | "skill-families.md" | ".id-floor" => Some(Role::StoreFile),
            "MOVED.md" => self.side_files.then_some(Role::StoreFile),
            _ if extension == "jsonl" => self.patterns.then_some(Role::Pattern),
            _ if extension.eq_ignore_ascii_case("md") => self.markdown_role(name, stem),
            _ => None,
        }
    }

    fn markdown_role(&self, name: &str, stem: &str) -> Option<Role> {
        let always = self.admission == Admission::Always;
        match stem.rsplit_once('.').map(|(_, suffix)| suffix) {
            Some("trace") => Some(Role::Trace),
            _ if always && numbered(name).is_some() => Some(Role::Note(self.admission)),
            _ if always && is_log(stem) => Some(Role::Log),
            Some("schema" | "validator" | "workspace") => Some(Role::Artifact),
            // Schema files were once named `<id>.md`.
            Some(_) if stem.starts_with("tiinex.") => Some(Role::Artifact),
            _ if self.topics => Some(Role::Artifact),
            _ if numbered(name).is_some() => Some(Role::Note(self.admission)),
            _ if self.only_observations && !is_known_decoy(stem) => {
                let message = "this file is not read: an observation's name starts with its number";
                let problem = Problem::warning(1, "unknown-file", message);
                Some(Role::Fault(problem.hint("rename it to NNNN-slug.md, or move it out of the log").into()))
            }
            _ => None,
        }
    }
}

fn is_log(stem: &str) -> bool {
    let dated = |date: &str| date.starts_with(|c: char| c.is_ascii_digit()) && !date.contains('.');
    stem.eq_ignore_ascii_case("log") || stem.strip_prefix("log-").is_some_and(dated)
}

fn is_known_decoy(stem: &str) -> bool {
    let known = ["index", "readme", "cross-cutting-principles", "pending", "review"];
    stem.starts_with('.') || known.iter().any(|decoy| stem.eq_ignore_ascii_case(decoy))
}

/// A temporary copy by the pattern writer, an Emacs lock, or a macOS resource fork.
fn is_scratch(name: &str) -> bool {
    name.starts_with('.') && [".prune-", ".compact-", ".#", "._"].iter().any(|prefix| name.starts_with(prefix))
}

/// The folder above one that tables show, but never above the workspace.
/// The folder of a path as tables show it.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(parent, _)| parent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(path: &str) -> String {
        let (folder, name) = path.rsplit_once('/').unwrap();
        let mut names = folder.rsplit('/');
        let layout = Layout::of(folder, std::array::from_fn(|_| names.next().unwrap_or("work")), None, false);
        match layout.role(name, &Scope::default()) {
            Some(role @ (Role::Note(_) | Role::Log)) => format!("{role:?} in {}", layout.store),
            Some(Role::Fault(problem)) => problem.code.to_owned(),
            Some(role) => format!("{role:?}"),
            None => "nothing".to_owned(),
        }
    }

    #[test]
    fn names_and_places_decide_what_a_file_is() {
        for (path, expected) in [
            ("skill-observations/observation-log/0001-a.md", "Note(Always) in skill-observations"),
            ("skill-observations/observation-log/archive/log-2026-03-02.md", "Log in skill-observations"),
            ("skill-observations/observation-log/archive/2026/7-a.md", "Note(Always) in skill-observations"),
            ("skill-observations/log.md", "Log in skill-observations"),
            ("skill-observations/log.md.bak", "nothing"),
            ("skill-observations/skill-updates/log.md", "nothing"),
            ("docs/observation-log/7-a.md", "Note(Always) in docs/observation-log"),
            ("docs/observation-log/INDEX.md", "nothing"),
            ("docs/observation-log/2026-03-02-a.md", "unknown-file"),
            ("docs/observations/archive/7-a.md", "Note(WithHeader) in docs/observations"),
            ("docs/adr/0002-a.md", "Note(WithSiblings) in docs/adr"),
            ("docs/001-a.trace.md", "Trace"),
            ("docs/tiinex.root.v1.md", "Artifact"),
            (".planning/patterns/.ephemeral.jsonl", "Pattern"),
            (".planning/patterns/.prune-1-a.jsonl", "nothing"),
            ("src/patterns/a.jsonl", "nothing"),
        ] {
            assert_eq!(read(path), expected, "{path}");
        }
    }
}

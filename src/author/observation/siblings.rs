//! Fills `siblings_checked` mechanically: finds each target's copies in the trees of other agents,
//! and the other members of its declared families, and compares them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::store::Store;
use crate::agents::project;
use crate::formats::decode::decode;
use crate::formats::markdown::MAX_BYTES;
use crate::formats::observation::side::Family;
use crate::formats::observation::skill_of_path;
use crate::formats::skill::text_hash;
use crate::formats::skill_key;
use crate::records::skill::SKILL;
use crate::workspace::{Entry, Workspace};

/// What one agent keeps as a command, another keeps as a prompt or a skill.
const SHELVES: [&str; 6] = ["skills", "commands", "prompts", "agents", "rules", "instructions"];
const MAX_LISTED: usize = 12;

pub fn check(workspace: &Workspace, store: &Store, entries: &[Entry], paths: &[String], skills: &[String]) -> String {
    let finder = Finder::new(workspace, store, entries, paths);
    let mut findings: Vec<String> = paths.iter().filter_map(|path| finder.copies_of_path(path)).collect();
    findings.extend(skills.iter().filter_map(|name| finder.copies_of_skill(name)));
    let keys =
        paths.iter().filter_map(|path| skill_of_path(path)).chain(skills.iter().filter_map(|name| skill_key(name)));
    findings.extend(keys.collect::<BTreeSet<_>>().iter().flat_map(|key| finder.families_of(key)));
    if findings.is_empty() { "none: no mirrored copies, and no declared family".into() } else { findings.join(". ") }
}

struct Finder<'a> {
    workspace: &'a Workspace,
    store: &'a Store,
    /// Every file that could be a copy, from the project's root, with what it is a copy of.
    files: BTreeSet<(Identity, String)>,
}

impl<'a> Finder<'a> {
    fn new(workspace: &'a Workspace, store: &'a Store, entries: &[Entry], targets: &[String]) -> Self {
        let root = &store.project_root;
        // In a monorepo the trees lie beside the target's own, below the root.
        let above_tree = |target: &String| {
            project::folders().find_map(|tree| Some(target.split_once(&format!("/{tree}/"))?.0.to_owned()))
        };
        let bases: BTreeSet<PathBuf> =
            targets.iter().filter_map(above_tree).chain([String::new()]).map(|base| root.join(base)).collect();
        let trees = bases.iter().flat_map(|base| project::folders().chain(SHELVES).map(move |name| base.join(name)));
        let is_near = |entry: &&Entry| entry.folder.project_root == *root || Path::new(&entry.path).is_absolute();
        let skills = entries.iter().filter(|entry| entry.role.is(&SKILL)).filter(is_near);
        let mut locations: Vec<PathBuf> =
            skills.map(Entry::location).chain(project::instructions().map(|name| root.join(name))).collect();
        for tree in trees.filter(|tree| workspace.confine(&tree.to_string_lossy()).is_ok()) {
            locations.extend(files_in(&tree));
        }
        let mut finder = Self { workspace, store, files: BTreeSet::new() };
        finder.files =
            locations.iter().map(|location| finder.shown(location)).map(|path| (Identity::of(&path), path)).collect();
        finder
    }

    fn copies_of_path(&self, target: &str) -> Option<String> {
        let in_folder = format!("{}/SKILL.md", target.trim_end_matches('/'));
        let path = if self.hash(&in_folder).is_some() { &in_folder } else { target };
        self.compare(path, &self.copies(&Identity::of(path))).map(|verdicts| format!("{target}: {verdicts}"))
    }

    fn copies_of_skill(&self, name: &str) -> Option<String> {
        let copies = self.copies(&Identity::Shelved(skill_key(name)?));
        let first = copies.first()?;
        self.compare(first, &copies).map(|verdicts| format!("{name} ({first}): {verdicts}"))
    }

    fn families_of(&self, key: &str) -> Vec<String> {
        let is_target = |member: &String| skill_key(member).as_deref() == Some(key);
        let hash_of = |key: String| self.hash(self.copies(&Identity::Shelved(key)).first()?);
        let own = hash_of(key.into());
        let verdict = |member: &String| match (own, skill_key(member).and_then(hash_of)) {
            (_, None) => format!("{member} (not found)"),
            (None, _) => format!("{member} (not compared)"),
            (own, other) => format!("{member} ({})", if own == other { "same" } else { "differs" }),
        };
        let families = self
            .store
            .families
            .iter()
            .filter(|family| family.members.iter().any(is_target) && family.members.len() > 1);
        let describe = |family: &Family| {
            let others: Vec<String> = family.members.iter().filter(|member| !is_target(member)).map(verdict).collect();
            format!("{key} is in the family {} with {}", family.name, others.join(", "))
        };
        families.map(describe).collect()
    }

    /// The files with this identity that exist.
    fn copies(&self, identity: &Identity) -> Vec<&str> {
        let from = self.files.range((identity.clone(), String::new())..).take_while(|(other, _)| other == identity);
        from.map(|(_, path)| path.as_str()).filter(|path| self.store.project_root.join(path).exists()).collect()
    }

    fn compare(&self, path: &str, copies: &[&str]) -> Option<String> {
        let own = self.hash(path);
        let mut verdicts = [("same in", Vec::new()), ("differs in", Vec::new()), ("not compared with", Vec::new())];
        for copy in copies.iter().filter(|copy| **copy != path) {
            verdicts[own.zip(self.hash(copy)).map_or(2, |(own, other)| usize::from(own != other))].1.push(*copy);
        }
        let phrases = verdicts
            .iter()
            .filter(|(_, paths)| !paths.is_empty())
            .map(|(verdict, paths)| format!("{verdict} {}", listed(paths)));
        Some(phrases.collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
    }

    fn hash(&self, path: &str) -> Option<u64> {
        let location = self.workspace.confine(&self.store.project_root.join(path).to_string_lossy()).ok()?;
        fs::metadata(&location).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES)?;
        Some(text_hash(&decode(&fs::read(location).ok()?).text))
    }

    fn shown(&self, location: &Path) -> String {
        self.workspace.display(location.strip_prefix(&self.store.project_root).unwrap_or(location))
    }
}

/// Links are listed but not entered, and an agent's worktrees and transcripts are no mirrors.
fn files_in(tree: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_skipped = |entry: &ignore::DirEntry| {
        let name = entry.file_name().to_str();
        matches!(name, Some(".git" | "node_modules"))
            || (entry.depth() == 1 && matches!(name, Some("worktrees" | "projects" | "sessions")))
    };
    let walk = ignore::WalkBuilder::new(tree)
        .standard_filters(false)
        .max_depth(Some(8))
        .filter_entry(move |entry| !is_skipped(entry))
        .build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    files.map(|entry| {
        if entry.path_is_symlink() && entry.path().is_dir() { entry.path().join("SKILL.md") } else { entry.into_path() }
    })
}

fn listed(paths: &[&str]) -> String {
    match paths.split_at_checked(MAX_LISTED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

/// What a file's path says when the tree that holds it is left out.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Identity {
    Instructions,
    /// `review` for `.claude/commands/review.md` and for `skills/shared/core/review/SKILL.md`.
    Shelved(String),
    /// `hooks/check.sh` for `.codex/hooks/check.sh`.
    Other(String),
}

impl Identity {
    fn of(path: &str) -> Self {
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        let folders = &segments[..segments.len().saturating_sub(1)];
        let tree = folders.iter().rposition(|folder| project::is_folder(folder)).map_or(0, |at| at + 1);
        let shelf = folders[tree..].iter().position(|folder| SHELVES.contains(folder)).map(|at| tree + at + 1);
        match (shelf, segments.as_slice()) {
            _ if project::instructions().any(|name| name == path) => Self::Instructions,
            (Some(shelf), _) => {
                let is_shared = |(at, segment): &(usize, &&str)| {
                    matches!(**segment, "shared" | "core" | "skills")
                        && shelf + at + 1 < folders.len() + usize::from(!path.ends_with("SKILL.md"))
                };
                let name = segments[shelf..].iter().enumerate().skip_while(is_shared).map(|(_, segment)| *segment);
                let name = name.filter(|segment| *segment != "SKILL.md").collect::<Vec<_>>().join("-").to_lowercase();
                let endings = [".prompt.md", ".agent.md", ".instructions.md", ".md", ".mdc"];
                Self::Shelved(endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name).into())
            }
            (None, [.., skill, "SKILL.md"]) => Self::Shelved(skill.to_lowercase()),
            (None, _) => Self::Other(segments[tree..].join("/")),
        }
    }
}

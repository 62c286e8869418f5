//! The name of a project's folder: the project's path, with a hyphen for each run of other characters than ASCII
//! letters and digits. That cannot be decoded, so known paths are encoded and compared.

use std::path::{Path, PathBuf};

use super::TRANSCRIPTS;
use crate::agents::disk;
use crate::formats::jsonl::Json;

/// The CLI writes it beside `agent-transcripts/`. It has the path also where the slug is cut short, or has lost
/// a name that is not in ASCII.
pub const TRUST_FILE: &str = ".workspace-trusted";

/// Cursor's own folder for the project that a transcript belongs to. Its name is the slug.
pub fn folder_of(transcript: &Path) -> Option<&Path> {
    // A sub-agent lies deepest, in `agent-transcripts/ID/subagents/`.
    transcript.ancestors().take(5).find(|folder| folder.ends_with(TRANSCRIPTS))?.parent()
}

/// The project that one of Cursor's own folders stands for.
pub fn locate(folder: &Path, workspace: &Path) -> Option<PathBuf> {
    trusted(folder).or_else(|| search(folder.file_name()?.to_str()?, workspace))
}

fn trusted(folder: &Path) -> Option<PathBuf> {
    let text = disk::read(&folder.join(TRUST_FILE)).ok()?;
    Json::parse(&text).ok()?.get("workspacePath").name().map(|path| PathBuf::from(&*path))
}

fn search(slug: &str, workspace: &Path) -> Option<PathBuf> {
    let slug = encode(slug);
    // Of two folders with one slug, the workspace's is the likelier.
    let in_workspace = after(&slug, &workspace.to_string_lossy()).and_then(|rest| descend(workspace, rest));
    in_workspace.or_else(|| match slug.split_once('-') {
        Some((drive, rest)) if cfg!(windows) => descend(Path::new(&format!("{}:\\", drive.to_uppercase())), rest),
        _ => descend(Path::new("/"), &slug),
    })
}

/// The folder with this slug, if it lies above a file.
pub fn folder_above<'a>(file: &'a str, slug: &str) -> Option<&'a str> {
    let slug = encode(slug);
    disk::ancestors_of(file).find(|folder| encode(folder) == slug)
}

/// The folder below this one whose way down spells the rest of a slug.
fn descend(folder: &Path, rest: &str) -> Option<PathBuf> {
    if rest.is_empty() {
        return Some(folder.to_owned());
    }
    disk::children(folder).iter().find_map(|child| {
        let rest = after(rest, &child.file_name()?.to_string_lossy()).filter(|_| child.is_dir())?;
        descend(child, rest)
    })
}

/// What is left of a slug that starts with this path.
fn after<'a>(slug: &'a str, path: &str) -> Option<&'a str> {
    let start = Some(encode(path)).filter(|start| !start.is_empty())?;
    let rest = slug.strip_prefix(&start)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('-') }
}

/// It is in lower case here, since drive letters come in both.
fn encode(path: &str) -> String {
    let words: Vec<&str> = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").to_ascii_lowercase()
}

//! The folder that a session ran in. Its file has only the SHA-256 of that folder's path.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::CHATS;
use crate::agents::disk;
use crate::formats::jsonl::Json;

/// It lies beside `chats/`, and holds the path.
pub const ROOT_FILE: &str = ".project_root";

/// Gemini's own folder for the project that a transcript belongs to.
pub fn folder_of(transcript: &Path) -> Option<&Path> {
    transcript.ancestors().skip(1).take(2).find(|folder| folder.ends_with(CHATS))?.parent()
}

/// The file that lists the projects' paths, given the folder of one.
pub fn list_of_projects(folder: &Path) -> Option<PathBuf> {
    Some(folder.parent()?.with_file_name("projects.json"))
}

/// All that [`locate`] needs.
pub fn key(hash: &str, transcript: &Path) -> String {
    format!("{hash}\n{}", folder_of(transcript).unwrap_or(Path::new("")).display())
}

pub fn locate(key: &str, workspace: &Path) -> Option<PathBuf> {
    let (hash, folder) = key.split_once('\n')?;
    let recorded = Some(Path::new(folder)).filter(|folder| folder.is_absolute()).and_then(|it| recorded(it, hash));
    recorded.or_else(|| {
        let mut known = [workspace.to_owned()].into_iter().chain(std::env::home_dir()).chain(disk::children(workspace));
        known.find(|path| has_hash(&path.to_string_lossy(), hash))
    })
}

/// The path as Gemini has noted it: in the project's folder, or in its list of projects.
fn recorded(folder: &Path, hash: &str) -> Option<PathBuf> {
    if let Some(root) = disk::read(&folder.join(ROOT_FILE)).ok().filter(|root| !root.trim().is_empty()) {
        return Some(root.trim().into());
    }
    let list = disk::read(&list_of_projects(folder)?).ok()?;
    let [name] = disk::names_upward(folder);
    let mut projects = Json::parse(&list).ok()?.get("projects").members();
    projects.find(|(path, short)| short.tag() == name || has_hash(path, hash)).map(|(path, _)| PathBuf::from(&*path))
}

/// The folder with this hash, if it lies above a file that a call names. Old projects have no other trace of it.
pub fn named_by_calls(messages: Json<'_>, hash: &str) -> Option<String> {
    let calls = messages.items().flat_map(|message| message.get("toolCalls").items());
    let paths = calls.flat_map(|call| call.get("args").pick(["file_path", "absolute_path", "dir_path", "path"]));
    paths
        .filter_map(Json::id)
        .find_map(|path| disk::ancestors_of(&path).find(|folder| has_hash(folder, hash)).map(str::to_owned))
}

fn has_hash(path: &str, hash: &str) -> bool {
    let bytes = (0..hash.len()).step_by(2).map(|at| u8::from_str_radix(hash.get(at..at + 2)?, 16).ok());
    bytes.eq(Sha256::digest(path.as_bytes()).iter().copied().map(Some))
}

//! The layout of OpenCode up to 1.1: `storage/session/PROJECT/SESSION.json`, with a file for each message in
//! `storage/message/SESSION/` and one for each part in `storage/part/MESSAGE/`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::export::{document, message, object};
use crate::agents::disk::{self, names_upward};
use crate::formats::jsonl::Json;

/// A session's messages and parts, and their folders. Files are rewritten in place, so each has to be looked at.
pub fn companions(session: &Path) -> Vec<PathBuf> {
    let Some(storage) = storage_of(session) else { return Vec::new() };
    let mut companions = vec![folder_for(session, storage, "message")];
    for message in json_files(&companions[0]) {
        let parts = folder_for(&message, storage, "part");
        companions.extend(json_files(&parts));
        companions.extend([parts, message]);
    }
    companions
}

/// `None` for a file that is not in this layout, or that holds its messages itself.
pub fn export(session: &Path) -> io::Result<Option<String>> {
    let Some(storage) = storage_of(session) else { return Ok(None) };
    let info = disk::read(session)?;
    if !Json::parse(&info).is_ok_and(|info| info.is_object() && !info.get("messages").exists()) {
        return Ok(None);
    }
    let mut messages = Vec::new();
    for (file, info) in objects_in(&folder_for(session, storage, "message"))? {
        let parts: Vec<String> = objects_in(&folder_for(&file, storage, "part"))?.into_iter().map(|it| it.1).collect();
        messages.push((Json::checked(&info).get("time").get("created").count(), message(&info, &parts)));
    }
    messages.sort_by_key(|(created, _)| *created);
    let messages: Vec<String> = messages.into_iter().map(|(_, message)| message).collect();
    Ok(Some(document(info.trim_ascii(), &messages)))
}

fn storage_of(session: &Path) -> Option<&Path> {
    // A still older layout has `session/info/`, and its messages elsewhere.
    matches!(names_upward(session), [_, project, "session"] if project != "info").then(|| session.ancestors().nth(3))?
}

/// The folder of a store that is named for a file.
fn folder_for(file: &Path, storage: &Path, store: &str) -> PathBuf {
    storage.join(store).join(id_of(file).unwrap_or_default())
}

fn id_of(file: &Path) -> Option<&str> {
    names_upward::<1>(file)[0].trim_end_matches(".zst").strip_suffix(".json").filter(|id| !id.starts_with('.'))
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = disk::children(folder);
    files.retain(|file| id_of(file).is_some());
    // While a file is being compressed it exists in both forms, and the plain one sorts first.
    files.dedup_by(|later, earlier| id_of(later) == id_of(earlier));
    files
}

fn objects_in(folder: &Path) -> io::Result<Vec<(PathBuf, String)>> {
    let mut objects = Vec::new();
    for file in json_files(folder) {
        match disk::read(&file) {
            Ok(text) => objects.push((file, object(&[], &text))),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(objects)
}

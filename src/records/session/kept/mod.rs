//! Kept copies of transcripts: where they lie, and which of them have to be read.
//! `docs/reference/keeping.md` describes the format, which is users' data and must stay readable.
//!
//! A folder of copies holds trees, each of which one machine writes. In a tree, a copy has its original's whole
//! path and `.zst`. So every rule that an agent has for its folders and names holds for the copies too.

mod edits;
mod expiry;
mod forgotten;
mod listing;
mod original;
mod trailer;
mod versions;

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::settings::MachineSettings;
use crate::agents::is_database_name;
use crate::formats::windows_path;
use crate::workspace::{Entry, data_folder, resolve_partly};
pub use expiry::near_deletion;
pub use forgotten::{ForgottenIds, NOTES};
pub use listing::{amend_listing, is_missing};
pub use original::{Original, Version, files_with_text_of, originals};
pub use trailer::{TAIL_BYTES, Trailer};
pub use versions::{load_older_version, newest_version, sort_path, substitutes};

/// How the name of a tree starts.
const TREE_PREFIX: &str = "v1-machine-";
/// After a database's name, this makes that of the folder with its sessions.
const SESSIONS_SUFFIX: &str = "sessions";
/// The folder of a tree that holds the copies from Windows servers.
const SERVERS: &str = "UNC";

pub fn usual_folder() -> Option<PathBuf> {
    Some(resolve_partly(&data_folder()?).join("kept"))
}

/// A file's first copy is in a machine's first tree. If the file is rewritten, its later version goes into the next.
pub fn tree(folder: &Path, machine: &str, number: usize) -> PathBuf {
    folder.join(if number == 1 {
        format!("{TREE_PREFIX}{machine}")
    } else {
        format!("{TREE_PREFIX}{machine}.{number}")
    })
}

/// The trees of all machines in a folder, in order of name.
pub fn trees(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut trees: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| is_tree(path)).collect();
    trees.sort();
    trees
}

fn is_tree(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(TREE_PREFIX.as_bytes()))
}

pub fn is_tree_of(tree: &Path, machine: &str) -> bool {
    tree.file_stem().is_some_and(|stem| stem.to_string_lossy().strip_prefix(TREE_PREFIX) == Some(machine))
}

/// Whether a path, as tables show it, lies in a tree.
pub fn is_kept(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with(TREE_PREFIX))
}

/// The [number](tree) of the tree that a path lies in, or 0.
pub fn tree_number(location: &Path) -> usize {
    let tree = location.ancestors().find(|folder| is_tree(folder));
    tree.map_or(0, |tree| tree.extension().and_then(|number| number.to_str()?.parse().ok()).unwrap_or(1))
}

pub fn is_copy(entry: &Entry) -> bool {
    entry.path.ends_with(".zst") && is_kept(&entry.path)
}

/// Whether it is a copy, and not a file that came with the workspace and only looks like one.
pub fn is_trusted_copy(entry: &Entry) -> bool {
    let is_in_our_folder = || {
        let folders = MachineSettings::read().unwrap_or_default().kept_folders();
        folders.iter().any(|folder| entry.folder.location.starts_with(folder))
    };
    is_copy(entry) && (Path::new(&entry.path).is_absolute() || is_in_our_folder())
}

/// The absolute path that names the copies of one session of a database.
fn place_of_session(database: &Path, key: &str) -> PathBuf {
    place_of(database).join(file_name(key) + ".json")
}

/// The absolute path that names a file's copies: its own without `.zst`, or for a database, a folder beside it.
pub fn place_of(location: &Path) -> PathBuf {
    match location.file_name().map(|name| name.to_string_lossy()) {
        Some(name) if name.ends_with(".zst") => location.with_extension(""),
        Some(name) if is_database_name(&name) => location.with_added_extension(SESSIONS_SUFFIX),
        _ => location.to_owned(),
    }
}

/// Where an absolute path is in a tree. A Windows drive or server becomes folders.
pub fn mirror(tree: &Path, place: &Path) -> PathBuf {
    let mut mirrored = tree.to_owned();
    for component in place.components() {
        match component {
            Component::Prefix(prefix) => mirrored.extend(prefix_folders(&prefix.as_os_str().to_string_lossy())),
            Component::Normal(name) => mirrored.push(name),
            _ => {}
        }
    }
    mirrored
}

pub fn copy_in(tree: &Path, place: &Path) -> PathBuf {
    mirror(tree, place).with_added_extension("zst")
}

/// For a path in a tree: that tree, and the place of which it is a copy.
pub fn split(location: &Path) -> Option<(&Path, PathBuf)> {
    let tree = location.ancestors().find(|folder| is_tree(folder))?;
    let below = location.strip_prefix(tree).ok()?;
    let names: Vec<&str> = below.iter().map_while(|name| name.to_str()).collect();
    let (top, folders) = windows_top(&names).filter(|_| cfg!(windows)).unwrap_or(("/".into(), 0));
    Some((tree, place_of(&Path::new(&top).join(below.iter().skip(folders).collect::<PathBuf>()))))
}

/// The folders that stand for `C:` or `\\server\share` in a tree.
fn prefix_folders(prefix: &str) -> Vec<String> {
    let prefix = prefix.replace('/', r"\") + r"\";
    let prefix = windows_path::plain(&prefix);
    let names = prefix.split(['\\', ':', '?']).filter(|name| !matches!(*name, "" | "." | ".."));
    prefix.starts_with(r"\\").then_some(SERVERS).into_iter().chain(names).map(str::to_owned).collect()
}

/// The drive or share that the first names in a tree stand for, and how many they are. A copy that another system
/// made has neither.
fn windows_top(names: &[&str]) -> Option<(String, usize)> {
    match names {
        [SERVERS, server, share, _, ..] => Some((format!(r"\\{server}\{share}\"), 3)),
        [drive, _, ..] => Some((format!(r"{drive}:\"), 1)).filter(|(top, _)| windows_path::has_drive(top)),
        _ => None,
    }
}

/// A session's id as the name of a file, on any system.
pub fn file_name(session: &str) -> String {
    let spell = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    session.bytes().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_prefix_becomes_folders_and_comes_back() {
        for (prefix, folders, top) in [
            ("C:", "C", r"C:\"),
            (r"\\?\C:", "C", r"C:\"),
            (r"\\nas\home", "UNC/nas/home", r"\\nas\home\"),
            ("//nas/home", "UNC/nas/home", r"\\nas\home\"),
            (r"\\?\UNC\nas\home", "UNC/nas/home", r"\\nas\home\"),
        ] {
            assert_eq!(prefix_folders(prefix).join("/"), folders);
            let names: Vec<&str> = folders.split('/').chain(["a.jsonl.zst"]).collect();
            assert_eq!(windows_top(&names), Some((top.into(), names.len() - 1)));
        }
        assert_eq!(windows_top(&["home", "me", "a.jsonl.zst"]), None);
    }

    #[test]
    fn a_copy_from_any_system_leads_back_to_itself() {
        let tree = std::env::temp_dir().join("v1-machine-1");
        for copy in
            ["home/me/a.jsonl.zst", "C/Users/me/a.jsonl.zst", "UNC/nas/home/a.jsonl.zst"].map(|it| tree.join(it))
        {
            assert_eq!(copy_in(&tree, &split(&copy).unwrap().1), copy);
        }
    }
}

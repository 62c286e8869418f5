//! The target that a mistyped one was meant to be.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::text::nearest;

/// The existing path below `root` that is a slip away from `typed` in some of its names, or that has an ending
/// which `typed` lacks. `None` if `typed` exists.
pub fn near_target(root: &Path, typed: &str) -> Option<String> {
    let (mut found, mut names) = (PathBuf::from(root), Vec::new());
    for component in Path::new(typed.trim()).components().filter(|component| *component != Component::CurDir) {
        let Component::Normal(name) = component else { return None };
        let name =
            if found.join(name).exists() { name.to_str()?.to_owned() } else { near_name(&found, name.to_str()?)? };
        found.push(&name);
        names.push(name);
    }
    if root.join(typed.trim()).exists() { None } else { Some(names.join("/")) }
}

fn near_name(folder: &Path, typed: &str) -> Option<String> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort_unstable();
    let has_stem = |name: &&str| name.rsplit_once('.').is_some_and(|(stem, _)| stem.eq_ignore_ascii_case(typed));
    let names = names.iter().map(String::as_str);
    names.clone().find(has_stem).or_else(|| nearest(typed, names)).map(String::from)
}

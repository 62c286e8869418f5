//! Paths as text. A session may have run on another system, so nothing here asks the disk or this system's rules.

use super::windows_path::{self, has_drive, is_windows};

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with("~/") || has_drive(path)
}

/// The absolute path, with `/`, that `path` means in the folder `cwd`.
pub fn resolve(cwd: &str, path: &str) -> String {
    let is_windows = is_windows(cwd);
    match windows_path::from_unix_spelling(path) {
        Some(path) if is_windows => normal(&path, is_windows),
        _ if is_absolute(path) => normal(path, is_windows),
        _ => normal(&format!("{cwd}/{path}"), is_windows),
    }
}

/// The rest of `path` after `folder`, which is empty for the folder itself. Both are as [`resolve`] gives them.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    let ignores_case = has_drive(folder) || folder.starts_with("//");
    let folder = folder.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(folder.len())?;
    if start != folder && !(ignores_case && start.to_lowercase() == folder.to_lowercase()) {
        return None;
    }
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// An absolute path without `.`, `..` or doubled separators, and with any drive letter in upper case.
pub fn normal(path: &str, is_windows: bool) -> String {
    let path = windows_path::plain(path);
    let mut names: Vec<&str> = Vec::new();
    for (index, name) in path.split(|c| c == '/' || (is_windows && c == '\\')).enumerate() {
        match name {
            // A server's name follows two separators.
            "" if is_windows && index == 1 && names == [""] => names.push(name),
            "" | "." if index > 0 => {}
            ".." if names.len() > 1 => drop(names.pop()),
            name => names.push(name),
        }
    }
    let mut normal = names.join("/");
    if has_drive(&normal) {
        normal[..1].make_ascii_uppercase();
    }
    if normal.is_empty() && !path.is_empty() { "/".to_owned() } else { normal }
}

//! One name for each file of a session, however its calls spell it. The session may have run on another
//! system, so paths are handled as text.

use crate::formats::windows_path::{self, has_drive};

/// The folders against which a session's paths are read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Base<'a> {
    pub cwd: Option<&'a str>,
    /// The top folder of its clone or worktree.
    pub top: Option<&'a str>,
}

impl Base<'_> {
    /// The path from the top folder, with `/`. A file outside that folder keeps its absolute path.
    pub fn name(&self, file: &str) -> String {
        let Some(cwd) = self.cwd else { return file.to_owned() };
        let is_windows = windows_path::is_windows(cwd);
        let whole = match windows_path::from_unix_spelling(file).filter(|_| is_windows) {
            Some(file) => normal(&file, is_windows),
            None if is_absolute(file) => normal(file, is_windows),
            None => normal(&format!("{cwd}/{file}"), is_windows),
        };
        let top = normal(self.top.unwrap_or(cwd), is_windows);
        let top = top.trim_end_matches('/');
        let is_top = |start: &str| if is_windows { start.to_lowercase() == top.to_lowercase() } else { start == top };
        let below = whole.split_at_checked(top.len()).filter(|(start, _)| is_top(start));
        below.and_then(|(_, rest)| rest.strip_prefix('/')).unwrap_or(&whole).to_owned()
    }
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.starts_with("~/") || has_drive(path)
}

/// An absolute path as [`Base::name`] gives it.
pub fn absolute_name(path: &str) -> String {
    normal(path, windows_path::is_windows(path))
}

/// An absolute path without `.`, `..` or doubled separators, and with any drive letter in upper case.
fn normal(path: &str, is_windows: bool) -> String {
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
    normal
}

#[cfg(test)]
mod tests {
    use super::Base;

    #[test]
    fn every_spelling_gives_one_name() {
        for (cwd, top, file, name) in [
            ("/srv/shop", "/srv/shop", "/srv/shop/src/a.rs", "src/a.rs"),
            ("/srv/shop/src", "/srv/shop", "./a.rs", "src/a.rs"),
            ("/srv/shop/docs", "/srv/shop", "../src//a.rs", "src/a.rs"),
            ("/srv/shop", "/srv/shop", "/srv/shopping/a.rs", "/srv/shopping/a.rs"),
            ("/srv/shop", "/srv/shop", "../notes.md", "/srv/notes.md"),
            ("/srv/shop", "/srv/shop", r"odd\name", r"odd\name"),
            (r"c:\Code\shop", r"c:\Code\shop", r"C:\code\shop\src\a.rs", "src/a.rs"),
            (r"C:\Code\shop", r"C:\Code\shop", r"src\a.rs", "src/a.rs"),
            (r"C:\Code\shop", r"C:\Code\shop", r"d:\notes.md", "D:/notes.md"),
            (r"\\?\C:\Code\shop", r"\\?\C:\Code\shop", r"C:\Code\shop\a.rs", "a.rs"),
            (r"C:\Code\shop", r"C:\Code\shop", r"\\?\C:\Code\shop\a.rs", "a.rs"),
            (r"C:\Code\shop", r"C:\Code\shop", "/c/Code/shop/a.rs", "a.rs"),
            (r"C:\Code\shop", r"C:\Code\shop", "/c:/Code/shop/a.rs", "a.rs"),
            ("/c/shop", "/c/shop", "/c/notes.md", "/c/notes.md"),
            (r"C:\Éclair", r"C:\Éclair", r"c:\éclair\a.rs", "a.rs"),
            (r"C:\", r"C:\", r"src\a.rs", "src/a.rs"),
            (r"\\nas\code\shop", r"\\nas\code\shop", r"\\?\UNC\nas\code\shop\a.rs", "a.rs"),
            (r"\\nas\code\shop", r"\\nas\code\shop", r"..\notes.md", "//nas/code/notes.md"),
        ] {
            assert_eq!(Base { cwd: Some(cwd), top: Some(top) }.name(file), name, "{file}");
        }
    }
}

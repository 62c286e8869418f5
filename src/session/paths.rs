//! One name for each file of a session, however its calls spell it. The session may have run on another
//! system, so paths are handled as text.

use anyhow::Result;
use foldhash::HashMap;

use super::file_state::Setting;
use super::input::{Passage, ResolvedFolder, Source};
use super::timeline::Step;
use crate::formats::path_text::{below, resolve};
use crate::formats::shell::Folder;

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
        let (whole, top) = (resolve(cwd, file), resolve(cwd, self.top.unwrap_or(cwd)));
        match below(&top, &whole) {
            Some(rest) if !rest.is_empty() => rest.to_owned(),
            _ => whole,
        }
    }

    /// Whether an absolute folder is known to be in another checkout. One above the top may be its real top, if the
    /// folders are gone.
    pub fn is_outside(&self, folder: &str) -> bool {
        let Some(cwd) = self.cwd else { return false };
        let (folder, top) = (resolve(cwd, folder), resolve(cwd, self.top.unwrap_or(cwd)));
        below(&top, &folder).is_none() && below(&folder, &top).is_none()
    }
}

/// The folders of a session's files, each looked up once.
pub(super) struct Folders<'a> {
    source: &'a dyn Source,
    /// The session's own folder: the file that names it, and its key.
    home: Option<(usize, String)>,
    known: HashMap<String, ResolvedFolder>,
}

impl<'a> Folders<'a> {
    pub fn new(source: &'a dyn Source, home: Option<(usize, String)>) -> Self {
        Self { source, home, known: HashMap::default() }
    }

    /// The folder that a call of this step's thread runs in.
    pub fn of_call(&mut self, step: &Step<'_>, call: &Passage) -> Result<Option<String>> {
        let around = step.setting.working_folder.as_deref().or(self.base(step.file, &step.setting)?.cwd);
        Ok(call.cwd.clone().map_or(Folder::Same, Folder::Path).resolve(around))
    }

    /// A sub-agent's paths start at its own folder. Unless that is in a clone or worktree of its own, they are named
    /// from the same top as its session's.
    pub fn base(&mut self, file: usize, setting: &Setting) -> Result<Base<'_>> {
        let session = match &self.home {
            Some((naming_file, key)) if *naming_file != file => Some(key),
            _ => None,
        };
        for key in [setting.home.as_ref(), session].into_iter().flatten() {
            if !self.known.contains_key(key) {
                self.known.insert(key.clone(), self.source.folder(key)?);
            }
        }
        let [own, session] = [setting.home.as_ref(), session].map(|key| self.known.get(key?));
        let own = own.filter(|own| own.cwd.is_some());
        let [own_top, session_top] = [own, session].map(|folder| folder?.top.as_deref());
        let top = match (own_top, session_top) {
            (Some(own), Some(session)) if own.starts_with(session) && !own.contains("worktrees") => Some(session),
            _ => own_top.or(session_top),
        };
        Ok(Base { cwd: own.or(session).and_then(|folder| folder.cwd.as_deref()), top })
    }
}

/// An absolute path as [`Base::name`] gives it.
pub fn absolute_name(path: &str) -> String {
    resolve(path, path)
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

//! Splits a shell line into the simple commands that it runs and the files that it changes.
//!
//! Nothing is run, so every command counts whatever its branch, and the only known variables are those that the line
//! sets. The grammar is `shuck-parser`'s, which has limits of its own on depth and work. Of the other parsers tried,
//! `tree-sitter-bash` joins some valid lines into one command, and `brush-parser` hangs on thirty open brackets.

mod launch;
mod limits;
mod options;
#[cfg(test)]
mod tests;
mod walk;
mod words;

use serde::{Deserialize, Serialize};

use super::path_text;
pub use launch::{is_wrapper, program_name};
pub use options::{Argument, is_script_name, takes_value};

/// Splits a line. One that is no valid Bash, or is past a limit on size or nesting, has no commands.
pub fn split(line: &str) -> Script {
    // One odd line in years of transcripts must not stop a sync, whatever the parser makes of it.
    std::panic::catch_unwind(|| walk::script(line)).unwrap_or_default()
}

/// Whether [`split`] may find that a line changes a file. This is far quicker, and `false` for most lines.
pub fn may_change_files(line: &str) -> bool {
    let is_to_file = |rest: &str| !rest.starts_with('&') && !rest.trim_start().starts_with("/dev/null");
    line.split('>').skip(1).any(is_to_file) || line.contains("tee ") || (line.contains("sed ") && !only_prints(line))
}

/// Whether every `sed` in a line is the common `sed -n '1,9p' FILE`.
fn only_prints(line: &str) -> bool {
    line.split("sed ").skip(1).all(|rest| rest.starts_with("-n '")) && !line.contains(" -i") && !line.contains(" --in")
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// In the order in which they start. A runner, such as `npx`, is followed by what it starts.
    pub commands: Vec<Command>,
    /// What `>`, `>>`, `tee` and `sed -i` write, where the file's name can be seen.
    pub changes: Vec<Change>,
    /// `false` if the line, or a script inside it, could not be read, so that commands may be missing.
    pub is_parsed: bool,
}

/// A simple command, without its assignments, redirections and wrappers.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The base name: `git` for `/usr/bin/git`. One that cannot be seen is as it was written, such as `$EDITOR`.
    pub program: String,
    /// All that follows the program, the subcommand included.
    pub arguments: Vec<Word>,
    /// The programs that it stood behind, such as `sudo`.
    pub wrappers: Vec<String>,
    /// The index of the runner that started it.
    pub runner: Option<usize>,
    /// Whether `xargs` adds further arguments.
    pub has_more_arguments: bool,
    /// The here-document or here-string that it reads.
    pub input: Option<Word>,
    pub folder: Folder,
    pub is_builtin: bool,
    /// Whether it is a later stage of a pipe, as `tail` is in `make | tail`.
    pub is_piped: bool,
}

/// A word without its quotes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    /// `false` if a part is known only when the line runs. That part stands in `text` as it was written.
    pub is_seen: bool,
}

/// Where a command runs, seen from the folder in which the line starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Folder {
    #[default]
    Same,
    /// Absolute, or relative to the line's folder.
    Path(String),
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Absolute, or relative to the line's folder.
    pub path: String,
    /// How many of the line's commands had started when the file was changed.
    pub commands_before: usize,
}

impl Command {
    /// The first plain argument: `commit` in `git -C web commit`, and `lint` in `npm run lint`.
    pub fn subcommand(&self) -> Option<&str> {
        let mut plain = self.read_arguments().into_iter().filter_map(Argument::plain);
        match (plain.next()?, plain.next()) {
            (first, Some(name)) if first.text == "run" && is_script_name(&self.program, &name.text) => Some(&name.text),
            (first, _) => Some(&first.text),
        }
    }

    /// The arguments, told apart into flags, their values and plain words.
    pub fn read_arguments(&self) -> Vec<Argument<'_>> {
        options::read(&self.program, &self.arguments)
    }
}

impl Folder {
    /// The folder as an absolute path, if the line started in `cwd`.
    pub fn resolve(&self, cwd: Option<&str>) -> Option<String> {
        match self {
            Folder::Same => cwd.map(str::to_owned),
            Folder::Path(path) => resolve(cwd, path),
            Folder::Unknown => None,
        }
    }

    /// Where `cd` to this word leads.
    pub fn join(&self, word: &Word) -> Folder {
        match self {
            _ if !word.is_seen => Folder::Unknown,
            _ if word.text == "~" => Folder::Path("~/".to_owned()),
            _ if path_text::is_absolute(&word.text) => Folder::Path(word.text.clone()),
            // Another user's home.
            _ if word.text.starts_with('~') => Folder::Unknown,
            Folder::Same => Folder::Path(word.text.clone()),
            Folder::Path(path) => Folder::Path(format!("{path}/{}", word.text)),
            Folder::Unknown => Folder::Unknown,
        }
    }
}

/// The absolute path that a path means in a line that started in `cwd`.
pub fn resolve(cwd: Option<&str>, path: &str) -> Option<String> {
    let Some(cwd) = cwd else {
        return if path_text::is_absolute(path) { Some(path_text::resolve(path, path)) } else { None };
    };
    match (path.strip_prefix("~/"), home_above(cwd)) {
        (Some(rest), Some(home)) => Some(path_text::resolve(cwd, &format!("{home}/{rest}"))),
        _ => Some(path_text::resolve(cwd, path)),
    }
}

/// The home folder that holds `cwd`, if it is in one of the usual places. A transcript does not say what `~` was.
fn home_above(cwd: &str) -> Option<&str> {
    let names: Vec<&str> = cwd.splitn(4, ['/', '\\']).collect();
    match names[..] {
        ["", "root", ..] => Some("/root"),
        [start, homes @ ("home" | "Users"), user, ..] => Some(&cwd[..start.len() + homes.len() + user.len() + 2]),
        _ => None,
    }
}

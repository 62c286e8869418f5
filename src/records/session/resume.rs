//! How a session is taken up again, as a program to run and as a line to paste into a shell.

use std::fmt;
use std::path::{Path, PathBuf};

use super::kept::is_kept;
use super::merge::File;
use crate::agents::{self, Launch};
use crate::formats::shell_word;

#[derive(Clone, Debug)]
pub struct Resume {
    /// Agents look for a session among those of the current folder.
    pub folder: Option<String>,
    /// See [`Launch`] for these.
    pub variable: Option<(&'static str, Option<String>)>,
    pub preparation: Option<Vec<String>>,
    pub words: Vec<String>,
}

/// Why a session cannot be resumed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("no transcript of it is known")]
    NoTranscript,
    #[error("the agent's own file is gone, and only a kept copy is left; `obs resume --restore` puts it back")]
    OnlyKept,
    #[error("only the files of its sub-agents are known, and not its own")]
    NoMainFile,
    #[error("its agent has no command for that; open it from the history of chats in the editor")]
    NoCommand,
    /// No quoting would prevent that.
    #[error("the agent would take its id for an option")]
    IdLikeAnOption,
}

impl Resume {
    /// `root` is the folder at which the files' relative paths start.
    pub fn new(session: &str, folder: Option<&str>, files: &[File], root: &Path) -> Result<Self, Obstacle> {
        let first = files.first().ok_or(Obstacle::NoTranscript)?;
        let agent = agents::named(&first.agent).ok_or(Obstacle::NoTranscript)?;
        // Sub-agents' files come last.
        if first.is_sub_agent {
            return Err(Obstacle::NoMainFile);
        }
        let originals = files.iter().filter(|file| !file.is_sub_agent && !is_kept(&file.path));
        let mut transcripts: Vec<PathBuf> = originals.map(|file| root.join(without_key(&file.path))).collect();
        if transcripts.is_empty() {
            return Err(Obstacle::OnlyKept);
        }
        if session.starts_with('-') {
            return Err(Obstacle::IdLikeAnOption);
        }
        // A file in the agent's main folder comes before an archived one, and that before a copy elsewhere.
        let folders = agent.folders();
        transcripts.sort_by_key(|file| folders.iter().position(|it| file.starts_with(it)).unwrap_or(folders.len()));
        let launch = transcripts.iter().find_map(|transcript| agent.resume(session, transcript));
        let Launch { variable, preparation, words } = launch.ok_or(Obstacle::NoCommand)?;
        let variable = variable.map(|(name, folder)| (name, folder.map(|it| it.to_string_lossy().into_owned())));
        Ok(Self { folder: folder.map(String::from), variable, preparation, words })
    }

    fn for_posix(&self) -> String {
        let change = self.folder.iter().map(|folder| {
            let guard = if folder.starts_with('-') { "./" } else { "" };
            format!("cd {guard}{}", shell_word(folder))
        });
        let prefix = match &self.variable {
            Some((name, Some(value))) => format!("{name}={} ", shell_word(value)),
            Some((name, None)) => format!("env -u {name} "),
            None => String::new(),
        };
        let commands = self.commands(shell_word).map(|command| format!("{prefix}{command}"));
        change.chain(commands).collect::<Vec<_>>().join(" && ")
    }

    /// Windows PowerShell has no `&&`, so a failure to change the folder is made to end the line.
    fn for_powershell(&self) -> String {
        let change = self
            .folder
            .iter()
            .map(|folder| format!("Set-Location -LiteralPath {} -ErrorAction Stop", powershell_string(folder)));
        let set = self.variable.iter().map(|(name, value)| {
            format!("$env:{name} = {}", value.as_deref().map_or("$null".into(), powershell_string))
        });
        change.chain(set).chain(self.commands(powershell_word)).collect::<Vec<_>>().join("; ")
    }

    fn commands(&self, quote: fn(&str) -> String) -> impl Iterator<Item = String> {
        let line = move |words: &Vec<String>| words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
        self.preparation.iter().chain([&self.words]).map(line)
    }
}

/// A session of a database has the database's path, `#` and its key.
fn without_key(path: &str) -> &str {
    match path.rsplit_once('#') {
        Some((database, _)) if agents::is_database_name(database) => database,
        _ => path,
    }
}

/// The line for this platform's shell.
impl fmt::Display for Resume {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&if cfg!(windows) { self.for_powershell() } else { self.for_posix() })
    }
}

/// A word that starts with a digit is quoted too, since PowerShell reads `1e3` as a number.
fn powershell_word(word: &str) -> String {
    let is_bare = word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=".contains(c));
    if is_bare { word.to_owned() } else { powershell_string(word) }
}

/// PowerShell ends a string at a typographic single quote as well.
fn powershell_string(text: &str) -> String {
    let times = |c: char| if matches!(c, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 };
    format!("'{}'", text.chars().flat_map(|c| std::iter::repeat_n(c, times(c))).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resume(folder: Option<&str>, id: &str) -> Resume {
        let words = ["claude", "--resume", id].map(String::from).into();
        Resume { folder: folder.map(String::from), variable: None, preparation: None, words }
    }

    #[test]
    fn a_variable_holds_for_every_command() {
        let preparation = Some(vec!["first".to_owned()]);
        let set = Resume { variable: Some(("DIR", Some("/a b".into()))), preparation, ..resume(None, "a") };
        assert_eq!(set.for_posix(), "DIR='/a b' first && DIR='/a b' claude --resume a");
        assert_eq!(set.for_powershell(), "$env:DIR = '/a b'; first; claude --resume a");
        let unset = Resume { variable: Some(("DIR", None)), ..resume(None, "a") };
        assert_eq!(unset.for_posix(), "env -u DIR claude --resume a");
        assert_eq!(unset.for_powershell(), "$env:DIR = $null; claude --resume a");
    }

    #[test]
    fn powershell_takes_folders_and_ids_literally() {
        for (id, word) in [
            ("ab-12", "ab-12"),
            ("1e3", "'1e3'"),
            ("", "''"),
            ("a b; $env:X `n", "'a b; $env:X `n'"),
            ("it's", "'it''s'"),
            ("it\u{2019}s", "'it\u{2019}\u{2019}s'"),
            ("@all", "'@all'"),
        ] {
            assert_eq!(resume(None, id).for_powershell(), format!("claude --resume {word}"));
        }
        assert_eq!(
            resume(Some(r"C:\O'Neil [old]\$x"), "a").for_powershell(),
            r"Set-Location -LiteralPath 'C:\O''Neil [old]\$x' -ErrorAction Stop; claude --resume a"
        );
    }

    #[test]
    fn a_posix_shell_reads_back_the_same_words() {
        let line = resume(Some("/srv/it's $(here)"), "a; b").for_posix();
        assert_eq!(shlex::split(&line).unwrap(), ["cd", "/srv/it's $(here)", "&&", "claude", "--resume", "a; b"]);
        assert_eq!(resume(Some("-x"), "a").for_posix(), "cd ./-x && claude --resume a");
    }
}

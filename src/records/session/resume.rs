//! How a session is taken up again, as a program to run and as a line to paste into a shell.

use std::fmt;

use super::kept::is_kept;
use super::merge::File;
use crate::agents;
use crate::formats::shell_word;

#[derive(Clone, Debug)]
pub struct Resume {
    /// Agents look for a session among those of the current folder.
    pub folder: Option<String>,
    /// The program and its arguments.
    pub words: Vec<String>,
}

/// Why a session cannot be resumed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Obstacle {
    #[error("no transcript of it is known")]
    NoTranscript,
    #[error("the agent's own file is gone, and only a kept copy is left")]
    OnlyKept,
    /// No quoting would prevent that.
    #[error("the agent would take its id for an option")]
    IdLikeAnOption,
}

impl Resume {
    pub fn new(session: &str, folder: Option<&str>, files: &[File]) -> Result<Self, Obstacle> {
        let first = files.first().ok_or(Obstacle::NoTranscript)?;
        // Sub-agents' files come last, and count only if there are no others.
        if files.iter().filter(|file| file.is_sub_agent == first.is_sub_agent).all(|file| is_kept(&file.path)) {
            return Err(Obstacle::OnlyKept);
        }
        if session.starts_with('-') {
            return Err(Obstacle::IdLikeAnOption);
        }
        let agent = agents::named(&first.agent).ok_or(Obstacle::NoTranscript)?;
        Ok(Self { folder: folder.map(String::from), words: agent.resume(session) })
    }

    fn for_posix(&self) -> String {
        let change = |folder: &String| {
            let guard = if folder.starts_with('-') { "./" } else { "" };
            format!("cd {guard}{} && ", shell_word(folder))
        };
        self.line(change, shell_word)
    }

    /// Windows PowerShell has no `&&`, so a failure to change the folder is made to end the line.
    fn for_powershell(&self) -> String {
        let change =
            |folder: &String| format!("Set-Location -LiteralPath {} -ErrorAction Stop; ", powershell_string(folder));
        self.line(change, powershell_word)
    }

    fn line(&self, change: impl Fn(&String) -> String, quote: fn(&str) -> String) -> String {
        let words: Vec<String> = self.words.iter().map(|word| quote(word)).collect();
        self.folder.as_ref().map(change).unwrap_or_default() + &words.join(" ")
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
        Resume { folder: folder.map(String::from), words: ["claude", "--resume", id].map(String::from).into() }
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

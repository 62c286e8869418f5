//! What the fold needs to know of a shell call. A line is split once, when its row is made.

use serde::{Deserialize, Serialize};

use crate::formats::shell::{Command, Folder, Script};

/// Programs that only show text, which may well be an old test's failure.
const READERS: [&str; 18] = [
    "awk", "cat", "curl", "diff", "find", "gh", "git", "glab", "grep", "head", "jq", "ls", "nl", "obs", "rg", "sed",
    "tail", "wc",
];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ShellLine {
    /// The programs that it runs, without the shell's builtins and a pipe's later stages.
    pub programs: Vec<String>,
    /// The folder of each simple command, or nothing if all run where the line starts.
    pub(super) folders: Vec<Folder>,
    /// It runs a program that may be a test, and has a pipe, whose exit code is that of its last stage.
    pub(super) may_hide_failure: bool,
    pub(super) commits: Vec<CommitCommand>,
    /// The folders in which `git init` makes a repository. One from `mktemp` is unknown.
    pub(super) new_repositories: Vec<Folder>,
    pub(super) pull_request: Option<PullRequestFlags>,
    /// The branch that the last `git switch` or `git checkout -b` goes to, with the folder in which it runs.
    pub(super) switch: Option<(String, Folder)>,
}

/// A command that makes commits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CommitCommand {
    /// `commit`, `cherry-pick` or `rebase`.
    pub name: String,
    pub subject: Option<String>,
    pub folder: Folder,
}

/// What a command says of the pull request that it opens.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct PullRequestFlags {
    pub title: Option<String>,
    pub branch: Option<String>,
}

impl ShellLine {
    pub fn of(script: &Script) -> Self {
        let mut line = Self::default();
        for command in &script.commands {
            if !command.is_builtin && !command.is_piped {
                line.programs.push(command.program.clone());
            }
            if makes_commits(command) {
                let name = command.subcommand().unwrap_or_default().to_owned();
                line.commits.push(CommitCommand { name, subject: subject(command), folder: command.folder.clone() });
            }
            line.new_repositories.extend(new_repository(command));
            if opens_pull_request(command) {
                let [title, branch] = ["-t --title", "-H --head"].map(|flags| first_line_of(command, flags));
                line.pull_request = Some(PullRequestFlags { title, branch });
            }
            if let Some(branch) = branch_switched_to(command) {
                line.switch = Some((branch, command.folder.clone()));
            }
        }
        line.may_hide_failure = script.commands.iter().any(|command| command.is_piped)
            && line.programs.iter().any(|program| !READERS.contains(&program.as_str()));
        if script.commands.iter().any(|command| command.folder != Folder::Same) {
            line.folders = script.commands.iter().map(|command| command.folder.clone()).collect();
        }
        line
    }

    /// The folder of each simple command, if the line starts in `cwd` and any of them leaves it.
    pub(super) fn folders_from(&self, cwd: Option<&str>) -> Option<Vec<Option<String>>> {
        let folders: Vec<_> = self.folders.iter().map(|folder| folder.resolve(cwd)).collect();
        if folders.iter().all(|folder| folder.as_deref() == cwd) { None } else { Some(folders) }
    }
}

fn makes_commits(command: &Command) -> bool {
    command.program == "git"
        && !has_flag(command, "--dry-run --help -h")
        && match command.subcommand() {
            Some("commit") => true,
            Some("cherry-pick") => !has_flag(command, "-n --no-commit --abort --quit --skip"),
            Some("rebase") => has_flag(command, "--continue"),
            _ => false,
        }
}

fn new_repository(command: &Command) -> Option<Folder> {
    match (command.program.as_str(), command.subcommand()) {
        ("mktemp", _) => Some(Folder::Unknown),
        ("git", Some("init")) => {
            let named = command.read_arguments().into_iter().filter_map(|argument| argument.plain()).nth(1);
            Some(named.map_or(command.folder.clone(), |word| command.folder.join(word)))
        }
        _ => None,
    }
}

fn opens_pull_request(command: &Command) -> bool {
    let words = command.read_arguments().into_iter().filter_map(|argument| argument.plain());
    let words: Vec<&str> = words.take(2).map(|word| word.text.as_str()).collect();
    matches!((command.program.as_str(), &words[..]), ("gh", ["pr", "create" | "new"]) | ("glab", ["mr", "create"]))
}

/// `git checkout WORD` may just as well restore a file, so it counts only with `-b`, or for the usual main branches.
fn branch_switched_to(command: &Command) -> Option<String> {
    if command.program != "git" || has_flag(command, "-d --detach -t --track --") {
        return None;
    }
    let mut words = command.read_arguments().into_iter().filter_map(|argument| argument.plain());
    let (subcommand, name) = (words.next()?, words.next()?);
    let is_branch = match subcommand.text.as_str() {
        "switch" => name.text != "-",
        "checkout" => {
            has_flag(command, "-b -B") || (matches!(&*name.text, "main" | "master") && words.next().is_none())
        }
        _ => false,
    };
    if is_branch && name.is_seen { Some(name.text.clone()) } else { None }
}

/// The subject of a commit, from `-m` or from the here-document of `-F -`.
fn subject(command: &Command) -> Option<String> {
    if command.subcommand() != Some("commit") {
        return None;
    }
    first_line_of(command, "-m --message").or_else(|| first_line(&command.input.as_ref()?.text))
}

fn has_flag(command: &Command, flags: &str) -> bool {
    command.read_arguments().iter().any(|argument| argument.is_among(flags))
}

/// The first line of a flag's value, unless a variable may stand in it.
fn first_line_of(command: &Command, flags: &str) -> Option<String> {
    let value = command.read_arguments().into_iter().find(|argument| argument.is_among(flags))?.value()?;
    first_line(value.text).filter(|line| value.is_seen || !line.contains(['$', '`']))
}

fn first_line(text: &str) -> Option<String> {
    text.trim_start().lines().next().map(|line| line.trim_end().to_owned())
}

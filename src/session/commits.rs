//! What a session shipped: its commits and its pull requests. They are read from the output of the commands that
//! make them, so a log that merely shows one does not count.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::fold::Position;
use super::input::{Passage, Source};
use super::numbered::Numbered;
use super::paths::Folders;
use super::shell::{CommitCommand, PullRequestFlags};
use super::timeline::{Row, Step};
use crate::agents::{Fact, Failure, PassageKind};
use crate::formats::jsonl::Json;
use crate::text::colour;

/// Output that shows that no commit was made, where a pipe or a later command hides the exit code.
const NO_COMMIT: [&str; 9] = [
    "nothing to commit",
    "nothing added to commit",
    "no changes added to commit",
    "Aborting commit",
    "CONFLICT (",
    "error: could not apply",
    "fatal: ",
    "hook failed",
    "script failed",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shipped {
    pub commits: Numbered<Commit>,
    pub pull_requests: Numbered<PullRequest>,
    /// The address of its first pull request for the branch that it was on, and so for its own repository.
    pub own_url: Option<String>,
    /// The addresses of those pull requests. A transcript links to one again and again.
    urls: BTreeSet<String>,
    /// The folders in which it has run `git init`.
    new_repositories: BTreeSet<String>,
    /// The branch that git printed for the latest commit, with the session's own at that time. They differ where the
    /// agent works in a worktree, and a pull request that follows is then the worktree's.
    committed_on: Option<(String, Option<String>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Commit {
    /// The passage of the call that made it.
    pub call: i64,
    pub turn: Option<u32>,
    pub sha: Option<String>,
    pub branch: Option<String>,
    pub subject: Option<String>,
    /// The subcommand of git that made it, and the folder in which that ran.
    pub command: String,
    pub cwd: Option<String>,
    /// The branch that the session was on by its own account.
    pub session_branch: Option<String>,
    /// The session made the repository. For an unknown folder, that is taken to be so if the same call made one.
    pub is_in_new_repository: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub file: usize,
    pub line: u32,
    pub time: Option<i64>,
    pub turn: Option<u32>,
    pub branch: Option<String>,
    pub url: String,
    /// The title that the session gave it.
    pub title: Option<String>,
}

impl Shipped {
    pub(super) fn take(
        &mut self,
        step: &Step<'_>,
        position: Position<'_>,
        folders: &mut Folders<'_>,
        source: &dyn Source,
    ) -> Result<()> {
        match step.row {
            Row::Event(event, _) if event.fact == Fact::PullRequest => {
                self.add_pull_request(step, position, (event.time, &event.value), &PullRequestFlags::default());
            }
            Row::Passage(call, Some(result)) if call.kind == PassageKind::Call && !call.is_superseded => {
                let has_run = !result.is_copy && matches!(result.failure, None | Some(Failure::Error));
                let made = call.shell.as_ref().map_or(&[][..], |shell| &shell.new_repositories);
                for folder in made {
                    self.new_repositories.extend(folder.resolve(folders.of_call(step, call)?.as_deref()));
                }
                let by_tool;
                let (commands, flags) = match &call.shell {
                    Some(shell) => (&shell.commits[..], shell.pull_request.as_ref()),
                    None if opens_pull_request(call) => {
                        by_tool = tool_arguments(&source.texts(call.id)?.text);
                        (&[][..], Some(&by_tool))
                    }
                    None => return Ok(()),
                };
                if !has_run || (commands.is_empty() && flags.is_none()) {
                    return Ok(());
                }
                let output = source.texts(result.id)?.text;
                let output = colour::strip(&output);
                for (index, printed) in commits_in(&output, commands, result.failure.is_some()).iter().enumerate() {
                    // One command can make several commits, as a rebase does.
                    let command = &commands[index.min(commands.len() - 1)];
                    let cwd = command.folder.resolve(folders.of_call(step, call)?.as_deref());
                    let is_new = cwd.as_ref().map_or(!made.is_empty(), |cwd| self.new_repositories.contains(cwd));
                    // The session's branch says nothing of another checkout.
                    let base = folders.base(step.file, &step.setting)?;
                    let is_elsewhere = cwd.as_deref().is_some_and(|cwd| base.is_outside(cwd));
                    let printed = Printed {
                        has_no_branch: printed.has_no_branch || is_elsewhere && printed.branch.is_none(),
                        ..*printed
                    };
                    self.add_commit(call.id, position, &printed, (command, cwd, is_new));
                }
                if let Some((flags, url)) = flags.zip(pull_request_in(&output)) {
                    self.add_pull_request(step, position, (call.time, url), flags);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn add_commit(
        &mut self,
        call: i64,
        Position { turn, branch: own }: Position<'_>,
        printed: &Printed<'_>,
        (command, cwd, is_in_new_repository): (&CommitCommand, Option<String>, bool),
    ) {
        // Agents write `HEAD` for the branch during a rebase.
        let branch = match printed.branch.or(own) {
            Some(branch) if !printed.has_no_branch && branch != "HEAD" => Some(branch.to_owned()),
            _ => None,
        };
        if let Some(branch) = &branch {
            self.committed_on = Some((branch.clone(), own.map(str::to_owned)));
        }
        let [sha, subject] = [printed.sha, printed.subject].map(|text| text.map(str::to_owned));
        let (command, session_branch) = (command.name.clone(), own.map(str::to_owned));
        self.commits.push(Commit {
            call,
            turn,
            sha,
            branch,
            subject,
            command,
            cwd,
            session_branch,
            is_in_new_repository,
        });
    }

    fn add_pull_request(
        &mut self,
        &Step { file, line, .. }: &Step<'_>,
        Position { turn, branch: own }: Position<'_>,
        (time, url): (Option<i64>, &str),
        PullRequestFlags { title, branch }: &PullRequestFlags,
    ) {
        if !self.urls.insert(url.to_owned()) {
            return;
        }
        let likely = match &self.committed_on {
            Some((printed, own_then)) if own_then.as_deref() == own => Some(printed.as_str()),
            _ => own,
        };
        let branch = branch.as_deref().or(likely).map(str::to_owned);
        if own.is_some() && branch.as_deref() == own {
            self.own_url.get_or_insert_with(|| url.to_owned());
        }
        self.pull_requests.push(PullRequest {
            file,
            line,
            time,
            turn,
            branch,
            url: url.to_owned(),
            title: title.clone(),
        });
    }
}

/// A commit as a call's output shows it.
#[derive(Debug, Default, PartialEq)]
struct Printed<'a> {
    sha: Option<&'a str>,
    branch: Option<&'a str>,
    /// Its head is detached, or its branch cannot be told.
    has_no_branch: bool,
    subject: Option<&'a str>,
}

/// The commits of a call with these commands.
fn commits_in<'a>(output: &'a str, commands: &'a [CommitCommand], has_failed: bool) -> Vec<Printed<'a>> {
    // `[main (root-commit) 1a2b3c4] Load berths`. Git translates the words, and a progress line may come first.
    static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?mR)^\[([^ \]\r\n]+)( [^(\]\r\n]+?)?(?: \([^)\r\n]+\))? ([0-9a-f]{7,40})\] (.*)$";
        Regex::new(pattern).expect("the pattern is valid")
    });
    if commands.is_empty() {
        return Vec::new();
    }
    let mut printed = Vec::new();
    for found in SUMMARY.captures_iter(output) {
        let [branch, second_word, sha, subject] = [1, 2, 3, 4].map(|group| found.get(group).map(|text| text.as_str()));
        // A branch has no space in its name, and "detached HEAD" has.
        printed.push(Printed { sha, branch, has_no_branch: second_word.is_some(), subject: subject.map(str::trim) });
    }
    if printed.is_empty() && !has_failed && !NO_COMMIT.iter().any(|sign| output.contains(sign)) {
        printed.extend(
            commands.iter().map(|command| Printed { subject: command.subject.as_deref(), ..Printed::default() }),
        );
    }
    printed
}

/// Whether a call is that of an MCP tool such as GitHub's `create_pull_request`.
fn opens_pull_request(call: &Passage) -> bool {
    let tool = call.tool.as_deref().unwrap_or_default();
    tool.ends_with("create_pull_request") || tool.ends_with("create_merge_request")
}

/// GitHub's tool calls the branch `head`, and GitLab's `source_branch`.
fn tool_arguments(input: &str) -> PullRequestFlags {
    let [title, head, source] = Json::parse(input).unwrap_or_default().pick(["title", "head", "source_branch"]);
    PullRequestFlags { title: title.name().map(String::from), branch: head.or(source).name().map(String::from) }
}

/// The address that a command printed on a line of its own, or that a tool gave as a value in JSON.
fn pull_request_in(output: &str) -> Option<&str> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?mR)(?:^ *|url" *: *"|^ok created #[0-9]+ )(https?://[^ "\r\n]+/(?:pull|merge_requests)/[0-9]+)(?: *$|")"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    Some(ADDRESS.captures(output)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each commit as `sha|branch|subject`, for a call with one `git commit -m Asked`.
    fn commits(output: &str, has_failed: bool) -> String {
        let commands = [CommitCommand {
            name: "commit".into(),
            subject: Some("Asked".into()),
            folder: crate::formats::shell::Folder::Same,
        }];
        let spell = |found: &Printed<'_>| {
            let branch = if found.has_no_branch { None } else { found.branch };
            [found.sha, branch, found.subject].map(Option::unwrap_or_default).join("|")
        };
        commits_in(output, &commands, has_failed).iter().map(spell).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn commits_are_read_from_what_git_printed() {
        for (output, has_failed, expected) in [
            ("[cart 1a2b3c4] Load berths\n 1 file changed", false, "1a2b3c4|cart|Load berths"),
            ("[main (root-commit) 1a2b3c4] Start\r\n", false, "1a2b3c4|main|Start"),
            ("Rebasing (1/2)\r[detached HEAD 1a2b3c4] Move\n", false, "1a2b3c4||Move"),
            ("[HEAD détachée 1a2b3c4] Move\n", false, "1a2b3c4||Move"),
            ("[a/b 1a2b3c4] One\n[a/b 5d6e7f8] Two [x]", false, "1a2b3c4|a/b|One; 5d6e7f8|a/b|Two [x]"),
            ("[cart 1a2b3c4] Load berths\nerror: failed to push", true, "1a2b3c4|cart|Load berths"),
            ("", false, "||Asked"),
            ("On branch main\nnothing to commit, working tree clean", false, ""),
            ("lint found 3 problems", true, ""),
        ] {
            assert_eq!(commits(output, has_failed), expected, "{output}");
        }
    }

    #[test]
    fn a_pull_request_is_an_address_of_its_own() {
        let url = "https://example.org/acme/ferry/pull/12";
        assert_eq!(pull_request_in(&format!("Creating pull request\n{url}\n")), Some(url));
        assert_eq!(pull_request_in(&format!(r#"{{"id":1,"html_url":"{url}"}}"#)), Some(url));
        assert_eq!(pull_request_in("remote:   https://example.org/acme/ferry/pull/new/cart"), None);
        assert_eq!(pull_request_in(&format!("1a2b3c4 Revert {url}")), None);
    }
}

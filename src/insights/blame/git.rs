//! What the `git` on the PATH knows of a file's lines and of a commit.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// How git says that it has no history for a file: it is new, nothing is committed yet, or `.git` is no repository.
const NO_HISTORY: [&str; 4] = ["no such path", "no such ref", "not a git repository", "must be run in a work tree"];

/// When a line was committed, in seconds since 1970, and under what name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Committed {
    pub hash: String,
    pub authored: i64,
    /// A rebase, an amendment or a squash makes this later than `authored`.
    pub committed: i64,
    /// The file's path in the repository at that commit.
    pub file: String,
    pub subject: String,
}

/// A commit with the lines that it adds to each file.
pub struct Commit {
    pub hash: String,
    pub authored: i64,
    pub committed: i64,
    pub subject: String,
    pub files: Vec<(String, Vec<String>)>,
}

/// The commit of each stretch of a file's lines. Lines that are not committed are left out, and so are all of
/// a file that git does not track.
pub fn blame(file: &Path) -> Result<Vec<(RangeInclusive<usize>, Committed)>> {
    let mut command = git(file.parent().unwrap_or(file));
    // Lines are compared without their indentation, so a change to that is none.
    command.args(["blame", "--incremental", "-w", "--no-textconv", "--"]).args(file.file_name());
    let Output { status, stdout, stderr } = run(&mut command)?;
    let (output, complaint) = (String::from_utf8_lossy(&stdout), String::from_utf8_lossy(&stderr));
    // Without the commits' times, a later session that wrote the same text would get the credit.
    let has_answered = status.success() || NO_HISTORY.iter().any(|words| complaint.contains(words));
    ensure!(has_answered, "git cannot blame {}: {}", file.display(), complaint.trim());
    let (mut stretches, mut commits) = (Vec::new(), HashMap::<&str, Committed>::new());
    let mut lines = output.lines();
    // Each entry starts `HASH OLD_LINE LINE COUNT` and ends with `filename`. A commit's times come only once.
    while let Some(&[hash, _, first, count]) = lines.next().map(|line| line.split(' ').collect::<Vec<_>>()).as_deref() {
        let commit = commits.entry(hash).or_insert_with(|| Committed { hash: hash.into(), ..Committed::default() });
        for (key, value) in lines.by_ref().filter_map(|line| line.split_once(' ')) {
            match key {
                "author-time" => commit.authored = value.parse()?,
                "committer-time" => commit.committed = value.parse()?,
                "summary" => value.clone_into(&mut commit.subject),
                "filename" => {
                    value.clone_into(&mut commit.file);
                    break;
                }
                _ => {}
            }
        }
        let (first, count): (usize, usize) = (first.parse()?, count.parse()?);
        if hash.bytes().any(|digit| digit != b'0') {
            stretches.push((first..=first + count - 1, commit.clone()));
        }
    }
    Ok(stretches)
}

/// The commit that a hash, a branch or any other revision names in the repository around `folder`.
pub fn commit(folder: &Path, revision: &str) -> Result<Option<Commit>> {
    let mut command = git(folder);
    command.args(["show", "--format=%H %at %ct %s", "--unified=0", "-w", "--find-renames", "--first-parent", "-m"]);
    command.args(["--no-color", "--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-prefix"]);
    command.arg("--end-of-options").arg(format!("{revision}^{{commit}}")).arg("--");
    // Git prints nothing here for a word that names no commit.
    let stdout = run(&mut command)?.stdout;
    let output = String::from_utf8_lossy(&stdout);
    let mut lines = output.lines();
    let Some(&[hash, authored, committed, subject]) =
        lines.next().map(|line| line.splitn(4, ' ').collect::<Vec<_>>()).as_deref()
    else {
        return Ok(None);
    };
    let (mut files, mut is_in_hunks) = (Vec::<(String, Vec<String>)>::new(), false);
    for line in lines {
        is_in_hunks = (is_in_hunks || line.starts_with("@@")) && !line.starts_with("diff ");
        match (line.strip_prefix('+'), files.last_mut()) {
            (Some(added), Some((_, all))) if is_in_hunks => all.push(added.to_owned()),
            _ => files.extend(line.strip_prefix("+++ ").map(|file| (file.trim_end_matches('\t').into(), Vec::new()))),
        }
    }
    files.retain(|(_, added)| !added.is_empty());
    let (authored, committed) = (authored.parse()?, committed.parse()?);
    Ok(Some(Commit { hash: hash.into(), authored, committed, subject: subject.into(), files }))
}

/// What the clones of one repository have in common.
pub struct Ancestry {
    /// The commits without a parent.
    roots: Vec<String>,
    /// Its own folder and its remotes. A shallow clone has other roots, but comes from the same place.
    addresses: Vec<String>,
}

impl Ancestry {
    pub fn is_shared_with(&self, other: &Self) -> bool {
        self.roots.iter().any(|root| other.roots.contains(root))
            || self.addresses.iter().any(|address| other.addresses.contains(address))
    }
}

/// `None` if git cannot tell, as for another user's repository.
pub fn ancestry(repository: &Path) -> Option<Ancestry> {
    let history = run(git(repository).args(["rev-list", "--max-parents=0", "--all"])).ok()?;
    let complaint = String::from_utf8_lossy(&history.stderr);
    if !history.status.success() && !NO_HISTORY.iter().any(|words| complaint.contains(words)) {
        return None;
    }
    let remotes = run(git(repository).args(["config", "--get-regexp", r"^remote\..*\.url$"])).ok()?;
    let (remotes, folder) = (String::from_utf8_lossy(&remotes.stdout), repository.to_string_lossy());
    let urls = remotes.lines().filter_map(|line| Some(line.split_once(' ')?.1));
    Some(Ancestry {
        roots: String::from_utf8_lossy(&history.stdout).lines().map(String::from).collect(),
        addresses: urls.chain([&*folder]).map(address).collect(),
    })
}

/// The same for `git@host:team/shop.git` and `https://host/team/shop`.
fn address(url: &str) -> String {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest);
    let url = match url.split_once('@') {
        Some((user, rest)) if !user.contains('/') => rest,
        _ => url,
    };
    url.trim_end_matches('/').trim_end_matches(".git").trim_end_matches('/').replace([':', '\\'], "/")
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder).args(["-c", "core.quotePath=false", "-c", "core.fsmonitor=false"]);
    // A hook that runs obs would else point git at its own repository.
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE").stdin(Stdio::null());
    // Its complaints are recognised by their English words.
    command.env("LC_ALL", "C");
    command
}

fn run(command: &mut Command) -> Result<Output> {
    match command.output() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(error).context("git is not on the PATH"),
        output => output.context("cannot run git"),
    }
}

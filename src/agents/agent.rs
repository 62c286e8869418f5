//! What `obs` has to know about a coding agent, in one trait for each job. No method has a default, so an agent
//! that leaves a question open does not compile.

use std::path::{Path, PathBuf};

use super::edit::Edit;
use super::formats::Formats;
use super::home::Variable;
use super::launch::Launch;
use super::plugin::{Invocation, Plugin};
use super::project::ProjectFiles;
use super::tool::Action;

pub trait Agent: Installation + Layout + Conduct + Sync {
    /// The word in `sessions.agent`, which `obs source add` takes too.
    fn name(&self) -> &'static str;

    /// How it stores sessions. Each format has a trait of its own, which reads it.
    fn formats(&self) -> Formats<'_>;

    /// The kinds of record that it is known to write, one on each line. `obs status` names any other that is common.
    fn known_kinds(&self) -> &'static str;
}

/// The program on this machine: its folders, its settings and its command line.
pub trait Installation {
    /// The folders of its sessions. The first is the main one; the others may come into being later.
    fn folders(&self) -> Vec<PathBuf>;

    /// The folders of the skills that the user installed for it in every project.
    fn skill_folders(&self) -> Vec<PathBuf>;

    /// What it reads and keeps inside a project.
    fn project_files(&self) -> ProjectFiles;

    /// The variables of the environment that move any of those folders.
    fn variables(&self) -> &'static [Variable];

    /// Which of these transcripts, all of them in its folders, it will have deleted after so many more days.
    fn deleted_within<'a>(&self, days: i64, transcripts: &[&'a Path]) -> Vec<&'a Path>;

    /// What to run, in the session's folder, to take up the session in this file. `None` if it has no such command.
    fn resume(&self, session: &str, transcript: &Path) -> Option<Launch>;

    /// The plugin that connects it to `obs`. `None` if it takes no hook that `obs hook` can answer.
    fn plugin(&self, obs: &Invocation) -> Option<Plugin>;
}

/// Which files in its folders are transcripts, and which others belong to them.
pub trait Layout {
    /// How it keeps sessions in a file with this name, which has lost any `.zst`. JSONL needs no answer:
    /// every `.jsonl` file is read, and its records tell whose it is.
    fn storage(&self, folder: &Path, name: &str) -> Option<Storage>;

    /// Whether a subfolder is one of its own that holds no sessions, and is not worth a walk.
    fn skips_folder(&self, folder: &Path, name: &str) -> bool;

    /// The files outside a folder of sessions that say something about them.
    fn side_files(&self, folder: &Path) -> Vec<PathBuf>;

    /// The other files without which a copy of this transcript would say less. They need not exist.
    fn needed_files(&self, transcript: &Path) -> Vec<PathBuf>;

    /// The files that may hold the sub-agents of the session in this file.
    fn sub_agent_files(&self, transcript: &Path) -> Vec<PathBuf>;

    /// The folder that a [`Fact::FolderKey`](super::Fact::FolderKey) stands for. It may be `workspace`, or lie
    /// below it. This is asked before every answer, once for each key, so it has to be quick.
    fn locate(&self, key: &str, workspace: &Path) -> Option<PathBuf>;
}

/// What its tools do, and how it reports calls and replies.
pub trait Conduct {
    /// What a call of one of its tools does. `input` is JSON or free text.
    fn action(&self, tool: &str, input: &str) -> Action;

    /// What such a call changes in each file that it writes, as far as its input tells.
    fn edits(&self, tool: &str, input: &str) -> Vec<Edit>;

    /// Whether its files hold the results of calls.
    fn keeps_results(&self) -> bool;

    /// How the lines start with which it frames a command's output. They never name an error.
    fn output_framing(&self) -> &'static [&'static str];

    /// The words that the person gave with a refusal, out of the result of the refused call.
    fn refusal_reason<'a>(&self, result: &'a str) -> Option<&'a str>;

    /// Whether a request to the model is one reply. If not, each of the model's texts counts as one.
    fn replies_once_a_request(&self) -> bool;
}

/// How a file holds sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// JSONL under a name that does not end in `.jsonl`.
    Lines,
    /// A file that is written whole each time, and read with its agent's [`Documents`](super::formats::Documents).
    Document,
    /// A document that is no transcript, but says something about a session.
    SideFile,
    /// Another program's database, each session of which is a unit of its own.
    Database,
    /// It holds none, though its name suggests it, or it holds logins. It is never opened.
    Unrelated,
}

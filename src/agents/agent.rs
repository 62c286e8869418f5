//! What `obs` has to know about a coding agent.

use std::path::{Path, PathBuf};
use std::{env, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::context::Context;
use super::edit::{self, Edit};
use super::item::Reading;
use super::tool::Action;
use crate::formats::jsonl::Json;
use crate::workspace::{expand_home, resolve_partly};

pub trait Agent: Sync {
    /// The word in `sessions.agent`, which `obs source add` takes too.
    fn name(&self) -> &'static str;

    /// The folders of its sessions. The first is the main one; the others may come into being later.
    fn folders(&self) -> Vec<PathBuf>;

    /// The folders of the skills that the user installed for it in every project.
    fn skill_folders(&self) -> Vec<PathBuf> {
        self.folders().last().map(|folder| folder.with_file_name("skills")).into_iter().collect()
    }

    /// After how many days without a change it deletes a session, if it ever does.
    fn retention_days(&self) -> Option<i64> {
        None
    }

    /// How it keeps sessions in a file with this name, which has lost any `.zst`. JSONL needs no answer:
    /// every `.jsonl` file is read, and its records tell whose it is.
    fn storage(&self, _folder: &Path, _name: &str) -> Option<Storage> {
        None
    }

    /// Whether a subfolder is one of its own that holds no sessions, and is not worth a walk.
    fn skips_folder(&self, _folder: &Path, _name: &str) -> bool {
        false
    }

    /// The files outside a folder of sessions that say something about them.
    fn side_files(&self, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The other files without which a copy of this transcript would say less. They need not exist.
    fn needed_files(&self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The files that belong to a document or a database, so that a change to one is a change to it.
    fn companions(&self, _file: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a record near the start of a JSONL file shows the file to be this agent's.
    fn recognises(&self, _record: Json<'_>) -> bool {
        false
    }

    /// A reader of its JSONL, which goes on from what an earlier one saved, if that is given.
    fn parser(&self, _saved: Option<&str>) -> Box<dyn Parser> {
        Box::new(())
    }

    /// How each of its records starts, if it is known to write line breaks inside them.
    fn start_of_a_record(&self) -> Option<&'static str> {
        None
    }

    /// Text that only a record can hold which moves the session to another folder. In the sessions of other
    /// workspaces, no other record is read.
    fn mark_of_a_move(&self) -> Option<&'static str> {
        None
    }

    /// The folder that a [`Fact::FolderKey`](super::Fact::FolderKey) stands for. It may be `workspace`, or lie
    /// below it. This is asked before every answer, once for each key, so it has to be quick.
    fn locate(&self, _key: &str, _workspace: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether a database under any other name may be its own.
    fn has_database(&self) -> bool {
        false
    }

    /// The sessions in a database, each with a number that changes whenever the session does. An error of
    /// the kind `InvalidData` means that the format is not understood.
    fn sessions_in(&self, _database: &Path) -> io::Result<Vec<(String, u64)>> {
        Ok(Vec::new())
    }

    /// A document with all its companions, or one session of a database, as one text that needs no other.
    /// `None` means that the file is that text already.
    fn export(&self, _file: &Path, _session: Option<&str>) -> io::Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Whether a document is this agent's. `json` is missing if the text is not JSON.
    fn recognises_document(&self, _text: &str, _json: Json<'_>) -> bool {
        false
    }

    /// Gives what a document says, in order. An error says why some or all of it could not be read.
    fn read_document(&self, _text: &str, _unit: &Unit<'_>, _each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
        Ok(())
    }

    /// What a call of one of its tools does. `input` is JSON or free text.
    fn action(&self, tool: &str, input: &str) -> Action;

    /// What such a call changes in each file that it writes, as far as its input tells.
    fn edits(&self, tool: &str, input: &str) -> Vec<Edit> {
        edit::read(self.action(tool, input).writes, input)
    }

    /// Whether its files hold the results of calls.
    fn keeps_results(&self) -> bool {
        true
    }

    /// How the lines start with which it frames a command's output. They never name an error.
    fn output_framing(&self) -> &'static [&'static str] {
        &[]
    }

    /// The words that the person gave with a refusal, out of the result of the refused call.
    fn refusal_reason<'a>(&self, _result: &'a str) -> Option<&'a str> {
        None
    }

    /// Whether a request to the model is one reply. If not, each of the model's texts counts as one.
    fn replies_once_a_request(&self) -> bool {
        true
    }

    /// The files that may hold the sub-agents of the session in this file.
    fn sub_agent_files(&self, _transcript: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The program and the arguments that take a session up again, when run in the session's folder.
    fn resume(&self, session: &str) -> Vec<String>;
}

/// How a file holds sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// A file that is written whole each time, and read with [`Agent::read_document`].
    Document,
    /// A document that is no transcript, but says something about a session.
    SideFile,
    /// Another program's database, each session of which is a unit of its own.
    Database,
    /// It holds none, though its name suggests it, or it holds logins. It is never opened.
    Unrelated,
}

/// What is being read. Its path can name the session, or the session's parent.
#[derive(Clone, Copy, Debug)]
pub struct Unit<'a> {
    /// The path as tables show it, with `/`.
    pub path: &'a str,
    /// Where the file is on the disk.
    pub location: &'a Path,
}

impl<'a> Unit<'a> {
    /// The file's name without its extensions.
    pub fn stem(&self) -> &'a str {
        let name = self.path.rsplit('/').next().unwrap_or(self.path);
        let name = name.trim_end_matches(".zst");
        [".jsonl", ".json", ".txt"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
    }
}

/// Reads one agent's JSONL a record at a time. No agent publishes a schema, so unknown types and fields are
/// passed over. A parser holds only what the next record needs, because it is saved after every sync.
pub trait Parser: Save {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>);

    /// Whether the file is no transcript, but says something about the sessions of others.
    fn is_side_file(&self) -> bool {
        false
    }
}

/// The parser of an agent that writes no JSONL.
impl Parser for () {
    fn read<'a>(&mut self, _: Json<'a>, _: &Unit<'_>, _: &mut Context, _: &mut Reading<'a>) {}
}

/// Anything that serde can write can be saved.
pub trait Save {
    fn save(&self) -> String;
}

impl<T: Serialize> Save for T {
    fn save(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// The parser that was saved, or a new one.
pub(super) fn restore<P: Parser + Default + DeserializeOwned + 'static>(saved: Option<&str>) -> Box<dyn Parser> {
    Box::new(saved.and_then(|saved| serde_json::from_str::<P>(saved).ok()).unwrap_or_default())
}

/// An agent's own folder: the one that this variable names, else `usual`, which may start with `~`.
pub(super) fn home(name: &str, usual: &str) -> PathBuf {
    variable(name).unwrap_or_else(|| absolute(usual.as_ref()))
}

/// The path that a variable of the environment holds.
pub(super) fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| absolute(value.as_ref()))
}

fn absolute(path: &Path) -> PathBuf {
    let path = expand_home(path);
    std::path::absolute(&path).unwrap_or(path)
}

/// These folders of an agent's own folder, with links resolved.
pub(super) fn folders_in(home: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| resolve_partly(&home.join(name))).collect()
}

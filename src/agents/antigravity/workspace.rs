//! The folder that a conversation ran in. Its transcript does not say, but two lists of its product may.

use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use foldhash::HashMap;

use super::GENERATED;
use crate::agents::disk::{self, names_upward};
use crate::agents::editor::path_of_uri;
use crate::formats::jsonl::Json;
use crate::workspace::stat::Stat;

/// The command line lists every prompt there, except those of `agy -p`.
const HISTORY: &str = "history.jsonl";
const METADATA: &str = "cache/conversation_metadata.json";

/// Each conversation's folder, by its id.
type Folders = HashMap<String, String>;

/// The lists that may name the folder of the conversation in this file.
pub fn lists(transcript: &Path) -> Vec<PathBuf> {
    conversation(transcript).map_or(Vec::new(), |(product, _)| vec![product.join(HISTORY), product.join(METADATA)])
}

/// The product's folder, and the conversation's id.
fn conversation(transcript: &Path) -> Option<(&Path, &str)> {
    let [_, _, GENERATED, id, "brain"] = names_upward(transcript) else { return None };
    Some((transcript.ancestors().nth(5)?, id))
}

/// All that [`locate`] needs. `guess` serves if neither list has the conversation.
pub fn key(transcript: &Path, guess: Option<String>) -> String {
    let (product, id) = conversation(transcript).unwrap_or((Path::new(""), ""));
    format!("{id}\n{}\n{}", product.display(), guess.unwrap_or_default())
}

pub fn locate(key: &str) -> Option<PathBuf> {
    let (id, rest) = key.split_once('\n')?;
    let (product, guess) = rest.split_once('\n')?;
    let listed = |name, parse| look_up(&Path::new(product).join(name), parse, id);
    let listed = if id.is_empty() {
        None
    } else {
        listed(HISTORY, in_history as _).or_else(|| listed(METADATA, in_metadata as _))
    };
    Some(listed.unwrap_or(guess.to_owned())).filter(|folder| !folder.is_empty()).map(PathBuf::from)
}

/// Whether a path lies in Antigravity's own folder, as its plans and its scratch folder do.
pub fn is_its_own(path: &str) -> bool {
    path.replace('\\', "/").contains("/.gemini/antigravity")
}

/// Every conversation is looked up before every answer, so each version of a list is read only once.
fn look_up(list: &Path, parse: fn(&str) -> Folders, id: &str) -> Option<String> {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, (u64, Folders)>>> = LazyLock::new(Mutex::default);
    let stamp = Stat::of(list).or_else(|_| Stat::of(&disk::with_suffix(list, ".zst"))).ok()?.stamp(0);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let (known_stamp, folders) = known.entry(list.to_owned()).or_default();
    if *known_stamp != stamp {
        (*known_stamp, *folders) = (stamp, parse(&disk::read(list).ok()?));
    }
    folders.get(id).cloned()
}

/// A conversation that was resumed elsewhere keeps its first folder.
fn in_history(text: &str) -> Folders {
    let entry = |line| {
        let [id, folder] = Json::parse(line).ok()?.pick(["conversationId", "workspace"]);
        Some((id.id()?.into_owned(), folder.name()?.into_owned()))
    };
    text.lines().rev().filter_map(entry).collect()
}

fn in_metadata(text: &str) -> Folders {
    let folder = |entry: Json<'_>| path_of_uri(&entry.get("summary").get("WorkspaceURIs").items().next()?.name()?);
    let conversations = Json::parse(text).unwrap_or_default().get("conversations").members();
    conversations.filter_map(|(id, entry)| Some((id.into_owned(), folder(entry)?))).collect()
}

//! Claude Code transcripts and Codex rollouts, one record at a time. Neither has a published schema,
//! so unknown types and fields are passed over. A [`Parser`] holds only what the next line needs, and
//! can be saved and taken up again when the file has grown.

mod claude;
mod codex;
mod item;
mod prompt;
mod signature;
mod tally;
mod tool;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::jsonl::{Json, Time};
pub use item::{Agent, Content, Fact, Identity, Item, Passage, PassageKind, Reading, Reply, Thread, Tokens};
pub use signature::signature;
pub use tally::{Tally, Uses};
pub use tool::{call_text, program};

/// A file that starts with this many records without a `type` is no transcript.
const MOST_STRANGERS: u8 = 8;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Parser {
    format: Format,
    /// The records without a `type` that came while the format was undecided.
    strangers: u8,
    context: Context,
}

#[derive(Debug, Default, Serialize, Deserialize)]
enum Format {
    #[default]
    Undecided,
    Foreign,
    Claude(claude::State),
    Codex(codex::State),
}

impl Parser {
    /// What one record says. `path` is the file's, with `/`: it can name the session or its parent.
    pub fn read<'a>(&mut self, record: Json<'a>, path: &str) -> Reading<'a> {
        if let Format::Undecided = self.format {
            self.decide(record);
        }
        let mut reading = Reading::default();
        match &mut self.format {
            Format::Claude(state) => state.read(record, path, &mut self.context, &mut reading),
            Format::Codex(state) => state.read(record, path, &mut self.context, &mut reading),
            Format::Undecided | Format::Foreign => {}
        }
        reading
    }

    /// The file has shown itself to be JSONL of some other kind.
    pub fn is_foreign(&self) -> bool {
        matches!(self.format, Format::Foreign)
    }

    /// Nothing so far has been a transcript's, and something has not, though later lines may yet tell.
    pub fn seems_foreign(&self) -> bool {
        self.strangers > 0 && matches!(self.format, Format::Undecided | Format::Foreign)
    }

    /// The folder that the session started in, once a line has said so.
    pub fn cwd(&self) -> Option<&str> {
        self.context.cwd.as_deref()
    }

    fn decide(&mut self, record: Json<'_>) {
        if let Some(state) = codex::State::recognise(record) {
            self.format = Format::Codex(state);
        } else if claude::recognise(record) {
            self.format = Format::Claude(claude::State::default());
        } else if !record.get("type").is_string() {
            // Any `type` may be one that is yet to be invented.
            self.strangers += 1;
            if self.strangers >= MOST_STRANGERS {
                self.format = Format::Foreign;
            }
        }
    }
}

/// What has been said about the current session, so that it is said again only when it changes.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Context {
    session: Option<String>,
    cwd: Option<String>,
    branch: Option<String>,
    model: Option<String>,
    span: Option<(Time, Time)>,
}

impl Context {
    fn start(&mut self, session: &str, thread: Thread, reading: &mut Reading<'_>) {
        *self = Self { session: Some(session.to_owned()), ..Self::default() };
        reading.push(None, Content::Thread(thread));
    }

    fn set<'a>(&mut self, fact: Fact, value: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        let known = match fact {
            Fact::Cwd if self.cwd.is_none() => &mut self.cwd,
            Fact::Branch => &mut self.branch,
            Fact::Model => &mut self.model,
            _ => return,
        };
        if let Some(value) = value.filter(|value| known.as_deref() != Some(value)) {
            *known = Some(value.to_string());
            reading.push(None, Content::Fact(fact, value));
        }
    }

    /// Ends a line of the session. If it says nothing, its time may still be the first or the last.
    fn finish(&mut self, identity: Option<Identity>, reading: &mut Reading<'_>) {
        reading.session.clone_from(&self.session);
        let Some(time) = reading.time else { return };
        let span = self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time)));
        let speaks = reading.items.iter().any(|item| item.passage().is_some_and(|passage| passage.kind.is_message()));
        if self.span.replace(span) != Some(span) && !speaks {
            reading.push(identity, Content::Fact(Fact::Time, "".into()));
        }
    }
}

/// A file's name without `.jsonl` or `.jsonl.zst`.
fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.trim_end_matches(".zst").trim_end_matches(".jsonl")
}

/// The text of content that is a string, a block or a list of blocks. Images have none.
fn text_of(content: Json<'_>) -> Cow<'_, str> {
    join(texts_of(content))
}

fn texts_of(content: Json<'_>) -> impl Iterator<Item = Cow<'_, str>> {
    content.one_or_many().filter_map(|block| if block.is_object() { block.get("text") } else { block }.name())
}

fn join<'a>(texts: impl Iterator<Item = Cow<'a, str>>) -> Cow<'a, str> {
    texts.reduce(|all, text| (all.into_owned() + "\n" + &text).into()).unwrap_or_default()
}

#[cfg(test)]
mod tests;

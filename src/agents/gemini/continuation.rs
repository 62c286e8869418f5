//! A hook at the end of a turn can make Gemini go on. Its reason is then filed as a message of the user's, with no
//! mark, so only what stands around it tells it from a prompt.

use serde::{Deserialize, Serialize};

use crate::agents::{genai, hook};
use crate::formats::jsonl::{Json, Time};

/// In a terminal, a warning with these words and the reason comes first.
const WARNING: &str = "Agent execution blocked: ";

/// A first prompt that comes this soon after the start was on the command line. Runs took 160 to 210 ms.
const MAX_LAUNCH_MILLISECONDS: i64 = 1_000;
/// In such a run, a message that comes this soon after an answer is a hook's. Quick hooks took 130 to 290 ms.
const MAX_HOOK_MILLISECONDS: i64 = 3_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Continuations {
    /// When the program started, until the first prompt.
    started: Option<Time>,
    is_launched_with_prompt: bool,
    /// When the model last spoke, unless the program has been started again since.
    answered: Option<Time>,
    is_announced: bool,
    /// The id of the last message in the user's role, and whether it was a hook's. A message can be written again.
    last: Option<(String, bool)>,
}

impl Continuations {
    /// Takes in any record.
    pub fn note(&mut self, record: Json<'_>) {
        let [kind, time, content, start, changes] = record.pick(["type", "timestamp", "content", "startTime", "$set"]);
        match kind.tag() {
            "gemini" => (self.answered, self.is_announced) = (Time::read(time), false),
            "warning" | "info" => self.is_announced |= genai::texts(content, false).any(|it| it.starts_with(WARNING)),
            _ if start.exists() => self.started = Time::read(start),
            _ if changes.get("sessionId").exists() => (self.answered, self.is_announced) = (None, false),
            _ => {}
        }
    }

    /// Whether a hook wrote this message in the user's role.
    pub fn is_from_hook(&mut self, id: &str, content: Json<'_>, time: Option<Time>) -> bool {
        if let Some((_, verdict)) = self.last.as_ref().filter(|(last, _)| last == id) {
            return *verdict;
        }
        let follows = |earlier: Option<Time>, limit: i64| {
            earlier.zip(time).is_some_and(|(from, to)| (1..limit).contains(&(to.milliseconds() - from.milliseconds())))
        };
        self.is_launched_with_prompt |= follows(self.started.take(), MAX_LAUNCH_MILLISECONDS);
        let is_at_once = follows(self.answered.take(), MAX_HOOK_MILLISECONDS);
        let is_announced = std::mem::take(&mut self.is_announced);
        let is_own = genai::texts(content, false).next().is_some_and(|text| text.starts_with(hook::MARK));
        let verdict = is_announced || is_own || (self.is_launched_with_prompt && is_at_once);
        self.last = Some((id.to_owned(), verdict));
        verdict
    }
}

//! Whether a prompt says that the agent did wrong, or that its work fails.
//!
//! No one turn of phrase finds many such prompts, so several signs are weighed: in the prompt, in what the agent had
//! done, and in how it replies. The signs of a message are found once, when its row is made, and the fold of its
//! session adds them up. `docs/reference/friction.md` has the measurements.

mod phrases;
mod wording;

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::text::is_listed;
use phrases::{Phrases, Words};

/// A person objects at once. What comes later in a long prompt is mostly pasted.
const JUDGED_PROMPT_BYTES: usize = 300;
/// A reply concedes in its first sentence or two.
const JUDGED_REPLY_BYTES: usize = 100;
const SEARCHED_PASTE_BYTES: usize = 4000;
/// Signs that weigh this much together make a correction.
const THRESHOLD: i32 = 4;

/// After "no", these show that nothing is amiss, as in "no, that's fine".
const COURTESIES: &str = "ahead all enough fine good great need ok okay problem sorry thank thanks worries";
/// After "no", these open a clause. Any other word is what there is none of, as in "no tests cover this".
const AFTER_DENIAL: &str = ", . dont i it its just no not remove that thats the this use wait we you";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// The prompt blames the agent outright: "you forgot", "that's wrong", "I said".
    Blame,
    /// It says that something does not work: "still fails", "the tests are red".
    Malfunction,
    /// It dislikes or challenges something: "too complex", "shouldn't it", "I thought".
    Objection,
    /// It has a word of contrast: "but", "instead", "should be".
    Doubt,
    /// It has "still", or "again".
    Still,
    /// It has a word for a fault, or says what is not so.
    Symptom,
    /// It opens with "no".
    Denial,
    /// It holds a program's error.
    PastedError,
    /// It holds a review or a document.
    PastedDocument,
    /// It agrees, or takes the blame.
    Assent,
    /// It says that something is absent or does not happen: "the icon is gone", "it isn't loading".
    Shortfall,
    /// It swears, or is exasperated.
    Anger,
    /// The reply agrees: "you're right". Agents say that to any suggestion.
    Concession,
    /// The reply admits a fault: "sorry", "I missed".
    Apology,
    /// The reply opens with a cause: "the problem is".
    Diagnosis,
    /// The reply ends with a question.
    Question,
}

/// A set of [`Sign`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signs(pub u16);

/// What the agent had done when a prompt came.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Before {
    /// It changed a file since the prompt before.
    pub has_edited: bool,
    /// Its last message ended with a question.
    pub has_asked: bool,
}

impl Signs {
    pub fn of_prompt(prompt: &str) -> Self {
        static PHRASES: LazyLock<Phrases<Sign>> =
            LazyLock::new(|| Phrases::new(wording::IN_PROMPTS, wording::NOTHING_AMISS));
        let (words, whole) = (Words::of(start(prompt, JUDGED_PROMPT_BYTES)), start(prompt, SEARCHED_PASTE_BYTES));
        let others = [
            (Sign::Blame, has_any(&words, &wording::BLAME_IN_OTHER_LANGUAGES)),
            (Sign::Denial, opens_with_denial(&words)),
            (Sign::PastedError, wording::ERROR_MARKS.iter().any(|mark| whole.contains(mark))),
            (Sign::PastedDocument, wording::PASTE_MARKS.iter().any(|mark| whole.contains(mark))),
        ];
        Self::of(PHRASES.find(&words), &others)
    }

    pub fn of_reply(reply: &str) -> Self {
        static PHRASES: LazyLock<Phrases<Sign>> = LazyLock::new(|| Phrases::new(wording::IN_REPLIES, &[]));
        let words = Words::of(start(reply, JUDGED_REPLY_BYTES));
        let others = [
            (Sign::Concession, has_any(&words, &wording::CONCESSION_IN_OTHER_LANGUAGES)),
            (Sign::Question, reply.trim_end().lines().next_back().is_some_and(|line| line.contains(['?', '？']))),
        ];
        Self::of(PHRASES.find(&words), &others)
    }

    fn of(found: Vec<Sign>, others: &[(Sign, bool)]) -> Self {
        let others = others.iter().filter(|(_, is_there)| *is_there).map(|&(sign, _)| sign);
        Self(found.into_iter().chain(others).fold(0, |bits, sign| bits | 1 << sign as u16))
    }

    pub fn has(self, sign: Sign) -> bool {
        self.0 >> sign as u16 & 1 == 1
    }

    /// Whether a prompt with these signs is a correction. `reply` has those of the first reply to it, if any.
    pub fn is_correction(self, before: Before, reply: Self) -> bool {
        let weights = [
            (self.has(Sign::Blame), 5),
            (self.has(Sign::Malfunction), 4),
            (self.has(Sign::Objection), 3),
            (self.has(Sign::Shortfall), 2),
            (self.has(Sign::Anger), 2),
            (self.has(Sign::Doubt), 1),
            (self.has(Sign::Still), 1),
            (self.has(Sign::Symptom), 1),
            // After a question, "no" is only its answer.
            (self.has(Sign::Denial), if before.has_asked { 1 } else { 4 }),
            // An error in what the agent has not just changed is a new task.
            (self.has(Sign::PastedError), if before.has_edited { 3 } else { 1 }),
            (self.has(Sign::PastedDocument), -3),
            (self.has(Sign::Assent), -1),
            (before.has_edited, 1),
            (reply.has(Sign::Concession) && !reply.has(Sign::Apology), 2),
            (reply.has(Sign::Apology), 3),
            (reply.has(Sign::Diagnosis), 2),
        ];
        weights.iter().filter(|(is_there, _)| *is_there).map(|(_, weight)| weight).sum::<i32>() >= THRESHOLD
    }
}

fn start(text: &str, bytes: usize) -> &str {
    let text = text.trim_start();
    &text[..text.floor_char_boundary(bytes)]
}

fn has_any(words: &Words, languages: &[&str]) -> bool {
    languages.iter().flat_map(|phrases| phrases.split('|')).any(|phrase| words.as_str().contains(phrase))
}

/// A bare "no" says too little to count.
fn opens_with_denial(words: &Words) -> bool {
    let opening: Vec<&str> = words.as_str().split_ascii_whitespace().take(5).collect();
    match opening[..] {
        ["no" | "nope" | "nah" | "noo" | "nein" | "non" | "нет", next, ref rest @ ..] if !rest.is_empty() => {
            is_listed(next, AFTER_DENIAL) && !rest.iter().any(|word| is_listed(word, COURTESIES))
        }
        _ => false,
    }
}

//! Gives the items of one record their identities, so that a record that lies in several files counts once.

use std::borrow::Cow;

use foldhash::HashMap;

use super::item::{Content, Fact, Failure, Identity, Passage, PassageKind, Reading, Request};
use super::{Agent, tool};
use crate::formats::jsonl::Json;

/// Which of two versions of a passage counts.
#[derive(Clone, Copy)]
pub enum Revision {
    /// The one with the higher number.
    Number(u32),
    /// The longer one, for texts that are saved while they stream in.
    Length,
}

/// An item is known by its record, its kind and its place among the record's items of that kind.
pub struct Record {
    key: i64,
    scope: i64,
    revision: Revision,
    /// The revision of the last passage. An effect stands and falls with that version of its call.
    last_revision: u32,
    places: HashMap<i64, i64>,
}

impl Record {
    pub fn new(key: i64) -> Self {
        Self { key, scope: 0, revision: Revision::Number(0), last_revision: 0, places: HashMap::default() }
    }

    /// A record that keeps its id in every fork. An id shorter than a UUID needs its time to be unique.
    pub fn with_id(id: &str, time: Json<'_>) -> Self {
        const UUID_DIGITS: usize = 32;
        Self::new(Identity::hash(0, &[id, if id.len() < UUID_DIGITS { time.raw() } else { "" }]))
    }

    /// Its key means something only within this [family of forks](super::Thread::scope).
    pub fn within(self, scope: i64) -> Self {
        Self { scope, ..self }
    }

    pub fn revised(self, revision: Revision) -> Self {
        Self { revision, ..self }
    }

    /// The identity of the record as a whole.
    pub fn identity(&self) -> Option<Identity> {
        Some(Identity { key: self.key, scope: self.scope })
    }

    pub fn add<'a>(&mut self, mut content: Content<'a>, reading: &mut Reading<'a>) {
        let kind = match &mut content {
            Content::Passage(passage) => {
                passage.revision = match self.revision {
                    Revision::Number(number) => number,
                    Revision::Length => u32::try_from(passage.text.len()).unwrap_or(u32::MAX),
                };
                self.last_revision = passage.revision;
                Identity::hash(0, &[passage.kind.name(), passage.call_id.as_deref().unwrap_or_default()])
            }
            Content::Effect { fact, value, call_id } => {
                let call = call_id.as_deref().unwrap_or_default();
                Identity::hash(self.last_revision.into(), &[fact.name(), value.as_str(), call])
            }
            Content::Fact(fact, value) => Identity::hash(0, &[fact.name(), &**value]),
            Content::Request(_) | Content::Thread(_) => 0,
        };
        let place = self.places.entry(kind).or_default();
        *place += 1;
        let key = Identity::hash(self.key, &[&format!("{kind} {place}")]);
        reading.push(Some(Identity { key, scope: self.scope }), content);
    }

    /// Adds a text, unless it is missing or blank.
    pub fn say<'a>(&mut self, kind: PassageKind, text: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
            self.add(Content::Passage(Passage::new(kind, text)), reading);
        }
    }

    pub fn fact<'a>(&mut self, fact: Fact, value: impl Into<Cow<'a, str>>, reading: &mut Reading<'a>) {
        self.add(Content::Fact(fact, value.into()), reading);
    }

    /// Notes that the conversation was replaced by a summary.
    pub fn compaction<'a>(
        &mut self,
        tokens_before: Option<i64>,
        summary: Option<Cow<'a, str>>,
        reading: &mut Reading<'a>,
    ) {
        self.add(compaction(tokens_before), reading);
        self.say(PassageKind::Compaction, summary, reading);
    }

    pub fn request(&mut self, request: Request, reading: &mut Reading<'_>) {
        self.add(Content::Request(request), reading);
    }

    /// Adds a call with its effects. An input that is a string holds JSON or free text, such as a patch.
    pub fn call<'a>(&mut self, agent: &dyn Agent, [id, tool, input]: [Json<'a>; 3], reading: &mut Reading<'a>) {
        let input = input.text_or_raw();
        for content in tool::call(agent, tool.name(), id.name(), input) {
            self.add(content, reading);
        }
    }

    pub fn result<'a>(&mut self, id: Json<'a>, outcome: Outcome<'a>, reading: &mut Reading<'a>) {
        let Outcome { text, failure } = outcome;
        self.add(Content::Passage(Passage { failure, ..tool::result(id.name(), text, failure.is_some()) }), reading);
    }

    /// Notes what a call really changed in its one file, if its result has a unified diff of that.
    pub fn diff(&mut self, call: Json<'_>, diff: Json<'_>, reading: &mut Reading<'_>) {
        let diff = diff.text().unwrap_or_default();
        if let Some(start) = diff.find("\n@@ -") {
            let (value, call_id) = (diff[start + 1..].to_owned(), call.name().map(Cow::into_owned));
            self.add(Content::Effect { fact: Fact::Diff, value, call_id }, reading);
        }
    }

    /// Notes which sub-agent a call started, if any.
    pub fn sub_agent(&mut self, call: Json<'_>, agent_id: Option<Cow<'_, str>>, reading: &mut Reading<'_>) {
        if let Some(agent_id) = agent_id {
            let call_id = call.name().map(Cow::into_owned);
            self.add(Content::Effect { fact: Fact::SubAgent, value: agent_id.into_owned(), call_id }, reading);
        }
    }
}

/// How a call ended.
pub struct Outcome<'a> {
    pub text: Cow<'a, str>,
    pub failure: Option<Failure>,
}

pub fn compaction(tokens_before: Option<i64>) -> Content<'static> {
    Content::Fact(Fact::Compaction, tokens_before.map(|tokens| tokens.to_string()).unwrap_or_default().into())
}

/// A duration in milliseconds, as seconds.
pub fn seconds(milliseconds: Json<'_>) -> Option<f64> {
    Some(milliseconds.amount()? / 1000.0)
}

/// Adds to a list that keeps only its latest entries. A parser's state must not grow with its file.
pub fn push_bounded<T>(list: &mut Vec<T>, entry: T, limit: usize) {
    list.drain(..(list.len() + 1).saturating_sub(limit));
    list.push(entry);
}

/// Some counts of an object, with 0 for each that is missing.
pub fn counts<const N: usize>(object: Json<'_>, keys: [&str; N]) -> [i64; N] {
    object.pick(keys).map(|figure| figure.count().unwrap_or_default())
}

/// An agent's own estimate. It writes 0 where it knows no price.
pub fn recorded_cost(cost: Json<'_>) -> Option<f64> {
    cost.amount().filter(|&dollars| dollars > 0.0)
}

//! Gemini's records. A message is written again, whole, with each change, and only what has changed is taken
//! from such a revision. The records that edit the history for the model's sake take nothing away, since what
//! they drop has happened and was paid for.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::continuation::Continuations;
use super::{CHATS, Gemini, project};
use crate::agents::agent::Agent;
use crate::agents::content::join;
use crate::agents::context::Context;
use crate::agents::disk::names_upward;
use crate::agents::formats::{Parser, Unit};
use crate::agents::genai;
use crate::agents::hook;
use crate::agents::item::{Content, Fact, Identity, Item, PassageKind, Reading, Request, Thread, Tokens};
use crate::agents::record::{Record, Revision, compaction, counts};
use crate::formats::jsonl::{Json, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    id: String,
    parent: Option<String>,
    is_sub_agent: bool,
    /// The session's folder, or else the key by which it is found.
    cwd: Option<String>,
    folder_key: String,
    /// A title that came before the first message.
    title: Option<String>,
    /// How many records there have been, which numbers the revisions.
    records: u32,
    /// The model's last message, and a hash of each item since its first version.
    reply: Option<i64>,
    said: Vec<i64>,
    /// The tokens of the last reply and its request, which is how full the context is.
    context_tokens: Option<i64>,
    /// A compaction is writing the turns that it keeps again, under new ids and without tokens.
    is_repeating: bool,
    continuations: Continuations,
}

impl Parser for State {
    fn read<'a>(&mut self, record: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        self.records = self.records.saturating_add(1);
        let [id, kind, content, tokens, changes, patch, rewind] =
            record.pick(["id", "type", "content", "tokens", "$set", "$patch", "$rewindTo"]);
        if self.id.is_empty() {
            self.read_header(record, unit);
        }
        if tokens.is_object() || patch.exists() || changes.get("messages").exists() {
            self.is_repeating = false;
        }
        if self.is_repeating && id.exists() {
            return;
        }
        self.continuations.note(record);
        if id.exists() {
            self.read_revision(record, context, reading);
            self.is_repeating = kind.tag() == "user" && genai::snapshot(content).is_some();
        } else if let Some(target) = rewind.id().filter(|_| context.session.is_some()) {
            reading.push(None, Content::Fact(Fact::Checkpoint, target));
        } else {
            let [summary, messages] = changes.or(record).pick(["summary", "messages"]);
            // A later list only repeats the history, or condenses it under new ids.
            if context.session.is_none() {
                messages.items().for_each(|message| self.read_revision(message, context, reading));
            } else if let Some(snapshot) =
                messages.items().take(2).find(|it| genai::snapshot(it.get("content")).is_some())
            {
                self.read_revision(snapshot, context, reading);
            }
            self.title = summary.name().map(Cow::into_owned).or(self.title.take());
        }
        self.finish(context, reading);
    }
}

/// Reads a session that is one object.
pub fn read_document(document: Json<'_>, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) {
    let [messages, summary, hash] = document.pick(["messages", "summary", "projectHash"]);
    let (mut state, mut context) = (State::default(), Context::default());
    state.read_header(document, unit);
    state.cwd = project::named_by_calls(messages, hash.tag());
    state.title = summary.name().map(Cow::into_owned);
    for message in messages.items() {
        let (mut said, mut results) = (Reading::default(), Reading::default());
        let mut record = state.record(message);
        state.read_message(message, &mut record, &mut context, &mut said);
        state.finish(&mut context, &mut said);
        each(&said);
        results.time = read_results(message, &mut record, &mut results).or(said.time);
        state.finish(&mut context, &mut results);
        each(&results);
    }
}

impl State {
    fn read_header(&mut self, header: Json<'_>, unit: &Unit<'_>) {
        let [id, hash, kind] = header.pick(["sessionId", "projectHash", "kind"]);
        self.id = id.id().unwrap_or_default().into_owned();
        self.folder_key = project::key(hash.tag(), unit.location);
        self.is_sub_agent = kind.tag() == "subagent";
        // Only the folder names a sub-agent's parent.
        let [_, folder, above] = names_upward(unit.location);
        self.parent = (self.is_sub_agent && above == CHATS).then(|| folder.to_owned());
    }

    fn record(&self, message: Json<'_>) -> Record {
        Record::new(Identity::hash(0, &[&self.id, message.get("id").raw()])).revised(Revision::Number(self.records))
    }

    /// Gemini makes a file whenever it starts, so a session begins only when something is said.
    fn begin(&self, context: &mut Context, reading: &mut Reading<'_>) {
        if context.session.is_some() {
            return;
        }
        let (id, parent) = (Some(self.id.clone()), self.parent.clone());
        let thread = Thread { agent: Gemini.name(), id, parent, ..Thread::default() };
        context.start(self.parent.as_ref().unwrap_or(&self.id), thread, reading);
        match &self.cwd {
            Some(cwd) => context.set(Fact::Cwd, Some(cwd.clone().into()), reading),
            None => context.set(Fact::FolderKey, Some(self.folder_key.clone().into()), reading),
        }
    }

    fn finish(&mut self, context: &mut Context, reading: &mut Reading<'_>) {
        if context.session.is_none() {
            return;
        }
        // A sub-agent's summary is its result.
        if let Some(title) = self.title.take().filter(|_| !self.is_sub_agent) {
            reading.push_title(self.id.clone(), PassageKind::Title, title.into());
        }
        reading.agent_id = self.parent.is_some().then(|| self.id.clone());
        context.finish(None, reading);
    }

    fn read_revision<'a>(&mut self, message: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let (mut record, earlier) = (self.record(message), reading.items.len());
        self.read_message(message, &mut record, context, reading);
        let finished = read_results(message, &mut record, reading);
        let key = record.identity().map(|identity| identity.key);
        if self.reply == key {
            reading.time = finished.or(reading.time);
        } else if message.get("type").tag() == "gemini" {
            self.reply = key;
            self.said.clear();
        }
        let mut is_new = true;
        for item in reading.items.split_off(earlier) {
            // An effect goes with the passage before it.
            if !matches!(item.content, Content::Effect { .. }) {
                is_new = self.is_new(&item);
            }
            reading.items.extend(is_new.then_some(item));
        }
    }

    fn is_new(&mut self, item: &Item<'_>) -> bool {
        let Some(Identity { key, .. }) = item.identity else { return true };
        let hash = match &item.content {
            Content::Passage(passage) => Identity::hash(key, &[&passage.text, &format!("{:?}", passage.failure)]),
            other => Identity::hash(key, &[&format!("{other:?}")]),
        };
        let is_new = !self.said.contains(&hash);
        self.said.extend(is_new.then_some(hash));
        is_new
    }

    fn read_message<'a>(
        &mut self,
        message: Json<'a>,
        record: &mut Record,
        context: &mut Context,
        reading: &mut Reading<'a>,
    ) {
        let [id, kind, time, content, shown] = message.pick(["id", "type", "timestamp", "content", "displayContent"]);
        reading.time = Time::read(time);
        match kind.tag() {
            "user" => {
                if let Some(summary) = genai::snapshot(content) {
                    self.begin(context, reading);
                    // It is known by its text, since a resumed session can give it a new id.
                    let mut record = Record::new(Identity::hash(0, &[&self.id, &summary]));
                    reading.push(record.identity(), compaction(self.context_tokens.take()));
                    return record.say(PassageKind::Compaction, Some(summary.into()), reading);
                }
                let Some(text) = genai::typed(shown).or_else(|| genai::typed(content)) else { return };
                self.begin(context, reading);
                if self.is_sub_agent {
                    return record.say(PassageKind::Instruction, Some(text.into()), reading);
                }
                if self.continuations.is_from_hook(id.raw(), content, reading.time) {
                    // What is shown for such a message is the person's prompt again.
                    let reason = genai::typed(content).unwrap_or_default();
                    return hook::rules_in(&reason).for_each(|rule| record.fact(Fact::Continued, rule, reading));
                }
                record.fact(Fact::Checkpoint, id.id().unwrap_or_default(), reading);
                record.say(PassageKind::Prompt, Some(text.into()), reading);
            }
            "gemini" => {
                self.begin(context, reading);
                let tokens = read_reply(message, record, context, reading);
                self.context_tokens = tokens.map(Tokens::total).or(self.context_tokens);
            }
            "info" if context.session.is_some() && content.tag() == "Request cancelled." => {
                record.fact(Fact::Interrupt, "", reading);
            }
            _ => {}
        }
    }
}

/// Reads a message of the model's, and gives its tokens.
fn read_reply<'a>(
    message: Json<'a>,
    record: &mut Record,
    context: &mut Context,
    reading: &mut Reading<'a>,
) -> Option<Tokens> {
    let [content, thoughts, calls, model, tokens] =
        message.pick(["content", "thoughts", "toolCalls", "model", "tokens"]);
    context.set(Fact::Model, model.name(), reading);
    let noted = thoughts.items().flat_map(|thought| thought.pick(["subject", "description"])).filter_map(Json::name);
    let thinking = Some(join(noted)).filter(|text| !text.is_empty());
    record.say(PassageKind::Thinking, thinking.or_else(|| Some(join(genai::texts(content, true)))), reading);
    record.say(PassageKind::Reply, Some(join(genai::texts(content, false))), reading);
    for call in calls.items() {
        record.call(&Gemini, call.pick(["id", "name", "args"]), reading);
    }
    let [input, from_tools, cached, output, reasoning] =
        counts(tokens, ["input", "tool", "cached", "output", "thoughts"]);
    let counted = Tokens::from_gross_input([input + from_tools, cached, 0, output + reasoning]);
    let (model, tokens) = (model.name().map(Cow::into_owned), tokens.is_object().then_some(counted));
    record.request(Request { model, tokens, ..Request::default() }, reading);
    tokens
}

/// Reads the results of a message's calls, and gives the time of the last.
fn read_results<'a>(message: Json<'a>, record: &mut Record, reading: &mut Reading<'a>) -> Option<Time> {
    let mut last = None;
    for call in message.get("toolCalls").items() {
        let [id, tool, status, result, shown, time, agent] =
            call.pick(["id", "name", "status", "result", "resultDisplay", "timestamp", "agentId"]);
        if !result.exists() && !matches!(status.tag(), "success" | "error" | "cancelled") {
            continue;
        }
        let mut responses = result.one_or_many().map(|part| part.get("functionResponse").get("response"));
        let fallback = [result, shown].into_iter().find(|text| text.is_string()).unwrap_or_default();
        let response = responses.find(|response| response.exists()).unwrap_or(fallback);
        record.result(id, genai::outcome(tool.tag(), status.tag(), response), reading);
        record.sub_agent(id, agent.id(), reading);
        record.diff(id, shown.get("fileDiff"), reading);
        last = last.max(Time::read(time));
    }
    last
}

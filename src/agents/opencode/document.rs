//! Reading an exported session. A fork gives the messages that it copies new ids and keeps only their times, so a
//! message is known by its time and by the start of its conversation.

use std::borrow::Cow;

use foldhash::HashMap;

use super::export::DAMAGED;
use super::{OpenCode, parts};
use crate::agents::agent::Agent;
use crate::agents::content::join;
use crate::agents::context::Context;
use crate::agents::item::{Billing, Content, Fact, Identity, PassageKind, Reading, Request, Thread, Tokens};
use crate::agents::record::{Record, Revision, counts, recorded_cost};
use crate::formats::jsonl::{Json, Time};

/// The first release whose `output` leaves reasoning out.
const REASONING_APART: [u32; 3] = [1, 3, 16];

/// A fork of 1.x does not name its origin. Having any makes its copies yield to the originals.
const UNNAMED_ORIGIN: &str = "unknown";

/// 1.x files a command that the person ran as a call of the model's, after a message with only this text.
const OWN_COMMAND: &str = "The following tool was executed by the user";

/// A message of either layout.
struct Message<'a> {
    info: Json<'a>,
    role: &'a str,
    parts: Json<'a>,
    time: Option<Time>,
}

impl<'a> Message<'a> {
    fn new(message: Json<'a>) -> Self {
        let [info, parts] = message.pick(["info", "parts"]);
        let info = info.or(message);
        let [role, kind, content, time] = info.pick(["role", "type", "content", "time"]);
        Self { info, role: role.or(kind).tag(), parts: parts.or(content), time: Time::read(time.get("created")) }
    }

    /// The text of a message in the user's role, without what the program added.
    fn typed(&self) -> String {
        let texts = self.parts.items().filter_map(|part| {
            let [kind, text, synthetic, ignored, command] =
                part.pick(["type", "text", "synthetic", "ignored", "command"]);
            match kind.tag() {
                "text" if !synthetic.is_true() && !ignored.is_true() => text.name(),
                "subtask" => command.name().map(|command| format!("/{command}").into()),
                _ => None,
            }
        });
        self.info.get("text").name().unwrap_or_else(|| join(texts)).trim().to_owned()
    }
}

struct Session<'e> {
    each: &'e mut dyn FnMut(&Reading<'_>),
    context: Context,
    agent_id: Option<String>,
    /// It began in a release that counted reasoning as part of `output`.
    is_old: bool,
    /// The person has stopped this turn, which two messages may say.
    is_interrupted: bool,
    /// The next reply is a command of the person's own. Those are left out, as they are for other agents.
    awaits_own_command: bool,
    /// The tokens of the last reply and its request, which is how full the context is.
    context_tokens: Option<i64>,
}

pub fn read(document: Json<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
    let [info, messages] = document.pick(["info", "messages"]);
    let messages: Vec<Message<'_>> = messages.items().map(Message::new).collect();
    let Some(first) = messages.iter().find(|message| message.role == "user").or(messages.first()) else {
        return Ok(());
    };
    let mut session = Session::begin(info, first, each);
    // Sub-agents are not forked, and several may be given one task at one time.
    let start = session.agent_id.clone().unwrap_or_else(|| first.typed().split_whitespace().collect());
    let seed = Identity::hash(first.time.map_or(0, Time::milliseconds), &[&start]);
    let undone_from = info.get("revert").get("messageID");
    let mut places: HashMap<i64, i64> = HashMap::default();
    for message in &messages {
        let time = message.time.map_or(message.info.get("id").raw().to_owned(), |time| time.milliseconds().to_string());
        let key = Identity::hash(seed, &[message.role, &time]);
        let place = places.entry(key).and_modify(|place| *place += 1).or_default();
        if undone_from.exists() && message.info.get("id") == undone_from {
            session.add_checkpoint();
        }
        session.read_message(message, &mut Record::new(key.wrapping_add(*place)).revised(Revision::Length));
    }
    // What was undone stays until the next prompt.
    if undone_from.exists() {
        session.add_checkpoint();
    }
    let objects = messages.iter().flat_map(|message| message.parts.items().chain([message.info]));
    match objects.filter(|object| object.get(DAMAGED).exists()).count() {
        0 => Ok(()),
        count => Err(format!("{count} of its messages or parts are not valid JSON; the others were read")),
    }
}

impl<'e> Session<'e> {
    fn begin(info: Json<'_>, first: &Message<'_>, each: &'e mut dyn FnMut(&Reading<'_>)) -> Self {
        let [id, parent, fork, cwd, location, title, version, time] =
            info.pick(["id", "parentID", "fork", "directory", "location", "title", "version", "time"]);
        let (id, parent) = (id.id().unwrap_or_default().into_owned(), parent.id().map(Cow::into_owned));
        let release: Vec<u32> = version.tag().split('.').map_while(|number| number.parse().ok()).collect();
        let mut session = Self {
            each,
            context: Context::default(),
            agent_id: parent.is_some().then(|| id.clone()),
            is_old: release.len() == 3 && release[..] < REASONING_APART[..],
            is_interrupted: false,
            awaits_own_command: false,
            context_tokens: None,
        };
        let mut reading = Reading { time: Time::read(time.get("created")), ..Reading::default() };
        let has_copies = parent.is_none() && first.time.is_some() && first.time < reading.time;
        let origin = fork.get("sessionID").id().or(has_copies.then_some(UNNAMED_ORIGIN.into())).map(Cow::into_owned);
        let root = parent.clone().unwrap_or_else(|| id.clone());
        let thread = Thread { agent: OpenCode.name(), id: Some(id.clone()), parent, origin, scope: None };
        session.context.start(&root, thread, &mut reading);
        session.context.set(Fact::Cwd, cwd.or(location.get("directory")).name(), &mut reading);
        let is_given = |title: &Cow<'_, str>| session.agent_id.is_none() && !title.starts_with("New session - ");
        if let Some(title) = title.name().filter(is_given) {
            reading.push_title(id, PassageKind::Title, title);
        }
        session.send(reading, None);
        session
    }

    fn send(&mut self, mut reading: Reading<'_>, identity: Option<Identity>) {
        reading.agent_id.clone_from(&self.agent_id);
        self.context.finish(identity, &mut reading);
        (self.each)(&reading);
    }

    fn add_checkpoint(&mut self) {
        let mut reading = Reading::default();
        reading.push(None, Content::Fact(Fact::Checkpoint, "revert".into()));
        self.send(reading, None);
    }

    fn read_message(&mut self, message: &Message<'_>, record: &mut Record) {
        let [summary, error, outcome, name] = message.info.pick(["summary", "error", "outcome", "name"]);
        let mut reading = Reading { time: message.time, ..Reading::default() };
        let is_own_command = std::mem::take(&mut self.awaits_own_command);
        match message.role {
            "assistant" if is_own_command => {}
            "user" => {
                self.awaits_own_command = message.parts.items().any(|part| {
                    let [synthetic, text] = part.pick(["synthetic", "text"]);
                    synthetic.is_true() && text.tag() == OWN_COMMAND
                });
                self.is_interrupted = false;
                let kind = if self.agent_id.is_some() { PassageKind::Instruction } else { PassageKind::Prompt };
                record.say(kind, Some(message.typed().into()), &mut reading);
            }
            "assistant" if !summary.is_true() => {
                let mut has_spoken = false;
                for said in message.parts.items().flat_map(|part| parts::read(part, message.time, record)) {
                    has_spoken |= said.has_message();
                    reading.time = reading.time.max(said.time);
                    self.send(said, None);
                }
                self.read_requests(message, has_spoken, record, &mut reading);
            }
            "assistant" | "compaction" => {
                // 2.x has the text in `summary`. In 1.x that is `true`, and the text is in the parts.
                let texts = message.parts.items().filter(|part| part.get("type").tag() == "text");
                let text = summary.name().unwrap_or_else(|| join(texts.filter_map(|part| part.get("text").name())));
                if !error.exists() {
                    record.compaction(self.context_tokens.take(), Some(text), &mut reading);
                }
                self.read_requests(message, false, record, &mut reading);
            }
            "skill" => name.name().into_iter().for_each(|name| record.fact(Fact::Skill, name, &mut reading)),
            _ => {}
        }
        let [name, kind] = error.pick(["name", "type"]).map(Json::tag);
        let is_stopped = name == "MessageAbortedError" || kind == "aborted" || outcome.tag() == "interrupted";
        if is_stopped && self.agent_id.is_none() && !std::mem::replace(&mut self.is_interrupted, true) {
            record.fact(Fact::Interrupt, "", &mut reading);
        }
        self.send(reading, record.identity());
    }

    /// A request that said nothing in the conversation counts only if it cost something.
    fn read_requests<'a>(
        &mut self,
        message: &Message<'a>,
        has_spoken: bool,
        record: &mut Record,
        reading: &mut Reading<'a>,
    ) {
        let [old_model, model, time] = message.info.pick(["modelID", "model", "time"]);
        let model = old_model.or(model.get("id")).name();
        if has_spoken {
            self.context.set(Fact::Model, model.clone(), reading);
        }
        let model = model.map(Cow::into_owned).or_else(|| self.context.model.clone());
        // Only 2.x writes this time, also in a session that an older release began.
        let is_old = self.is_old && !time.get("streamed").exists();
        // An early release made several requests for one message, and gave it the figures of the last.
        let steps: Vec<Json<'_>> = message.parts.items().filter(|it| it.get("type").tag() == "step-finish").collect();
        for step in if steps.len() > 1 { steps } else { vec![message.info] } {
            let [tokens, cost] = step.pick(["tokens", "cost"]);
            let tokens = tokens.is_object().then(|| count_tokens(tokens, is_old));
            if has_spoken {
                self.context_tokens = tokens.map(Tokens::total);
            }
            if has_spoken || tokens.is_some_and(|tokens| tokens != Tokens::default()) {
                let billing = Billing { recorded_cost: recorded_cost(cost), ..Billing::default() };
                let request =
                    Request { model: model.clone(), tokens, billing, prompt: None, is_auxiliary: !has_spoken };
                record.request(request, reading);
            }
        }
    }
}

fn count_tokens(tokens: Json<'_>, is_old: bool) -> Tokens {
    let [input, output, reasoning, total] = counts(tokens, ["input", "output", "reasoning", "total"]);
    let [cached, cache_write] = counts(tokens.get("cache"), ["read", "write"]);
    let output = if total > 0 {
        (total - input - cached - cache_write).clamp(output, output + reasoning)
    } else if is_old && reasoning <= output {
        output
    } else {
        output + reasoning
    };
    Tokens { input, cached, cache_write, output }
}

//! Passes on what a session says, one item at a time, for the agents whose files are read whole.

use std::borrow::Cow;

use super::context::Context;
use super::item::{Content, Fact, Failure, Identity, Passage, PassageKind, Reading, Request, Thread};
use super::record::{Record, Revision};
use super::{Agent, tool};
use crate::formats::jsonl::Time;

pub struct Writer<'e> {
    agent: &'static dyn Agent,
    each: &'e mut dyn FnMut(&Reading<'_>),
    context: Context,
    /// The record that the next items belong to, and its time.
    record: Record,
    pub time: Option<Time>,
    /// The sub-agent that speaks.
    pub agent_id: Option<String>,
}

impl<'e> Writer<'e> {
    /// Starts the thread with this id. With a parent, it is a sub-agent's.
    pub fn begin(
        agent: &'static dyn Agent,
        (id, parent): (&str, Option<&str>),
        time: Option<Time>,
        each: &'e mut dyn FnMut(&Reading<'_>),
    ) -> Self {
        let record = Record::new(Identity::hash(0, &[agent.name(), id]));
        let agent_id = parent.map(|_| id.to_owned());
        let mut writer = Self { agent, each, context: Context::default(), record, time, agent_id };
        let thread =
            Thread { agent: agent.name(), id: Some(id.into()), parent: parent.map(Into::into), ..Thread::default() };
        let mut reading = Reading::default();
        writer.context.start(parent.unwrap_or(id), thread, &mut reading);
        writer.send(reading);
        writer
    }

    /// Starts a record, which these texts tell from all others. Of two versions of a passage, the longer counts.
    pub fn enter(&mut self, key: &[&str], time: Option<Time>) {
        self.enter_revision(key, time, Revision::Length);
    }

    pub fn enter_revision(&mut self, key: &[&str], time: Option<Time>, revision: Revision) {
        (self.record, self.time) = (Record::new(Identity::hash(0, key)).revised(revision), time);
    }

    /// See [`Context::set`].
    pub fn set(&mut self, fact: Fact, value: Option<Cow<'_, str>>) {
        let mut reading = Reading::default();
        self.context.set(fact, value, &mut reading);
        self.send(reading);
    }

    pub fn model(&self) -> Option<String> {
        self.context.model.clone()
    }

    /// Names the session. A sub-agent's title is not the session's.
    pub fn title(&mut self, title: &str) {
        if let (Some(session), None) = (self.context.session.clone(), &self.agent_id) {
            let mut reading = Reading::default();
            reading.push_title(session, PassageKind::Title, title.into());
            self.send(reading);
        }
    }

    /// Adds a text, unless it is blank. What is said to a sub-agent is no prompt.
    pub fn say(&mut self, kind: PassageKind, text: &str) {
        let kind = if kind == PassageKind::Prompt && self.agent_id.is_some() { PassageKind::Instruction } else { kind };
        if !text.trim().is_empty() {
            self.add([Content::Passage(Passage::new(kind, text.trim().into()))]);
        }
    }

    /// `mcp_server` is for a server that neither the tool's name nor its input tells.
    pub fn call(&mut self, id: &str, tool: &str, input: &str, mcp_server: Option<String>) {
        let mut contents = tool::call(self.agent, Some(tool.into()), Some(id.into()), input.into());
        if let Some(Content::Passage(Passage { call, .. })) = contents.first_mut() {
            call.mcp_server = mcp_server.or(call.mcp_server.take());
        }
        self.add(contents);
    }

    pub fn result(&mut self, id: &str, text: &str, failure: Option<Failure>, seconds: Option<f64>) {
        let result = tool::result(Some(id.into()), text.into(), failure.is_some());
        self.add([Content::Passage(Passage { failure, seconds, ..result })]);
    }

    /// Adds a fact that holds unless the call with this id failed.
    pub fn effect(&mut self, id: &str, fact: Fact, value: &str) {
        self.add([Content::Effect { fact, value: value.into(), call_id: Some(id.into()) }]);
    }

    pub fn fact(&mut self, fact: Fact, value: &str) {
        self.add([Content::Fact(fact, value.into())]);
    }

    /// Adds a fact that counts in every file that has it.
    pub fn mark(&mut self, fact: Fact, value: &str) {
        let mut reading = Reading::default();
        reading.push(None, Content::Fact(fact, value.into()));
        self.send(reading);
    }

    pub fn compaction(&mut self, tokens_before: Option<i64>, summary: &str) {
        self.fact(Fact::Compaction, &tokens_before.map(|tokens| tokens.to_string()).unwrap_or_default());
        self.say(PassageKind::Compaction, summary);
    }

    pub fn request(&mut self, request: Request) {
        self.add([Content::Request(request)]);
    }

    /// Notes a record of which nothing is read, if its kind is unknown.
    pub fn pass_over(&mut self, kind: &str) {
        let mut reading = Reading::default();
        reading.pass_over(self.agent, kind);
        self.send(reading);
    }

    /// Notes that the session was still going at this time.
    pub fn lasts_until(&mut self, time: Option<Time>) {
        self.time = time.or(self.time);
        self.add([]);
    }

    fn add<'a>(&mut self, contents: impl IntoIterator<Item = Content<'a>>) {
        let mut reading = Reading::default();
        for content in contents {
            self.record.add(content, &mut reading);
        }
        self.send(reading);
    }

    fn send(&mut self, mut reading: Reading<'_>) {
        (reading.time, reading.agent_id) = (self.time, self.agent_id.clone());
        // A record can give several times, and each is a fact of its own.
        let time = self.time.map_or(0, Time::milliseconds);
        let identity = self.record.identity().map(|it| Identity { key: it.key.wrapping_add(time), ..it });
        self.context.finish(identity, &mut reading);
        (self.each)(&reading);
    }
}

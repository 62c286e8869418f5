//! Cursor's conversation, from either of its forms. Nothing in it has an id, so a message is known by its
//! session, the prompts so far and its place in the turn.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{Cursor, prompt, slug};
use crate::agents::agent::Agent;
use crate::agents::content::text_of;
use crate::agents::context::Context;
use crate::agents::disk::names_upward;
use crate::agents::formats::{Parser, Unit};
use crate::agents::item::{Content, Fact, Identity, PassageKind, Reading, Thread};
use crate::agents::record::Record;
use crate::agents::tool;
use crate::formats::jsonl::{Json, Time};

/// It stands at the end of a reply for thinking that is hidden.
const REDACTED: &str = "[REDACTED]";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct State {
    agent_id: Option<String>,
    /// The project's slug, until a call has shown the path that it stands for.
    slug: Option<String>,
    /// A hash of the thread's id and its prompts.
    turn: i64,
    /// Only messages in the user's role have a time, which stands for all up to the next.
    time: Option<Time>,
    /// How many of each the thread has had.
    replies: u32,
    thoughts: u32,
    calls: u32,
}

impl Parser for State {
    fn read<'a>(&mut self, line: Json<'a>, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'a>) {
        let [role, message, kind, status, error] = line.pick(["role", "message", "type", "status", "error"]);
        let content = message.get("content");
        match role.tag() {
            "user" => {
                self.begin(unit, context, reading);
                self.add_prompt(&text_of(content), reading);
            }
            "assistant" => {
                self.begin(unit, context, reading);
                content.one_or_many().for_each(|block| self.read_block(block, context, reading));
            }
            _ if kind.tag() == "turn_ended" && context.session.is_some() && self.agent_id.is_none() => {
                let error = error.tag().to_ascii_lowercase();
                if status.tag() == "aborted" || error.contains("user aborted") || error.contains("user cancel") {
                    self.record("end", 0).fact(Fact::Interrupt, "", reading);
                }
            }
            _ => {}
        }
        self.finish(context, reading);
    }
}

impl State {
    pub fn begin(&mut self, unit: &Unit<'_>, context: &mut Context, reading: &mut Reading<'_>) {
        if context.session.is_some() {
            return;
        }
        let (id, [_, folder, above]) = (unit.stem(), names_upward(unit.location));
        let parent = (folder == "subagents").then(|| above.to_owned());
        self.agent_id = parent.is_some().then(|| id.to_owned());
        let project = slug::folder_of(unit.location);
        self.slug = project.map(|project| names_upward::<1>(project)[0].to_owned());
        self.turn = Identity::hash(0, &[parent.as_deref().unwrap_or_default(), id]);
        let session = parent.clone().unwrap_or_else(|| id.to_owned());
        context.start(
            &session,
            Thread { agent: Cursor.name(), id: Some(id.into()), parent, ..Thread::default() },
            reading,
        );
        context.set(Fact::FolderKey, project.map(|project| project.display().to_string().into()), reading);
        reading.push(None, Content::Fact(Fact::Undated, "".into()));
    }

    pub fn finish(&self, context: &mut Context, reading: &mut Reading<'_>) {
        (reading.time, reading.agent_id) = (self.time, self.agent_id.clone());
        context.finish(None, reading);
    }

    pub fn add_prompt(&mut self, message: &str, reading: &mut Reading<'_>) {
        let (skills, message) = prompt::split_off_skills(message);
        self.time = prompt::time(&message).or(self.time);
        if let Some(text) = prompt::typed(&message) {
            self.turn = Identity::hash(self.turn, &[text]);
            let kind = if self.agent_id.is_some() { PassageKind::Instruction } else { PassageKind::Prompt };
            self.record("prompt", 0).say(kind, Some(text.to_owned().into()), reading);
        }
        for skill in skills {
            self.record("skill", 0).fact(Fact::Skill, skill.to_owned(), reading);
        }
    }

    pub fn add_text(&mut self, kind: PassageKind, text: &str, reading: &mut Reading<'_>) {
        let shown: Vec<&str> = text.lines().filter(|line| line.trim() != REDACTED).collect();
        let text = shown.join("\n").trim().trim_end_matches(REDACTED).trim_end().to_owned();
        if !text.is_empty() {
            let count = if kind == PassageKind::Thinking { &mut self.thoughts } else { &mut self.replies };
            *count += 1;
            let place = *count;
            self.record(&text, place).say(kind, Some(text.into()), reading);
        }
    }

    pub fn add_call<'a>(
        &mut self,
        tool: Cow<'a, str>,
        input: Cow<'a, str>,
        context: &mut Context,
        reading: &mut Reading<'a>,
    ) {
        self.calls += 1;
        let mut record = self.record(&tool, self.calls);
        for content in tool::call(&Cursor, Some(tool), Some(self.call_id()), input) {
            if let Content::Passage(call) = &content {
                self.learn_folder(call.call.file.as_deref(), context, reading);
            }
            record.add(content, reading);
        }
    }

    /// Adds the result of the last call.
    pub fn add_result(&self, output: String, reading: &mut Reading<'_>) {
        let result = tool::result(Some(self.call_id()), output.into(), false);
        self.record("result", self.calls).add(Content::Passage(result), reading);
    }

    fn read_block<'a>(&mut self, block: Json<'a>, context: &mut Context, reading: &mut Reading<'a>) {
        let [kind, text, thinking, tool, input] = block.pick(["type", "text", "thinking", "name", "input"]);
        match kind.tag() {
            "tool_use" => {
                let input = input.text_or_raw();
                self.add_call(tool.name().unwrap_or_default(), input, context, reading);
            }
            "thinking" => self.add_text(PassageKind::Thinking, &thinking.or(text).text().unwrap_or_default(), reading),
            _ => self.add_text(PassageKind::Reply, &text.or(block).text().unwrap_or_default(), reading),
        }
    }

    /// A path shows the project's folder even where that is gone, or on another machine.
    fn learn_folder(&mut self, file: Option<&str>, context: &mut Context, reading: &mut Reading<'_>) {
        if let Some(folder) = file.zip(self.slug.as_deref()).and_then(|(file, slug)| slug::folder_above(file, slug)) {
            context.set(Fact::Moved, Some(folder.to_owned().into()), reading);
            self.slug = None;
        }
    }

    fn call_id(&self) -> Cow<'static, str> {
        format!("unnamed-{}", self.calls).into()
    }

    fn record(&self, what: &str, place: u32) -> Record {
        Record::new(Identity::hash(self.turn, &[what, &place.to_string()]))
    }
}

//! The lines of a transcript, put in the order in which they happened. Each is written when its step ends, so a
//! quick step overtakes a slow one.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::agents::formats::read_lines;
use crate::formats::jsonl::{Json, Time};

pub const USER_INPUT: &str = "USER_INPUT";

pub struct Step<'a> {
    pub index: i64,
    pub kind: &'a str,
    pub source: &'a str,
    pub time: Option<Time>,
    pub content: Cow<'a, str>,
    pub line: Json<'a>,
}

pub fn is_step(line: Json<'_>) -> bool {
    let [index, kind] = line.pick(["step_index", "type"]);
    index.count().is_some() && kind.is_string()
}

/// The steps, and an error if some lines are damaged. Of a step that is written twice, the later line counts.
pub fn read(text: &str) -> (Vec<Step<'_>>, Result<(), String>) {
    let (mut steps, mut rewinds) = (BTreeMap::<(u32, i64), Step<'_>>::new(), 0);
    let damage = read_lines(text, |line| {
        let [index, kind, source, time, content] = line.pick(["step_index", "type", "source", "created_at", "content"]);
        let (kind, source, time) = (kind.tag(), source.tag(), Time::read(time));
        let step =
            Step { index: index.count()?, kind, source, time, content: content.text().unwrap_or_default(), line };
        // A new prompt under an index that is taken can only follow a return to that point.
        let is_known = |earlier: &Step<'_>| earlier.time == time && earlier.content == step.content;
        if kind == USER_INPUT && steps.get(&(rewinds, step.index)).is_some_and(|earlier| !is_known(earlier)) {
            rewinds += 1;
        }
        steps.insert((rewinds, step.index), step);
        Some(())
    });
    (steps.into_values().collect(), damage)
}

impl Step<'_> {
    /// The sender and the text of a message from a sub-agent, a parent or a background task.
    pub fn message(&self) -> Option<(&str, &str)> {
        if self.kind != "SYSTEM_MESSAGE" {
            return None;
        }
        let (header, text) = self.content.split_once("content=")?;
        let sender = header.split_once("sender=")?.1.split_whitespace().next()?;
        Some((sender, text.rsplit_once("</SYSTEM_MESSAGE>").map_or(text, |(text, _)| text)))
    }
}

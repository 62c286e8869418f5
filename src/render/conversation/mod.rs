//! A session's conversation, for a terminal, as Markdown and as HTML.

pub mod brief;
pub mod html;
pub mod markdown;
pub mod prose;
pub mod terminal;
pub mod wording;

use std::io::{self, Write};

use super::{Style, Value};
use crate::insights::conversation::TurnSummary;

/// An outline for the formats that cannot nest.
pub fn outline_rows(out: &mut dyn Write, style: Style, outline: &[TurnSummary]) -> io::Result<()> {
    let row = |turn: &TurnSummary| -> Vec<Value> {
        let TurnSummary { number, time, prompt, reply, tool_calls, errors, undone, .. } = turn.clone();
        vec![number.into(), time.into(), prompt.into(), reply.into(), tool_calls.into(), errors.into(), undone.into()]
    };
    let columns = ["number", "time", "prompt", "reply", "tool_calls", "errors", "undone"];
    super::rows(out, style, &columns, &outline.iter().map(row).collect::<Vec<_>>())
}

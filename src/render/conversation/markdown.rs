//! A conversation as a Markdown document. Tool traffic is folded with `<details>`, which GitHub and most viewers know.

use std::io::{self, Write};

use super::{prose, wording};
use crate::agents::PassageKind;
use crate::insights::conversation::{Call, Conversation, Entry, Extent, Message, TurnSummary};
use crate::render::markdown::escaped;
use crate::render::one_line;

const SUMMARY_WIDTH: usize = 100;

pub fn document(out: &mut dyn Write, conversation: &Conversation) -> io::Result<()> {
    let head = &conversation.head;
    writeln!(out, "# {}\n\n- **session** {}", escaped(&wording::title(head)), escaped(&head.session_id))?;
    for (label, text) in wording::facts(head) {
        writeln!(out, "- **{label}** {}", escaped(&text))?;
    }
    if conversation.extent == Extent::Outline {
        for turn in &conversation.outline {
            heading(out, turn)?;
            for (speaker, text) in [("User", &turn.prompt), ("Assistant", &turn.reply)] {
                text.iter().try_for_each(|text| writeln!(out, "\n**{speaker}:** {}", escaped(text)))?;
            }
        }
    }
    for turn in &conversation.turns {
        heading(out, &turn.summary)?;
        entries(out, &turn.entries)?;
    }
    let caveats = wording::caveats(conversation);
    if caveats.is_empty() { Ok(()) } else { writeln!(out, "\n---\n\n*{}*", caveats.join(" ")) }
}

fn heading(out: &mut dyn Write, turn: &TurnSummary) -> io::Result<()> {
    writeln!(out, "\n## {}{}", wording::turn_name(turn), if turn.undone { " (undone)" } else { "" })?;
    let facts = wording::turn_facts(turn);
    if facts.is_empty() { Ok(()) } else { writeln!(out, "\n*{facts}*") }
}

fn entries(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    entries.iter().try_for_each(|entry| match entry {
        Entry::Message(said) => message(out, said).and_then(|()| breaches(out, said)),
        Entry::Call(made) => call(out, made).and_then(|()| breaches(out, &made.message)),
        Entry::SubAgent(agent) => {
            let summary = format!("Sub-agent {}: {}", agent.id, wording::sub_agent_facts(agent));
            folded(out, &summary, false, |out| self::entries(out, &agent.entries))
        }
    })
}

fn message(out: &mut dyn Write, message: &Message) -> io::Result<()> {
    let text = &message.text;
    match message.kind {
        PassageKind::Prompt | PassageKind::Instruction => {
            let quoted: String = text.lines().map(|line| format!("> {line}  \n")).collect();
            let speaker = if message.kind == PassageKind::Prompt { "User" } else { "Instruction" };
            writeln!(out, "\n**{speaker}**\n\n{}", prose::defused(&quoted))
        }
        PassageKind::Reply => writeln!(out, "\n**Assistant**\n\n{}", prose::defused(text)),
        PassageKind::Thinking => folded(out, "Thinking", false, |out| writeln!(out, "\n{}", prose::defused(text))),
        _ => folded(out, "Result", false, |out| block(out, text, "text")),
    }
}

fn breaches(out: &mut dyn Write, message: &Message) -> io::Result<()> {
    wording::breaches(message).iter().try_for_each(|text| writeln!(out, "\n> ✗ {}", escaped(text)))
}

fn call(out: &mut dyn Write, call: &Call) -> io::Result<()> {
    let failure = call.result.as_ref().and_then(wording::failure);
    let ending = failure.map(|word| format!(" ({word})")).unwrap_or_default();
    let summary = format!("{} {}{ending}", call.tool(), one_line(&call.subject, SUMMARY_WIDTH));
    folded(out, &summary, !call.diffs.is_empty() && failure.is_none(), |out| {
        if call.message.command.is_some() || (call.diffs.is_empty() && !summary.contains(&call.subject)) {
            block(out, &call.subject, if call.message.command.is_some() { "sh" } else { "text" })?;
        }
        block(out, &call.arguments.iter().map(wording::argument).collect::<Vec<_>>().join("\n"), "text")?;
        for diff in &call.diffs {
            let lines: Vec<String> = diff.lines.iter().map(wording::diff_line).collect();
            block(out, &format!("--- {0}\n+++ {0}\n{1}", diff.file, lines.join("\n")), "diff")?;
        }
        // The result of an edit that worked only repeats the diff.
        let result = call.result.iter().filter(|_| call.diffs.is_empty() || failure.is_some());
        result.into_iter().try_for_each(|result| block(out, &result.text, "text"))
    })
}

fn block(out: &mut dyn Write, text: &str, language: &str) -> io::Result<()> {
    if text.trim().is_empty() { Ok(()) } else { writeln!(out, "\n{}", prose::fenced(text, language)) }
}

fn folded(
    out: &mut dyn Write,
    summary: &str,
    is_open: bool,
    body: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let summary = one_line(summary, usize::MAX).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    writeln!(out, "\n<details{}><summary>{}</summary>", if is_open { " open" } else { "" }, summary.trim_end())?;
    body(out)?;
    writeln!(out, "\n</details>")
}

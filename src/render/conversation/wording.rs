//! The phrases that every format uses for a session, a turn and a call.

use crate::agents::{Failure, PassageKind};
use crate::formats::local_time;
use crate::insights::conversation::{Conversation, DiffLine, Entry, Extent, Head, Message, SubAgent, TurnSummary};
use crate::render::masks::secrets_masked;
use crate::render::money;

pub fn title(head: &Head) -> String {
    head.title.clone().unwrap_or_else(|| format!("Session {}", head.short_id))
}

/// What is known of a session, under a label each. Its path is left out, which means nothing on another machine.
pub fn facts(head: &Head) -> Vec<(&'static str, String)> {
    let counts = [
        (head.user_messages, "prompt", "prompts"),
        (head.assistant_messages, "reply", "replies"),
        (head.tool_calls, "tool call", "tool calls"),
        (head.errors, "error", "errors"),
    ];
    let tokens = [
        (head.input_tokens, "input"),
        (head.cached_tokens, "cached"),
        (head.cache_write_tokens, "cache writes"),
        (head.output_tokens, "output"),
    ];
    let facts = [
        ("project", joined([head.project.clone(), head.branch.clone()], " on ")),
        ("agent", joined([head.agent.clone(), head.model.clone()], ", ")),
        ("time", time(head)),
        ("counts", joined(counts.map(|(count, one, many)| Some(counted(count?, one, many))), ", ")),
        ("tokens", joined(tokens.map(|(count, label)| Some(format!("{} {label}", grouped(count?)))), ", ")),
        ("cost", cost(head)),
        ("skills", head.skills.join(", ")),
        ("tools", head.tools.join(", ")),
    ];
    facts.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

fn time(head: &Head) -> String {
    let span =
        joined([&head.started_at, &head.ended_at].map(|time| time.as_deref().map(local_time::or_unchanged)), " to ");
    let zone = head.ended_at.as_deref().and_then(local_time::zone);
    let active = head.active_minutes.map(|minutes| format!("({minutes:.0} min active)"));
    joined([Some(span), zone, active], " ")
}

fn cost(head: &Head) -> String {
    match (head.cost_usd, head.unpriced_requests.unwrap_or_default()) {
        (None, 0) => String::new(),
        (None, _) => "unknown: its requests have no price".into(),
        (Some(dollars), 0) if head.lower_bound == Some(1) => {
            format!("at least {} (estimated; some tokens were not recorded)", money(dollars, false))
        }
        (Some(dollars), 0) => format!("{} (estimated)", money(dollars, false)),
        (Some(dollars), unpriced) => {
            format!("at least {} (estimated; requests with no price: {unpriced})", money(dollars, false))
        }
    }
}

/// Says what an export leaves out, and what was masked in it.
pub fn caveats(conversation: &Conversation) -> Vec<String> {
    let Conversation { turns, outline, .. } = conversation;
    let part = match (conversation.extent, turns.first().zip(turns.last()), outline.last()) {
        (Extent::Passage, ..) => conversation.line.map(|line| format!("This is line {line} with its neighbours.")),
        (Extent::SubAgent, ..) => Some("This is the work of one sub-agent.".into()),
        (Extent::Turns, Some((first, last)), Some(end)) if turns.len() < outline.len() => {
            Some(match (first.summary.number, last.summary.number) {
                (first, last) if first == last => format!("This is turn {first} of {}.", end.number),
                (first, last) => format!("These are turns {first} to {last} of {}.", end.number),
            })
        }
        _ => None,
    };
    let masked = conversation.masked.map(|count| format!("{}. Masking can miss some.", secrets_masked(count)));
    let thinking = if conversation.lacks_thinking { Some("Thinking is left out.".to_owned()) } else { None };
    part.into_iter().chain(thinking).chain(masked).collect()
}

pub fn turn_name(turn: &TurnSummary) -> String {
    if turn.number == 0 { "Before the first turn".into() } else { format!("Turn {}", turn.number) }
}

/// When a turn began, and how much happened in it.
pub fn turn_facts(turn: &TurnSummary) -> String {
    let facts = [
        turn.time.as_deref().and_then(local_time::to_the_minute),
        turn.active_minutes.filter(|&minutes| minutes >= 1.0).map(|minutes| format!("{minutes:.0} min")),
        (turn.number == 0).then(|| counted(turn.messages as i64, "message", "messages")),
        (turn.tool_calls > 0).then(|| counted(turn.tool_calls, "call", "calls")),
        (turn.errors > 0).then(|| format!("{} failed", turn.errors)),
        turn.interrupted.then(|| "interrupted".to_owned()),
        damage(&turn.damaged_lines),
    ];
    joined(facts, " · ")
}

fn damage(lines: &[u32]) -> Option<String> {
    match lines {
        [] => None,
        [line] => Some(format!("line {line} is damaged and was not read")),
        [first, ..] => Some(format!("{} lines, from line {first} on, are damaged and were not read", lines.len())),
    }
}

/// How a call ended, if it did not work.
pub fn failure(result: &Message) -> Option<&'static str> {
    match result.failure {
        Some(Failure::Rejection) => Some("refused"),
        Some(Failure::Cancellation) => Some("cancelled"),
        Some(Failure::Hook) => Some("refused by a hook"),
        Some(Failure::Error) => Some("failed"),
        None => result.is_error.then_some("failed"),
    }
}

pub fn sub_agent_facts(agent: &SubAgent) -> String {
    let messages: Vec<&Message> = agent.entries.iter().flat_map(Entry::messages).collect();
    let calls = messages.iter().filter(|message| message.kind == PassageKind::Call).count();
    format!("{}, {}", counted(messages.len() as i64, "message", "messages"), counted(calls as i64, "call", "calls"))
}

/// A line as a unified diff has it.
pub fn diff_line(line: &DiffLine) -> String {
    match line {
        DiffLine::Kept(text) => format!(" {text}"),
        DiffLine::Added(text) => format!("+{text}"),
        DiffLine::Removed(text) => format!("-{text}"),
        DiffLine::Gap => "@@".into(),
    }
}

/// An argument after its name. One of several lines starts below it.
pub fn argument((name, value): &(String, String)) -> String {
    match name.as_str() {
        "" => value.clone(),
        _ if value.contains('\n') => format!("{name}:\n{value}"),
        _ => format!("{name}: {value}"),
    }
}

fn counted(count: i64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(count), if count == 1 { one } else { many })
}

/// A number with commas between its thousands.
pub fn grouped(count: i64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

fn joined<const N: usize>(parts: [Option<String>; N], separator: &str) -> String {
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

/// A line for each rule that a call or a reply broke.
pub fn breaches(message: &Message) -> Vec<String> {
    message.breaches.iter().map(|it| format!("Broke the rule {}: {} ({})", it.rule, it.says, it.detail)).collect()
}

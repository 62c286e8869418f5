//! The fields of a new observation, or of a new finding, that follow from the passage that it cites.

use super::New;
use super::compose::shortened;
use crate::author::trace::draft::Finding;
use crate::formats::header::is_printable;
use crate::formats::local_time;
use crate::insights::citation::{Citation, Event, mention};
use crate::insights::themes::Recurrence;

/// Fewer words, such as "no" or "continue", state nothing.
const MIN_TITLE_BYTES: usize = 12;
const MAX_TITLE_CHARS: usize = 90;
const MAX_QUOTE_CHARS: usize = 1000;
const MAX_REQUEST_CHARS: usize = 200;
const MAX_EVENTS: usize = 5;

impl New {
    /// Adds the evidence to the body and the context, and gives it a title if it has none.
    pub fn cite(&mut self, citation: &Citation) {
        if self.title.is_empty() {
            self.title = cited_title(citation).unwrap_or_default();
        }
        self.session_context = Some(context(citation, self.session_context.as_deref()));
        let opening = match self.body.trim_end() {
            "" => "**Issue:**".to_owned(),
            given => format!("{given}\n\n**Evidence:**"),
        };
        self.body = format!("{opening} {}", account(citation));
    }
}

impl Finding {
    /// Adds the evidence to the finding, and the session to its provenance. Returns a title for it, if there is one.
    pub fn cite(&mut self, citation: &Citation) -> Option<String> {
        let add = |given: &mut Option<String>, text: String| {
            *given = Some(given.iter().cloned().chain([text]).collect::<Vec<_>>().join("\n\n"));
        };
        add(&mut self.finding, account(citation));
        add(&mut self.provenance, context(citation, None));
        cited_title(citation)
    }
}

/// A theme's sentence, where the passage is the one that states it. Else what the first event with words gives.
fn cited_title(citation: &Citation) -> Option<String> {
    let event = citation.events.iter().find(|event| event.text.is_some()).or(citation.events.first())?;
    match &citation.theme {
        Some(Recurrence { words, .. }) if event.kind != "loop" && event.text.as_ref()?.contains(words) => {
            let title = if words.len() < MIN_TITLE_BYTES { &format!("The user keeps saying: {words}") } else { words };
            Some(excerpt(title, MAX_TITLE_CHARS))
        }
        _ => title(event),
    }
}

/// What happened, and how often.
fn account(citation: &Citation) -> String {
    let mut paragraphs: Vec<String> = citation.events.iter().take(MAX_EVENTS).flat_map(evidence).collect();
    let source = format!("({})", mention(&citation.reference));
    match citation.events.len() {
        0 => paragraphs.push(format!("Seen in a session {source}.")),
        count if count > MAX_EVENTS => {
            paragraphs.push(format!("The session has {} more {source}.", count - MAX_EVENTS))
        }
        _ => {}
    }
    if let Some(Recurrence { times, sessions, reference, .. }) = &citation.theme {
        let [times, sessions] = [(times, "time"), (sessions, "session")]
            .map(|(&count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        paragraphs.push(format!("It has come up {times} in {sessions} ({}).", mention(reference)));
    }
    paragraphs.join("\n\n")
}

/// The person's own words state the friction best. What the agent said states none.
fn title(event: &Event) -> Option<String> {
    let call = event.subject.as_deref().or(event.tool.as_deref()).unwrap_or("A call");
    let title = match (event.kind.as_str(), event.text.as_deref().filter(|text| text.len() >= MIN_TITLE_BYTES)) {
        ("loop", _) => format!("{} fails again and again", excerpt(call, MAX_TITLE_CHARS / 2)),
        ("interrupt" | "rejection" | "correction" | "prompt" | "error", Some(text)) => text.to_owned(),
        ("rejection", None) => format!("The user refused {call}"),
        ("interrupt", None) => format!("The user stopped: {}", event.request.as_deref()?),
        ("correction", None) => format!("The user corrected: {}", event.request.as_deref()?),
        _ => return None,
    };
    Some(excerpt(&title, MAX_TITLE_CHARS))
}

fn context(citation: &Citation, given: Option<&str>) -> String {
    let facts = [
        citation.agent.clone(),
        citation.time.as_deref().map(|time| local_time::day(time).to_string()),
        citation.branch.as_ref().map(|branch| format!("branch {}", excerpt(branch, MAX_TITLE_CHARS))),
        Some(format!("obs show {}", citation.reference)),
    ];
    let title = citation.title.as_deref().map(|title| excerpt(title, MAX_REQUEST_CHARS));
    let doing = given.or(title.as_deref()).unwrap_or("A session");
    format!("{doing} ({})", facts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// A sentence on what happened, and then what was said as a block quote, in which no line can pass for a field
/// or for the heading of another entry.
fn evidence(event: &Event) -> Vec<String> {
    let call = event.subject.as_deref().or(event.tool.as_deref()).map(|call| code(&excerpt(call, MAX_REQUEST_CHARS)));
    let what = match (event.kind.as_str(), call) {
        ("rejection", call) => format!("The user refused {}", call.as_deref().unwrap_or("a call")),
        ("interrupt", call) => format!("The user stopped {}", call.as_deref().unwrap_or("the agent")),
        ("loop", call) => format!("{} failed the same way three times", call.as_deref().unwrap_or("A call")),
        ("error", call) => format!("{} failed", call.as_deref().unwrap_or("A call")),
        ("correction", _) => "The user corrected the agent".to_owned(),
        ("prompt", _) => "The user said".to_owned(),
        _ => "The transcript has".to_owned(),
    };
    let skill = event.skill.as_ref().map(|skill| format!(" while the skill {} was in use", code(skill)));
    let end = if event.text.is_some() { ':' } else { '.' };
    let sentence = format!("{what}{} ({}){end}", skill.unwrap_or_default(), mention(&event.reference));
    let request = event.request.as_deref().map(|text| format!("The request was: {}", excerpt(text, MAX_REQUEST_CHARS)));
    [Some(sentence), event.text.as_deref().map(block_quote), request].into_iter().flatten().collect()
}

fn block_quote(text: &str) -> String {
    let quoted = |line: &str| format!("> {}", printable(line)).trim_end().to_owned();
    shortened(text.trim(), MAX_QUOTE_CHARS).lines().map(quoted).collect::<Vec<_>>().join("\n")
}

fn code(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// The start of a text, on one line.
fn excerpt(text: &str, max_chars: usize) -> String {
    shortened(&printable(text).split_whitespace().collect::<Vec<_>>().join(" "), max_chars)
}

fn printable(text: &str) -> String {
    text.chars().map(|c| if !c.is_control() && is_printable(c.encode_utf8(&mut [0; 4])) { c } else { ' ' }).collect()
}

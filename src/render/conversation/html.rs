//! A conversation as HTML: one file that needs no network, or fragments for a page that a server puts together.
//!
//! There is no script and no `style` attribute. A turn's anchor is `turn-3`, and a message's is its own `anchor`.
//! The fragments need [`STYLESHEET`], and the colour variables of `html/theme.css`.

use std::io::Write;
use std::sync::LazyLock;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use serde::Serialize;

use super::{prose, wording};
use crate::agents::PassageKind;
use crate::formats::local_time;
use crate::insights::conversation::{Call, Conversation, Diff, Entry, Extent, Head, Message, SubAgent, TurnSummary};
use crate::render::{one_line, plain};

pub const STYLESHEET: &str = include_str!("conversation.css");

/// A longer diff waits behind a click.
const MAX_OPEN_DIFF_LINES: usize = 40;
const SUMMARY_WIDTH: usize = 200;
/// How much is shown of a message that is left to another page.
const OPENING_BYTES: usize = 4000;

/// Says what is too long for a page, and where it is. By default nothing is, as in a file.
pub trait Abridger {
    fn message(&self, _: &Message) -> Option<String> {
        None
    }

    fn sub_agent(&self, _: &SubAgent) -> Option<String> {
        None
    }
}

impl Abridger for () {}

/// A template whose name ends in `.html` escapes every value that it prints.
static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    for (name, source) in [
        ("conversation.html", include_str!("conversation.html")),
        ("export.html", include_str!("export.html")),
        ("turn.html", r#"{% from "conversation.html" import turn %}{{ turn(view) }}"#),
        ("facts.html", r#"{% from "conversation.html" import fact_list %}{{ fact_list(facts) }}"#),
        ("theme.css", include_str!("../html/theme.css")),
        ("conversation.css", STYLESHEET),
    ] {
        environment.add_template(name, source).expect("the templates are valid");
    }
    environment.add_filter("markdown", |text: &str| Value::from_safe_string(prose::to_html(text)));
    environment
});

/// A whole page.
pub fn document(out: &mut dyn Write, conversation: &Conversation) -> Result<()> {
    let summaries: Vec<&TurnSummary> = match conversation.extent {
        Extent::Outline => conversation.outline.iter().collect(),
        _ => conversation.turns.iter().map(|turn| &turn.summary).collect(),
    };
    let outline: Vec<_> = summaries.into_iter().map(Heading::new).collect();
    let turns = conversation.turns.iter().map(|turn| turn_part(&turn.summary, &turn.entries, 1, 1, &()));
    let values = context! {
        title => wording::title(&conversation.head),
        session_id => conversation.head.session_id.as_str(),
        facts => facts(&conversation.head).map(Value::from_safe_string)?,
        turns => turns.collect::<Result<String>>().map(Value::from_safe_string)?,
        outline => Serde(outline),
        is_outline => conversation.extent == Extent::Outline,
        caveats => wording::caveats(conversation).join(" "),
    };
    Ok(writeln!(out, "{}", render("export.html", values)?)?)
}

/// A turn as an `<article>`, or the part `number` of `count` of one that is too long for a page. The message in focus
/// has the class `focus`, and whatever holds it is open.
pub fn turn_part(
    turn: &TurnSummary,
    entries: &[Entry],
    number: usize,
    count: usize,
    abridger: &dyn Abridger,
) -> Result<String> {
    let mut heading = Heading::new(turn);
    if count > 1 {
        heading.name += &format!(", part {number} of {count}");
    }
    if number > 1 {
        heading.anchor += &format!("-{number}");
    }
    let view = context! { heading => Serde(heading), blocks => Serde(blocks(entries, abridger)) };
    render("turn.html", context! { view })
}

/// A session's project, agent, time, counts and cost, as a `<dl>`.
pub fn facts(head: &Head) -> Result<String> {
    render("facts.html", context! { facts => Serde(wording::facts(head)) })
}

fn render(template: &str, values: Value) -> Result<String> {
    // A slash needs no escape in text or in a quoted attribute, and with one, `grep` would find no path in the file.
    Ok(plain(&TEMPLATES.get_template(template)?.render(values)?).replace("&#x2f;", "/"))
}

#[derive(Serialize)]
struct Heading<'a> {
    #[serde(flatten)]
    turn: &'a TurnSummary,
    name: String,
    facts: String,
    anchor: String,
}

impl<'a> Heading<'a> {
    fn new(turn: &'a TurnSummary) -> Self {
        Self {
            turn,
            name: wording::turn_name(turn),
            facts: wording::turn_facts(turn),
            anchor: format!("turn-{}", turn.number),
        }
    }
}

/// What was said, or all the steps between two such things.
#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Block<'a> {
    Said { speaker: &'static str, message: Text<'a>, is_markdown: bool },
    Steps { steps: Vec<Step<'a>> },
}

/// One folded row.
#[derive(Default, Serialize)]
struct Step<'a> {
    kind: &'static str,
    name: &'a str,
    summary: String,
    anchor: Option<String>,
    in_focus: bool,
    is_open: bool,
    failure: Option<&'static str>,
    breaches: Vec<String>,
    /// The whole of the subject, which the summary may cut.
    input: Option<&'a str>,
    arguments: &'a [(String, String)],
    diffs: &'a [Diff],
    output: Option<Text<'a>>,
    thought: Option<Text<'a>>,
    blocks: Vec<Block<'a>>,
    /// Where all of a long call is, or the blocks of a long sub-agent.
    whole: Option<String>,
}

#[derive(Serialize)]
struct Text<'a> {
    anchor: &'a str,
    in_focus: bool,
    clock: Option<String>,
    breaches: Vec<String>,
    text: &'a str,
    /// Where all of it is, if `text` is only its opening.
    whole: Option<String>,
}

impl<'a> Text<'a> {
    fn new(message: &'a Message, abridger: &dyn Abridger) -> Self {
        let (text, whole) = (message.text.trim_end(), abridger.message(message));
        let time = message.time.as_deref().and_then(local_time::to_the_minute);
        let clock = time.and_then(|time| Some(time.split_once(' ')?.1.to_owned()));
        Self {
            anchor: &message.anchor,
            in_focus: message.in_focus,
            clock,
            breaches: wording::breaches(message),
            text: if whole.is_some() { &text[..text.floor_char_boundary(OPENING_BYTES)] } else { text },
            whole,
        }
    }
}

fn blocks<'a>(entries: &'a [Entry], abridger: &dyn Abridger) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for entry in entries {
        let step = match entry {
            Entry::Message(message) if matches!(message.kind, PassageKind::Thinking | PassageKind::Result) => {
                message_step(message, abridger)
            }
            Entry::Message(message) => {
                let is_markdown = message.kind == PassageKind::Reply || prose::looks_like_markdown(&message.text);
                let (speaker, message) = (message.kind.name(), Text::new(message, abridger));
                blocks.push(Block::Said { speaker, message, is_markdown });
                continue;
            }
            Entry::Call(call) => call_step(call, abridger),
            Entry::SubAgent(agent) => {
                let whole = abridger.sub_agent(agent);
                Step {
                    kind: "sub-agent",
                    name: "Sub-agent",
                    anchor: agent.anchor(),
                    summary: format!("{}: {}", agent.id, wording::sub_agent_facts(agent)),
                    blocks: if whole.is_some() { Vec::new() } else { self::blocks(&agent.entries, abridger) },
                    whole,
                    ..Step::default()
                }
            }
        };
        let step = Step { is_open: step.is_open || entry.has_focus(), ..step };
        match blocks.last_mut() {
            Some(Block::Steps { steps }) => steps.push(step),
            _ => blocks.push(Block::Steps { steps: vec![step] }),
        }
    }
    blocks
}

fn message_step<'a>(message: &'a Message, abridger: &dyn Abridger) -> Step<'a> {
    let summary = one_line(&message.text[..message.text.floor_char_boundary(4 * SUMMARY_WIDTH)], SUMMARY_WIDTH);
    let step = Step { kind: message.kind.name(), summary, ..Step::default() };
    if message.kind == PassageKind::Thinking {
        let (anchor, thought) = (Some(message.anchor.clone()), Some(Text::new(message, abridger)));
        Step { name: "Thinking", anchor, in_focus: message.in_focus, thought, ..step }
    } else {
        Step { name: "Result", failure: wording::failure(message), output: Some(Text::new(message, abridger)), ..step }
    }
}

fn call_step<'a>(call: &'a Call, abridger: &dyn Abridger) -> Step<'a> {
    let failure = call.result.as_ref().and_then(wording::failure);
    let about =
        if call.subject.is_empty() { call.arguments.first().map_or("", |(_, value)| value) } else { &call.subject };
    let summary = one_line(about, SUMMARY_WIDTH);
    let diff_lines: usize = call.diffs.iter().map(|diff| diff.lines.len()).sum();
    // The result of an edit that worked only repeats the diff, so just its anchor is kept.
    let output = call.result.as_ref().map(|result| Text::new(result, abridger)).map(|output| {
        let is_redundant = diff_lines > 0 && failure.is_none() && !output.in_focus;
        if is_redundant { Text { text: "", whole: None, ..output } } else { output }
    });
    Step {
        kind: "call",
        name: call.tool(),
        anchor: Some(call.message.anchor.clone()),
        whole: abridger.message(&call.message),
        in_focus: call.message.in_focus,
        is_open: failure.is_none() && (1..=MAX_OPEN_DIFF_LINES).contains(&diff_lines),
        failure,
        input: Some(call.subject.as_str()).filter(|subject| diff_lines == 0 && !subject.is_empty()),
        breaches: wording::breaches(&call.message),
        arguments: &call.arguments,
        diffs: &call.diffs,
        output,
        summary,
        ..Step::default()
    }
}

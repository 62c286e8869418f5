//! A conversation as text. What people and the model said is given whole. Thinking and the traffic of tools are
//! abridged, except on the line that was asked for, and each call has the ref that shows all of it.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::wording;
use crate::agents::PassageKind;
use crate::formats::local_time;
use crate::insights::conversation::{Call, Conversation, Diff, DiffLine, Entry, Extent, Head, Message, TurnSummary};
use crate::render::text::cut;
use crate::render::{Ink, Style, one_line, plain, wrap};

/// The lines that an abridged text keeps at each end. Errors are what people come for, so they get more.
const LINES_AT_EACH_END: usize = 2;
const ERROR_LINES_AT_EACH_END: usize = 5;
const INPUT_LINES_AT_EACH_END: usize = 5;
const DIFF_LINES_AT_EACH_END: usize = 12;
/// Where no terminal sets a width, an abridged line is cut here.
const MAX_LINE_WIDTH: usize = 300;
const CUT_SUBJECT_WIDTH: usize = 100;
const MIN_ROOM: usize = 16;
const OUTPUT: &str = "    │ ";
/// Arguments of up to this many bytes share a line.
const SHORT_ARGUMENT: usize = 30;
const TAB: &str = "    ";

/// How much is said of calls and thinking.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Abridged,
    /// A line for each call, and no thinking.
    Headings,
    /// Only prompts and replies.
    Prose,
}

pub fn write(out: &mut dyn Write, style: Style, conversation: &Conversation, detail: Detail) -> io::Result<()> {
    let head = &conversation.head;
    if conversation.extent == Extent::Head {
        let time = head.started_at.as_deref().map(local_time::or_unchanged);
        let parts = [Some(format!("session:{}", head.session_id)), time, head.project.clone(), head.title.clone()];
        let line = parts.into_iter().flatten().collect::<Vec<_>>().join("  ");
        return writeln!(out, "{}", one_line(&line, style.width.unwrap_or(usize::MAX)));
    }
    let mut writer = Writer { out, style, head, detail };
    writer.head()?;
    if conversation.extent == Extent::Outline {
        conversation.outline.iter().try_for_each(|turn| writer.outline(turn))?;
    }
    let last = conversation.outline.last().map_or(0, |turn| turn.number);
    for turn in &conversation.turns {
        writer.rule(&turn.summary, last)?;
        writer.entries(&turn.entries)?;
    }
    match &head.resume {
        Ok(resume) => writeln!(out, "\n{} {}", Ink::Faint.on("To resume:", style), plain(&resume.to_string())),
        Err(_) => Ok(()),
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    style: Style,
    head: &'a Head,
    detail: Detail,
}

impl Writer<'_> {
    fn head(&mut self) -> io::Result<()> {
        let Head { session_id, title, path, .. } = self.head;
        let (name, title) = (format!("session:{session_id}"), title.as_deref().unwrap_or_default());
        let heading = one_line(&format!("{name}  {title}"), usize::MAX);
        match self.style.width {
            // A title is often the start of a long prompt, and is worth one line at most.
            Some(width) if heading.trim_end().width() > width => {
                self.wrapped("", "", &name, Some(Ink::Bold))?;
                self.line("", &one_line(title, width), Some(Ink::Bold))?;
            }
            _ => self.line("", heading.trim_end(), Some(Ink::Bold))?,
        }
        if let Some(path) = path {
            // Wrapping would keep it from being copied.
            writeln!(self.out, "  path     {}", one_line(path, usize::MAX))?;
        }
        for (label, text) in wording::facts(self.head) {
            self.wrapped(&format!("  {label:<9}"), &" ".repeat(11), &text, None)?;
        }
        Ok(())
    }

    fn outline(&mut self, turn: &TurnSummary) -> io::Result<()> {
        let undone = if turn.undone { Ink::Removed.on("  undone", self.style) } else { String::new() };
        let name = Ink::Bold.on(&wording::turn_name(turn), self.style);
        writeln!(self.out, "\n{name}  {}{undone}", Ink::Faint.on(&wording::turn_facts(turn), self.style))?;
        for (mark, text, ink) in [("> ", &turn.prompt, Some(Ink::Prompt)), ("  ", &turn.reply, None)] {
            text.iter().try_for_each(|text| self.line(mark, &one_line(text, self.room(mark)), ink))?;
        }
        Ok(())
    }

    fn rule(&mut self, turn: &TurnSummary, last: u32) -> io::Result<()> {
        let of = if turn.number > 0 { format!(" of {last}") } else { String::new() };
        let undone = if turn.undone { " (undone)" } else { "" };
        let text = format!("── {}{of}{undone} ── {} ", wording::turn_name(turn), wording::turn_facts(turn));
        let rest = "─".repeat(self.style.width.unwrap_or(0).min(MAX_LINE_WIDTH).saturating_sub(text.width()));
        writeln!(self.out)?;
        self.wrapped("", "", &(text + &rest), Some(if turn.undone { Ink::Removed } else { Ink::Bold }))
    }

    fn entries(&mut self, entries: &[Entry]) -> io::Result<()> {
        let mut follows_call = false;
        for entry in entries {
            let is_prose = matches!(entry, Entry::Message(message)
                if matches!(message.kind, PassageKind::Prompt | PassageKind::Instruction | PassageKind::Reply));
            let is_shown = match self.detail {
                Detail::Abridged => true,
                Detail::Headings => is_prose || !matches!(entry, Entry::Message(_)),
                Detail::Prose => is_prose,
            };
            if !is_shown {
                continue;
            }
            if is_prose || !follows_call {
                writeln!(self.out)?;
            }
            follows_call = !is_prose;
            match entry {
                Entry::Message(message) => {
                    self.message(message)?;
                    self.breaches(message)?;
                }
                Entry::Call(call) => self.call(call, entry.has_focus())?,
                Entry::SubAgent(agent) => {
                    let (facts, session) = (wording::sub_agent_facts(agent), &self.head.short_id);
                    self.wrapped(
                        "  ↳ ",
                        "    ",
                        &format!("sub-agent {session}/{}: {facts}", agent.id),
                        Some(Ink::Place),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn message(&mut self, message: &Message) -> io::Result<()> {
        let Message { text, in_focus, kind, .. } = message;
        if *in_focus && *kind != PassageKind::Result && *kind != PassageKind::Thinking {
            self.heading(kind.name(), "", None, message, true)?;
        }
        match kind {
            PassageKind::Prompt => self.wrapped("> ", "> ", text, Some(Ink::Prompt)),
            PassageKind::Instruction => self.wrapped("> ", "> ", text, None),
            PassageKind::Reply => self.wrapped("", "", text, None),
            PassageKind::Thinking if !in_focus => {
                let start = one_line(text, self.room(&format!("  • thinking   {}", self.short_ref(message))));
                self.heading(kind.name(), &start, None, message, false).map(drop)
            }
            _ => {
                self.heading(kind.name(), "", wording::failure(message), message, *in_focus)?;
                self.output(message, *in_focus)
            }
        }
    }

    fn breaches(&mut self, message: &Message) -> io::Result<()> {
        wording::breaches(message).iter().try_for_each(|text| self.wrapped("  ✗ ", "    ", text, Some(Ink::Removed)))
    }

    fn call(&mut self, call: &Call, in_focus: bool) -> io::Result<()> {
        let failure = call.result.as_ref().and_then(wording::failure);
        let prompt = if call.message.command.is_some() { "$ " } else { "" };
        let subject = format!("{prompt}{}", call.subject);
        let (added, removed) = call.diffs.iter().fold((0, 0), |sum, diff| (sum.0 + diff.added, sum.1 + diff.removed));
        let name =
            if call.diffs.is_empty() { call.tool().into() } else { format!("{} +{added} -{removed}", call.tool()) };
        let is_whole = self.heading(&name, &subject, failure, &call.message, in_focus)?;
        self.breaches(&call.message)?;
        if self.detail != Detail::Abridged {
            return Ok(());
        }
        // A command's other arguments only describe it or limit its time.
        let arguments = call.arguments.iter().filter(|_| in_focus || prompt.is_empty()).map(wording::argument);
        let (long, short): (Vec<String>, Vec<String>) =
            arguments.partition(|text| text.len() > SHORT_ARGUMENT || text.contains('\n'));
        let input: Vec<String> = (!is_whole)
            .then_some(subject)
            .into_iter()
            .chain([short.join(", ")])
            .chain(long)
            .filter(|text| !text.is_empty())
            .collect();
        self.abridged("    ", &input.join("\n"), (!in_focus).then_some(INPUT_LINES_AT_EACH_END), None)?;
        call.diffs.iter().try_for_each(|diff| self.diff(diff, call.diffs.len() > 1, in_focus))?;
        let Some(result) = &call.result else { return Ok(()) };
        match result.text.lines().count() {
            _ if in_focus || failure.is_some() || !prompt.is_empty() && call.diffs.is_empty() => {
                self.output(result, in_focus)
            }
            // The result of an edit only repeats the diff, and the ends of a file or of a list say nothing.
            _ if !call.diffs.is_empty() => Ok(()),
            lines if lines > 2 * LINES_AT_EACH_END + 1 => {
                self.line(OUTPUT, &format!("[{lines} lines]"), Some(Ink::Faint))
            }
            _ => self.output(result, false),
        }
    }

    /// One line that ends with the message's ref. It has the subject if that fits, and says whether it did.
    fn heading(
        &mut self,
        name: &str,
        subject: &str,
        failure: Option<&str>,
        message: &Message,
        in_focus: bool,
    ) -> io::Result<bool> {
        let mark = if in_focus { ">> " } else { "  • " };
        let (name, failure) =
            (one_line(name, MAX_LINE_WIDTH), failure.map(|word| format!(" ({word})")).unwrap_or_default());
        let reference = one_line(&self.short_ref(message), usize::MAX);
        let room = self.room(&format!("{mark}{name}{failure}   {reference}"));
        let whole = one_line(subject, usize::MAX);
        let fits = whole.width() <= room && !subject.trim_end().contains('\n');
        let subject = match (fits, self.detail) {
            (false, Detail::Abridged) => String::new(),
            _ => format!(" {}", cut(&whole, if fits { room } else { room.min(CUT_SUBJECT_WIDTH) })),
        };
        let [name, failure, reference] = [(Ink::Bold, name), (Ink::Removed, failure), (Ink::Faint, reference)]
            .map(|(ink, text)| if text.is_empty() { text } else { ink.on(&text, self.style) });
        writeln!(self.out, "{mark}{name}{}{failure}  {reference}", subject.trim_end())?;
        Ok(fits)
    }

    fn short_ref(&self, message: &Message) -> String {
        let is_in_main_file = message.reference.rsplit_once(':').map(|(path, _)| path) == self.head.path.as_deref();
        match &message.agent_id {
            _ if is_in_main_file => format!("{}:{}", self.head.short_id, message.line),
            Some(agent) => format!("{}/{agent}:{}", self.head.short_id, message.line),
            None => message.reference.clone(),
        }
    }

    fn output(&mut self, message: &Message, in_focus: bool) -> io::Result<()> {
        let has_failed = wording::failure(message).is_some();
        let each_end = if has_failed { ERROR_LINES_AT_EACH_END } else { LINES_AT_EACH_END };
        let ink = (!has_failed && !in_focus).then_some(Ink::Faint);
        self.abridged(OUTPUT, &message.text, (!in_focus).then_some(each_end), ink)
    }

    fn diff(&mut self, diff: &Diff, is_named: bool, in_focus: bool) -> io::Result<()> {
        if is_named {
            self.wrapped("    ", "    ", &diff.file, Some(Ink::Bold))?;
        }
        let inked = |line: &DiffLine| match line {
            DiffLine::Added(_) => (wording::diff_line(line), Some(Ink::Added)),
            DiffLine::Removed(_) => (wording::diff_line(line), Some(Ink::Removed)),
            _ => (wording::diff_line(line), Some(Ink::Faint)),
        };
        let lines: Vec<_> = diff.lines.iter().map(inked).collect();
        self.ends("    ", &lines, (!in_focus).then_some(DIFF_LINES_AT_EACH_END))
    }

    fn abridged(&mut self, indent: &str, text: &str, each_end: Option<usize>, ink: Option<Ink>) -> io::Result<()> {
        let lines: Vec<_> = text.trim_end().lines().map(|line| (line, ink)).collect();
        self.ends(indent, &lines, each_end)
    }

    /// This many lines from each end, cut to the width. Without a number, all of every line.
    fn ends(
        &mut self,
        indent: &str,
        lines: &[(impl AsRef<str>, Option<Ink>)],
        each_end: Option<usize>,
    ) -> io::Result<()> {
        let hidden = each_end.map_or(0..0, |each_end| each_end..lines.len().saturating_sub(each_end));
        for (index, (line, ink)) in lines.iter().enumerate() {
            if each_end.is_none() {
                self.wrapped(indent, indent, line.as_ref(), *ink)?;
            } else if hidden.len() < 2 || !hidden.contains(&index) {
                self.line(indent, &cut(&plain(line.as_ref()).replace('\t', TAB), self.room(indent)), *ink)?;
            } else if index == hidden.start {
                self.line(indent, &format!("[{} more lines]", hidden.len()), Some(Ink::Faint))?;
            }
        }
        Ok(())
    }

    /// A text whole, broken between words. The rest of a broken line is indented as its start is.
    fn wrapped(&mut self, first: &str, others: &str, text: &str, ink: Option<Ink>) -> io::Result<()> {
        let (text, mut indent) = (plain(text.trim_end()), first);
        for line in text.split('\n') {
            let Some(room) = self.style.width.map(|width| width.saturating_sub(others.width()).max(MIN_ROOM)) else {
                self.line(std::mem::replace(&mut indent, others), line, ink)?;
                continue;
            };
            let line = line.replace('\t', TAB);
            let (margin, words) = line.split_at((line.len() - line.trim_start_matches(' ').len()).min(room / 2));
            let pieces = if words.is_empty() { vec![""] } else { wrap(words, room - margin.len()) };
            for piece in pieces {
                self.line(std::mem::replace(&mut indent, others), &format!("{margin}{piece}"), ink)?;
            }
        }
        Ok(())
    }

    fn line(&mut self, indent: &str, text: &str, ink: Option<Ink>) -> io::Result<()> {
        match ink {
            _ if text.trim().is_empty() => writeln!(self.out, "{}", indent.trim_end()),
            Some(ink) => writeln!(self.out, "{indent}{}", ink.on(text, self.style)),
            None => writeln!(self.out, "{indent}{text}"),
        }
    }

    /// The columns that are left for a line that may be cut.
    fn room(&self, taken: &str) -> usize {
        self.style.width.map_or(MAX_LINE_WIDTH, |width| width.saturating_sub(taken.width()).max(MIN_ROOM))
    }
}

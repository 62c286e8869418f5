//! `skill-families.md`, which declares groups of related skills.
//!
//! The usual form is `## Name` and then `**Members:** a, b`. People also list the members under the
//! heading, or write `- name: a, b`. Sentences and labelled descriptions declare nothing, and any
//! other line that is not read gets a problem.

use super::names::{is_one_name, name_in, pieces};
use super::{is_placeholder, undecorated};
use crate::formats::markdown::{self, Line};
use crate::formats::{Problem, quote};

const MAX_MEMBERS: usize = 10_000;
const MAX_NAME_CHARS: usize = 200;
const MEMBER_LABELS: [&str; 3] = ["members", "member", "skills"];
/// The labels under which a family is described.
const DESCRIPTION_LABELS: [&str; 7] =
    ["shared", "member-specific", "coherence model", "coherence", "kind", "note", "notes"];

#[derive(Debug, PartialEq, Eq)]
pub struct Family {
    pub name: String,
    pub members: Vec<String>,
}

pub fn parse(text: &str, problems: &mut Vec<Problem>) -> Vec<Family> {
    let mut reader = Reader { room: MAX_MEMBERS, ..Reader::default() };
    let has_content =
        |text: &str| text.contains(char::is_alphanumeric) || text.contains("<!--") || text.contains("-->");
    let is_gap = |line: &Line| line.fenced || !has_content(line.text);
    let lines = markdown::lines(text);
    for paragraph in lines.split(is_gap) {
        let ends_a_sentence =
            |line: &Line| undecorated(line.text).trim_end_matches(')').ends_with(['.', ':', '!', '?']);
        let is_prose = paragraph.iter().any(ends_a_sentence);
        for (index, line) in paragraph.iter().enumerate() {
            if let Err(why) = reader.read(line, index > 0, is_prose) {
                let message = format!("{} {why}", quote(line.text.trim()));
                let problem = Problem::warning(line.number, "unread-family", message);
                problems.push(problem.hint("write `## name` and then `**Members:** a, b`, or `- name: a, b`"));
            }
        }
    }
    reader.families.retain(|family| !family.members.is_empty());
    reader.families
}

/// What the lines before the current one have begun.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Context {
    #[default]
    Nothing,
    /// A heading below the title, under which bare names are members.
    Heading,
    Members,
    Description,
}

#[derive(Default)]
struct Reader {
    /// The last one takes the members that are found.
    families: Vec<Family>,
    context: Context,
    in_comment: bool,
    /// How many more members may be kept.
    room: usize,
}

/// Why a line was not read, as the end of a sentence about it.
type Outcome = Result<(), &'static str>;

impl Reader {
    fn read(&mut self, line: &Line, continues_paragraph: bool, is_prose: bool) -> Outcome {
        if self.in_comment || line.text.trim_start().starts_with("<!--") {
            self.in_comment = !line.text.contains("-->");
            return Ok(());
        }
        if let Some((level, heading)) = line.heading() {
            self.read_heading(level, heading);
            return Ok(());
        }
        let item = list_item(line.text);
        if item.is_none() && !continues_paragraph && matches!(self.context, Context::Members | Context::Description) {
            let awaits_members = self.families.last().is_some_and(|family| family.members.is_empty());
            self.context = if awaits_members { self.context } else { Context::Nothing };
        }
        let text = item.unwrap_or(line.text.trim());
        if let Some(outcome) =
            labelled(text).and_then(|(label, value)| self.read_labelled(label, value, item.is_some()))
        {
            return outcome;
        }
        match self.context {
            Context::Description => Ok(()),
            Context::Members if item.is_some() => self.add(labelled(text).map_or(text, |(member, _)| member)),
            Context::Members if !text.contains("**") => self.add(text),
            Context::Heading if count_names(text) >= if item.is_some() { 1 } else { 2 } => self.add(text),
            _ if is_prose && item.is_none() && !text.starts_with('|') => Ok(()),
            _ => Err("is not read as a family or as its members"),
        }
    }

    fn read_heading(&mut self, level: usize, heading: &str) {
        let name = family_name(heading);
        if is_among(&name, &["members"]) {
            self.context = Context::Members;
        } else if level > 2 && is_among(&name, &DESCRIPTION_LABELS) {
            self.context = Context::Description;
        } else {
            self.start(name, if level > 1 { Context::Heading } else { Context::Nothing });
        }
    }

    /// `None` if the label means nothing here.
    fn read_labelled(&mut self, label: &str, value: &str, is_item: bool) -> Option<Outcome> {
        if is_among(name_in(label), &MEMBER_LABELS) {
            self.context = Context::Members;
            return Some(self.add(value));
        }
        // As a list item, `- notes: a, b` is a family unless it stands among the labels of another.
        let has_members = self.families.last().is_some_and(|family| !family.members.is_empty());
        let is_bold = label.starts_with("**");
        let is_capitalised = undecorated(label).starts_with(char::is_uppercase);
        let is_known = is_among(label, &DESCRIPTION_LABELS) && (is_bold || is_capitalised || !is_item);
        if is_known || (is_bold && !is_item && has_members) {
            self.context = Context::Description;
            return Some(Ok(()));
        }
        let declares_family = match count_names(value) {
            _ if self.context == Context::Description => false,
            0 => is_item && value.is_empty(),
            1 => is_item && !has_members && self.context != Context::Members,
            _ => true,
        };
        declares_family.then(|| {
            self.start(family_name(label), if value.is_empty() { Context::Heading } else { Context::Nothing });
            self.add(value)
        })
    }

    fn start(&mut self, name: String, context: Context) {
        self.families.push(Family { name, members: Vec::new() });
        self.context = context;
    }

    fn add(&mut self, members: &str) -> Outcome {
        let family = self.families.last_mut().ok_or("has no heading above it to name its family")?;
        for name in pieces(members).into_iter().map(name_in).filter(|name| !is_placeholder(name)) {
            self.room = self.room.checked_sub(1).ok_or("is past the limit of 10,000 members")?;
            family.members.push(name.into());
        }
        Ok(())
    }
}

/// The text after a list's bullet or number.
fn list_item(line: &str) -> Option<&str> {
    let line = line.trim();
    let after_bullet = line.strip_prefix(['-', '*', '+', '•']).filter(|rest| rest.starts_with(char::is_whitespace));
    after_bullet.map(str::trim_start).or_else(|| after_number(line))
}

/// The text after `1.`, `1)` or `2.3.`.
fn after_number(text: &str) -> Option<&str> {
    let (number, rest) = text.split_once(char::is_whitespace)?;
    let is_number = number.contains(['.', ')']) && number.chars().all(|c| c.is_ascii_digit() || ".)".contains(c));
    is_number.then(|| rest.trim_start())
}

/// The two sides of `label: value` or `**label:** value`. The colon of `plugin:name` makes no label.
fn labelled(text: &str) -> Option<(&str, &str)> {
    let ends_label = |&at: &usize| {
        let rest = &text[at + 1..];
        rest.is_empty() || rest.starts_with([' ', '\t', '\u{a0}', '*']) || is_among(&text[..at], &MEMBER_LABELS)
    };
    let Some(colon) = text.match_indices(':').map(|(at, _)| at).take(8).find(ends_label) else {
        let (label, value) = text.strip_prefix("**")?.split_once("**")?;
        return is_among(label, &MEMBER_LABELS).then_some((label, value));
    };
    let value = &text[colon + 1..];
    Some((&text[..colon], value.strip_prefix("**").unwrap_or(value).trim()))
}

/// How many names a text lists; none if any part of it is a phrase.
fn count_names(text: &str) -> usize {
    let names: Vec<&str> = pieces(text).into_iter().filter(|piece| !piece.trim().is_empty()).collect();
    if names.iter().all(|piece| is_one_name(piece)) { names.len() } else { 0 }
}

/// A heading or a label without its number and its markup.
fn family_name(text: &str) -> String {
    let bare = text.replace(['`', '*'], "");
    let name = after_number(bare.trim()).unwrap_or(&bare).trim().trim_end_matches(':');
    name.chars().take(MAX_NAME_CHARS).collect()
}

fn is_among(label: &str, labels: &[&str]) -> bool {
    labels.iter().any(|known| undecorated(label).eq_ignore_ascii_case(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_declare_a_family_is_read_and_the_rest_is_reported() {
        for (text, expected, unread) in [
            (
                "# Families\n\n- release: tag-it, ship-it\n* **docs**: `a` and `b`",
                "release=tag-it ship-it; docs=a b",
                "",
            ),
            ("## 1. `release`\n**Members:** a, b, and c", "release=a b c", ""),
            ("## 2) **Release** tools\n\n- a\n- `b` — ships", "Release tools=a b", ""),
            ("## r\n**Members:**\n\n1. **a** — tags\n2. b: ships it\n\nSome words.", "r=a b", ""),
            ("## All\n### r\nMembers: x:a, b\n### s\n#### Members\n- c", "r=x:a b; s=c", ""),
            ("- r:\n  - a\n  - b\n- s:\n  - c", "r=a b; s=c", ""),
            ("## r\n**Members:** a\n**Shared:** b, c\n- tone: plain, short\n\n**Owner:** me", "r=a", ""),
            ("Families share\nsome text.\n\n<!--\n- r: a, b\n-->", "", ""),
            ("**Members:** a, b\n\n- tag-it goes with ship-it\n\n| r | a, b |\n\nr = a b", "", "1 3 5 7"),
        ] {
            let mut problems = Vec::new();
            let families = parse(text, &mut problems);
            let shown: Vec<String> =
                families.iter().map(|it| format!("{}={}", it.name, it.members.join(" "))).collect();
            let lines: Vec<String> = problems.iter().map(|problem| problem.line.to_string()).collect();
            assert_eq!((shown.join("; "), lines.join(" ")), (expected.into(), unread.into()), "{text}");
        }
    }
}

//! The list under `# Continuity Context`.
//!
//! Real files indent it with tabs, too deep or not at all, so a field's block is told by its name
//! first and by its indentation second.

use super::item::{Field, Item};
use super::{bounded, is_rule, link};
use crate::formats::markdown::Line;
use crate::formats::{Problem, date, quote};

pub const HEADING: &str = "Continuity Context";

/// A title or front matter may stand above the envelope. One further down is being quoted.
const MAX_LINES_ABOVE: usize = 20;

/// The names that are recognised in any letter case.
const NAMES: [&str; 13] = [
    "Envelope Schema",
    "Parent Schema",
    "Current Schema",
    "Schema",
    "Created At",
    "Trace",
    "Parent Trace",
    "Origin",
    "Summary",
    "Why",
    "Status",
    "Authors",
    "Type",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Block {
    #[default]
    Top,
    Parent,
    Current,
    Repairs,
}

#[derive(Debug, Default)]
pub struct Envelope {
    /// The line at which it starts.
    pub line: u32,
    /// How many lines of the file come before the body.
    pub lines: usize,
    /// Without the heading it is only half an envelope.
    pub has_heading: bool,
    /// Each block, with the line that opens it.
    pub blocks: Vec<(Block, u32)>,
    /// The entries of `Origin` and of `Repairs` are the lines of one value.
    pub fields: Vec<(Block, Field)>,
}

impl Envelope {
    pub(super) fn parse(lines: &[Line<'_>], problems: &mut Vec<Problem>) -> Option<Self> {
        let (start, has_heading) = find(lines)?;
        let line = lines[start].number;
        if lines[..start].iter().any(|line| !line.text.trim().is_empty()) {
            let message = format!("text stands above `# {HEADING}`, which has to come first");
            problems.push(Problem::warning(line, "envelope-layout", message).hint("move it below the `---`"));
        }
        let first = start + usize::from(has_heading);
        let length = lines[first..].iter().position(|line| is_rule(line) || line.heading().is_some());
        let end = length.map_or(lines.len(), |length| first + length);
        let closed = lines.get(end).is_some_and(is_rule);
        if !closed && has_heading {
            let problem = Problem::error(line, "envelope-syntax", "the envelope is never closed");
            problems.push(problem.hint("put a line `---` between it and the body"));
        }
        let envelope = Self { line, lines: end + usize::from(closed), has_heading, ..Self::default() };
        let items = bounded("envelope", &lines[first..end], problems);
        let mut reader = Reader { envelope, problems, block: Block::Top, block_indent: 0, other_bullets: false };
        items.iter().for_each(|line| reader.read(line));
        Some(reader.envelope)
    }

    /// The line that opens a block.
    pub fn block(&self, wanted: Block) -> Option<u32> {
        self.blocks.iter().find(|(block, _)| *block == wanted).map(|(_, line)| *line)
    }

    /// The first field of this name that has a value.
    pub fn get(&self, block: Block, name: &str) -> Option<&Field> {
        let mut fields = self.fields.iter().filter(|(within, _)| *within == block).map(|(_, field)| field);
        fields.find(|field| field.name == name && !field.value.is_empty())
    }

    /// A field of `Current`, which the flat envelope has at the top.
    pub fn current(&self, name: &str) -> Option<&Field> {
        self.get(Block::Current, name).or_else(|| self.get(Block::Top, name))
    }

    pub fn parent(&self, name: &str) -> Option<&Field> {
        self.get(Block::Parent, name)
    }

    pub fn schema(&self) -> Option<&Field> {
        self.current("Current Schema").or_else(|| self.current("Schema"))
    }

    /// The parent edge.
    pub fn trace(&self) -> Option<&Field> {
        self.parent("Trace").or_else(|| self.parent("Parent Trace")).or_else(|| self.get(Block::Top, "Parent Trace"))
    }

    /// The oldest form, which has no blocks and no time.
    pub fn is_flat(&self) -> bool {
        let has = |name| self.get(Block::Top, name).is_some();
        self.blocks.is_empty() && (has("Schema") || has("Parent Trace"))
    }

    /// Every field under the name that contracts use for it, such as `Current -> Why`.
    pub fn qualified(&self) -> impl Iterator<Item = (String, &Field)> {
        self.fields.iter().map(|(block, field)| match block {
            Block::Top | Block::Repairs => (field.name.clone(), field),
            Block::Parent => (format!("Parent -> {}", field.name), field),
            Block::Current => (format!("Current -> {}", field.name), field),
        })
    }
}

/// Where the envelope starts, and whether that is at its heading.
fn find(lines: &[Line<'_>]) -> Option<(usize, bool)> {
    let mut written = lines.iter().enumerate().filter_map(|(index, line)| Some((index, Item::of(line)?))).peekable();
    let &(first, item) = written.peek()?;
    if item.bullet.is_some() && (block_named(item.text).is_some() || item.text.starts_with("Envelope Schema:")) {
        return Some((first, false));
    }
    for (index, _) in written.take(MAX_LINES_ABOVE) {
        match lines[index].heading() {
            Some((_, text)) if text.eq_ignore_ascii_case(HEADING) => return Some((index, true)),
            Some((2.., _)) => break,
            _ => {}
        }
    }
    None
}

fn block_named(text: &str) -> Option<(&'static str, Block)> {
    let text = text.strip_suffix(':').unwrap_or(text);
    let blocks = [("Parent", Block::Parent), ("Current", Block::Current), ("Repairs", Block::Repairs)];
    blocks.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text))
}

struct Reader<'a> {
    envelope: Envelope,
    problems: &'a mut Vec<Problem>,
    block: Block,
    block_indent: usize,
    /// A bullet other than `-` has been reported.
    other_bullets: bool,
}

impl Reader<'_> {
    fn read(&mut self, line: &Line<'_>) {
        let Some(item) = Item::of(line) else { return };
        if let Some(bullet) = item.bullet.filter(|&bullet| bullet != '-' && !self.other_bullets) {
            self.other_bullets = true;
            let message = format!("the envelope has `{bullet}` bullets, which other Tiinex tools do not read");
            self.problems.push(Problem::error(line.number, "envelope-syntax", message).hint("use `-`"));
        }
        let nested = item.indent > self.block_indent;
        if nested && self.block == Block::Repairs {
            self.continue_value('\n', line.text.trim(), line);
        } else if let Some((name, block)) = block_named(item.text) {
            self.check_case(item.text.trim_end_matches(':'), name, line.number);
            self.open(block, &item, line.number);
        } else if self.last_is("Origin") && item.bullet.is_some() && is_origin(&item) {
            self.continue_value('\n', item.text, line);
        } else if let Some(field) = item.field().filter(|field| item.bullet.is_some() || NAMES.contains(&&*field.name))
        {
            self.add(field, nested);
        } else if item.bullet.is_some() && nested && !self.envelope.fields.is_empty() {
            self.continue_value('\n', item.text, line);
        } else if item.bullet.is_none() && (self.last_is("Summary") || self.last_is("Why")) {
            // An editor wrapped a long line.
            self.continue_value(' ', item.text, line);
        } else {
            let message = format!("{} is no `- Name: value` item of the envelope", quote(item.text));
            self.problems.push(Problem::warning(line.number, "envelope-layout", message));
        }
    }

    fn open(&mut self, block: Block, item: &Item<'_>, line: u32) {
        (self.block, self.block_indent) = (block, item.indent);
        if let Some(first) = self.envelope.block(block) {
            let message = format!("a second {} block; the first is on line {first}", quote(item.text));
            self.problems.push(Problem::error(line, "envelope-syntax", message));
        } else {
            self.envelope.blocks.push((block, line));
        }
        if block == Block::Repairs {
            self.envelope.fields.push((block, item.named("Repairs", "")));
        }
    }

    fn add(&mut self, mut field: Field, nested: bool) {
        let known = NAMES.into_iter().find(|name| name.eq_ignore_ascii_case(&field.name));
        if let Some(name) = known {
            self.check_case(&field.name, name, field.span.line);
            field.name = name.into();
        }
        let block = match known {
            Some("Envelope Schema") => Block::Top,
            Some("Parent Schema" | "Trace") => Block::Parent,
            Some("Current Schema") => Block::Current,
            Some("Parent Trace") if self.block != Block::Parent => Block::Top,
            _ if self.block == Block::Repairs => Block::Top,
            Some(_) => self.block,
            None if nested => self.block,
            None => Block::Top,
        };
        self.envelope.fields.push((block, field));
    }

    fn check_case(&mut self, written: &str, name: &str, line: u32) {
        if written != name {
            let message = format!("{} is in the wrong case, so other Tiinex tools do not read it", quote(written));
            self.problems.push(Problem::error(line, "envelope-syntax", message).hint(format!("write `{name}`")));
        }
    }

    fn last_is(&self, name: &str) -> bool {
        self.envelope.fields.last().is_some_and(|(_, field)| field.name == name)
    }

    fn continue_value(&mut self, separator: char, text: &str, line: &Line<'_>) {
        if let Some((_, field)) = self.envelope.fields.last_mut() {
            field.extend(separator, text, line);
        }
    }
}

/// `[relative](path)`, `relative: path`, or a bare place.
fn is_origin(item: &Item<'_>) -> bool {
    link::split(item.text).is_some()
        || item.field().is_none_or(|field| matches!(&*field.name, "relative" | "absolute" | "browse + git"))
}

/// `Created At` as a UTC time, from any spelling that has one reading.
pub fn created_at(written: &str) -> Result<String, date::Unreadable> {
    date::utc_time(written.trim_matches(['`', '"', '\'']))
}

//! Where a log's entry ends. Between it and the next numbered heading there may be text that is not its
//! own: an entry that has no number, a section, or a checkpoint. Such text must not give the entry its
//! status, nor follow it into the archive.

use std::collections::HashSet;

use super::labels::{Label, Part, is_checkpoint, is_rule};
use super::log::after_word;
use crate::formats::markdown::Line;

/// How far below a heading the rest of an entry is looked for. The limit keeps the time linear.
const MAX_SECTION_LINES: usize = 200;

/// The entry's own lines, given all from its heading to the next entry's.
pub fn own_lines<'a, 'b>(lines: &'b [Line<'a>]) -> &'b [Line<'a>] {
    let level = lines[0].heading().map_or(0, |(level, _)| level);
    let end = (1..lines.len()).find(|&index| {
        starts_something_else(&lines[index..], level) && !is_completed_below(&lines[..index], &lines[index..])
    });
    let lines = &lines[..end.unwrap_or(lines.len())];
    let mut own = without_filler(&lines[..headless_entry(lines).unwrap_or(lines.len())]);
    while let [above @ .., last] = own
        && !above.is_empty()
        && is_checkpoint(last)
    {
        own = without_filler(above);
    }
    own
}

/// Without the blank lines, rules and days' headings at the end.
pub fn without_filler<'a, 'b>(lines: &'b [Line<'a>]) -> &'b [Line<'a>] {
    let is_filler =
        |line: &Line<'_>| is_blank(line) || is_rule(line) || line.heading().is_some_and(|(level, _)| level <= 2);
    &lines[..=lines.iter().rposition(|line| !is_filler(line)).unwrap_or(0)]
}

/// Whether the first of these lines ends an entry whose heading has this level.
fn starts_something_else(lines: &[Line<'_>], entry_level: usize) -> bool {
    let (line, below) = (&lines[0], &lines[1..]);
    match line.heading() {
        Some((_, text)) if after_word(text).is_some_and(|rest| rest.starts_with(':')) => true,
        Some((level, text)) => level <= entry_level && Part::named(text).is_none(),
        // Rules separate entries, but some writers also put one between the parts of an entry.
        None => is_rule(line) && !below.iter().find(|line| !is_blank(line)).is_some_and(is_part_of_an_entry),
    }
}

/// Whether an entry goes on past a heading such as `## Steps`. It does if a part that it lacks follows, and
/// nothing that it has is said again. A principle is no sign of that, since sections of principles follow entries.
fn is_completed_below(entry: &[Line<'_>], below: &[Line<'_>]) -> bool {
    let label = |line: &Line<'_>| {
        let is_improvement = Label::of(line).is_some_and(|label| Part::named(label.text) == Some(Part::Improvement));
        known_label(line).or(is_improvement.then_some("improvement"))
    };
    let below = &below[..below.len().min(MAX_SECTION_LINES)];
    let is_section = below[0].heading().is_some_and(|(_, text)| after_word(text).is_none());
    let later: Vec<&str> = below.iter().filter_map(label).collect();
    is_section && later.contains(&"improvement") && !entry.iter().filter_map(label).any(|name| later.contains(&name))
}

fn is_part_of_an_entry(line: &Line<'_>) -> bool {
    match line.heading() {
        Some((level, text)) => level > 3 || Part::named(text).is_some(),
        None => Label::of(line).is_some_and(|label| label.bold) && !is_checkpoint(line),
    }
}

/// Where a second entry starts that has no heading of an entry's level. A second status alone does not
/// show one, since agents add that to an entry: it needs a title, a rule or another repeated label.
fn headless_entry(lines: &[Line<'_>]) -> Option<usize> {
    let is_status = |label: Label<'_>| label.bold && label.text.eq_ignore_ascii_case("status");
    let mut statuses = (1..lines.len()).filter(|&index| Label::of(&lines[index]).is_some_and(is_status));
    let (first, second) = (statuses.next()?, statuses.next()?);
    let paragraph = (first + 1..=second).rfind(|&index| is_blank(&lines[index - 1])).unwrap_or(second);
    let above = (first + 1..paragraph).rfind(|&index| !is_blank(&lines[index]));
    let opener = above.into_iter().chain(paragraph..second).find(|&index| opens_an_entry(&lines[index]));
    let earlier: HashSet<&str> = lines[..paragraph].iter().filter_map(known_label).collect();
    let repeats =
        lines[paragraph..].iter().filter_map(known_label).any(|name| name != "status" && earlier.contains(name));
    opener.or(repeats.then_some(paragraph))
}

fn opens_an_entry(line: &Line<'_>) -> bool {
    let is_bold_title = line.text.starts_with("**") && after_word(line.text).is_some();
    is_bold_title || is_rule(line) || line.heading().is_some()
}

/// The name of the field that a line starts in bold, or `issue`.
pub fn known_label(line: &Line<'_>) -> Option<&'static str> {
    let label = Label::of(line).filter(|label| label.bold)?;
    label.field_name().or((Part::named(label.text) == Some(Part::Issue)).then_some("issue"))
}

fn is_blank(line: &Line<'_>) -> bool {
    line.text.trim().is_empty()
}

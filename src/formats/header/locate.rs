//! Finds a header's lines, also where its two `---` are not where they belong.

use std::ops::Range;

use super::Vocabulary;
use super::entries::{fits_header, key_and_rest};
use super::loose::is_blank_or_comment;
use crate::formats::Problem;
use crate::formats::markdown::Line;

/// How many lines of title or comment may stand above a header.
const MAX_ABOVE: usize = 10;
const MAX_STACKED: usize = 4;

#[derive(Default)]
pub struct Place {
    /// The indexes of the lines inside each of the stacked headers. Usually there is one.
    pub blocks: Vec<Range<usize>>,
    /// The index of the first line below them.
    pub end: usize,
    pub problems: Vec<Problem>,
}

pub fn locate(lines: &[Line<'_>], vocabulary: &Vocabulary) -> Option<Place> {
    let mut place = Place::default();
    let top = next_text(lines, 0)?;
    let inside = if is_fence(lines[top].text) {
        top + 1
    } else if let Some(length) = set_off(&lines[top..], vocabulary) {
        let problem =
            Problem::warning(lines[top].number, "header-position", "the header is indented or in a code block");
        place.problems.push(problem.hint("other tools will not see it; put it between two plain `---` lines"));
        (place.blocks, place.end) = (std::iter::once(top + 1..top + 1 + length).collect(), top + length + 2);
        return Some(place);
    } else if starts_with_fields(&lines[top..], vocabulary) {
        let problem = Problem::warning(lines[top].number, "unclosed-header", "the header has no opening `---`");
        place.problems.push(problem.hint("put a `---` line above the first field"));
        top
    } else {
        let above = (top..lines.len()).filter(|&index| !is_blank(&lines[index])).take(MAX_ABOVE + 1);
        // An earlier `---` may underline the title. An example in a code fence is no header, unless that
        // fence wraps the whole file.
        let opens_header = |&fence: &usize| {
            let (inside, is_example) = (&lines[fence + 1..], lines[fence].fenced && !lines[top].fenced);
            !is_example && has_known_key(&inside[..extent(inside, vocabulary).0], vocabulary)
        };
        above.filter(|&index| is_fence(lines[index].text)).find(opens_header)? + 1
    };
    if inside > 1 && inside != top {
        let problem =
            Problem::warning(lines[inside - 1].number, "header-position", "the header does not start on line 1");
        place.problems.push(problem.hint("other tools will not see it; move what stands above it to below it"));
    }
    place.add_block(lines, inside, vocabulary);
    while let Some(inside) = place.stacked(lines, vocabulary) {
        let message = "a second header follows the first; they were merged, and the first wins";
        place.problems.push(Problem::warning(lines[inside - 1].number, "stacked-headers", message).hint("merge them"));
        place.add_block(lines, inside, vocabulary);
    }
    Some(place)
}

impl Place {
    fn add_block(&mut self, lines: &[Line<'_>], inside: usize, vocabulary: &Vocabulary) {
        let (length, closed) = extent(&lines[inside..], vocabulary);
        self.blocks.push(inside..inside + length);
        self.end = inside + length + usize::from(closed);
        if !closed {
            let problem = Problem::warning(inside.max(1) as u32, "unclosed-header", "the header has no closing `---`");
            self.problems.push(problem.hint(format!("add a `---` line below line {}", self.end)));
        }
    }

    /// Where the inside of a further header starts.
    fn stacked(&self, lines: &[Line<'_>], vocabulary: &Vocabulary) -> Option<usize> {
        if self.blocks.len() == MAX_STACKED {
            return None;
        }
        // Below a header that names its record, `Status: it broke` is the body's own prose.
        let named = self.blocks.iter().any(|block| names_the_record(&lines[block.clone()]));
        let is_header = |inside: &[Line<'_>]| {
            let in_lower_case =
                |line: &Line<'_>| is_known(line, vocabulary) && !line.text.starts_with(char::is_uppercase);
            !named || names_the_record(inside) || inside.iter().any(in_lower_case)
        };
        // One `---` can serve as the end of one header and the start of the next.
        let below = &lines[self.end..];
        if starts_with_fields(below, vocabulary) {
            return is_header(&below[..extent(below, vocabulary).0]).then_some(self.end);
        }
        // Further down, it is the body that starts with a header of its own.
        let is_near = |index: usize| index <= self.end + 1 || !named;
        let fence = next_text(lines, self.end).filter(|&index| is_near(index) && is_fence(lines[index].text))?;
        let inside = &lines[fence + 1..];
        let (length, closed) = extent(inside, vocabulary);
        let inside = &inside[..length];
        let only_fields = inside.iter().all(|line| is_blank_or_comment(line.text) || fits_header(line.text));
        (closed && only_fields && has_known_key(inside, vocabulary) && is_header(inside)).then_some(fence + 1)
    }
}

fn names_the_record(lines: &[Line<'_>]) -> bool {
    let mut keys = lines.iter().filter_map(|line| Some(key_and_rest(line.text)?.0));
    keys.any(|key| ["id", "title", "name"].iter().any(|name| key.eq_ignore_ascii_case(name)))
}

/// The number of lines inside a header that was pasted with an indent, or written as a YAML code block.
fn set_off(lines: &[Line<'_>], vocabulary: &Vocabulary) -> Option<usize> {
    let (opening, inside) = lines.split_first()?;
    let closing = match opening.text.trim_end() {
        "```yaml" | "```yml" if !is_fence(inside.first()?.text) => "```",
        indented if is_fence(indented.trim_start()) => indented,
        _ => return None,
    };
    let length = inside.iter().position(|line| line.text.trim_end() == closing || is_fence(line.text))?;
    has_known_key(&inside[..length], vocabulary).then_some(length)
}

/// How many lines the header has, and whether a `---` closes it. A `---` further down, with prose
/// between it and the last known field, is a rule in the body of a file whose header is unclosed.
fn extent(lines: &[Line<'_>], vocabulary: &Vocabulary) -> (usize, bool) {
    let fence = lines.iter().position(|line| is_fence(line.text) || line.text.trim_end() == "...");
    let is_prose = |line: &Line<'_>| !is_blank_or_comment(line.text) && !fits_header(line.text);
    let end = match fence {
        Some(fence) => {
            let last_known = lines[..fence].iter().rposition(|line| is_known(line, vocabulary)).unwrap_or(0);
            let prose = (last_known + 1..fence).find(|&index| is_blank(&lines[index - 1]) && is_prose(&lines[index]));
            let Some(prose) = prose else { return (fence, true) };
            prose
        }
        None => {
            let opens_body = |index: usize| {
                let (line, after_gap) = (&lines[index], index > 0 && is_blank(&lines[index - 1]));
                let continues = is_blank(line) || line.text.starts_with(' ') || is_known(line, vocabulary);
                is_prose(line) || (after_gap && !continues)
            };
            (0..lines.len()).find(|&index| opens_body(index)).unwrap_or(lines.len())
        }
    };
    (lines[..end].iter().rposition(|line| !is_blank_or_comment(line.text)).map_or(0, |last| last + 1), false)
}

/// Whether the text opens with fields and a `---` follows them, as when the first `---` is lost.
fn starts_with_fields(lines: &[Line<'_>], vocabulary: &Vocabulary) -> bool {
    let length = lines.iter().take_while(|line| fits_header(line.text)).count();
    let known = lines[..length].iter().filter(|line| is_known(line, vocabulary)).count();
    known >= 2 && lines.get(length).is_some_and(|line| is_fence(line.text))
}

fn has_known_key(lines: &[Line<'_>], vocabulary: &Vocabulary) -> bool {
    lines.iter().any(|line| is_known(line, vocabulary))
}

fn is_known(line: &Line<'_>, vocabulary: &Vocabulary) -> bool {
    key_and_rest(line.text).is_some_and(|(key, _)| vocabulary.name(key).is_some())
}

/// Three hyphens or more, or the dash that a word processor makes of them. A file pasted below
/// another brings its byte-order mark along.
fn is_fence(line: &str) -> bool {
    let line = line.trim_start_matches('\u{feff}').trim_end();
    (line.len() >= 3 && line.bytes().all(|byte| byte == b'-')) || matches!(line, "—" | "—-" | "–-")
}

fn is_blank(line: &Line<'_>) -> bool {
    line.text.trim().is_empty()
}

fn next_text(lines: &[Line<'_>], from: usize) -> Option<usize> {
    (from..lines.len()).find(|&index| !is_blank(&lines[index]))
}

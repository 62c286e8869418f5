//! Lists of names as people write them in a line of prose: `a (step 2), b + c, and d — a remark`.

use super::undecorated;

/// A line is cut into about this many pieces, and the last one takes the rest.
const MAX_PIECES: usize = 1000;
/// What follows one of these is a remark on the name before it.
const REMARK_MARKS: [&str; 5] = ["—", " – ", " -- ", " - ", ". "];
const CONJUNCTIONS: [&str; 7] = ["and", "or", "and/or", "&", "plus", "also", "then"];

/// Cuts at `;`, `,`, ` / ` and ` + ` outside brackets and quotes, and at an `and` between two names.
pub fn pieces(text: &str) -> Vec<&str> {
    let is_separator = |at: usize| match text.as_bytes()[at] {
        b';' | b',' => true,
        b'/' | b'+' => text[..at].ends_with(' ') && text[at + 1..].starts_with(' '),
        _ => false,
    };
    let (mut pieces, mut start) = (Vec::new(), 0);
    for at in top_level(text).filter(|&at| is_separator(at)).take(MAX_PIECES) {
        pieces.extend(split_pair(&text[start..at]));
        start = at + 1;
    }
    pieces.extend(split_pair(&text[start..]));
    pieces
}

/// `a and b` as `a` and `and b`. A phrase such as `search and replace in docs` stays whole.
fn split_pair(piece: &str) -> Vec<&str> {
    let starts_conjunction = |at: &usize| [" and ", " or ", " & "].iter().any(|word| piece[*at..].starts_with(word));
    let has_name = |at: &usize| !without_conjunction(&piece[..*at]).is_empty();
    let pair = top_level(piece).filter(starts_conjunction).find(has_name).map(|at| piece.split_at(at));
    match pair {
        Some((first, second)) if is_one_name(first) && is_one_name(second) && !has_remark(first) => vec![first, second],
        _ => vec![piece],
    }
}

/// The offsets of the characters that stand outside brackets and double quotes.
fn top_level(text: &str) -> impl Iterator<Item = usize> {
    let last_quote = text.rfind(['"', '”']).unwrap_or(0);
    let (mut depth, mut is_quoted) = (0usize, false);
    text.char_indices().filter_map(move |(at, character)| {
        match character {
            '"' | '”' if is_quoted => is_quoted = false,
            '"' | '“' => is_quoted = at < last_quote,
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        (depth == 0 && !is_quoted).then_some(at)
    })
}

/// A piece without the `and` that joins it to the one before.
pub fn without_conjunction(piece: &str) -> &str {
    let mut rest = piece.trim();
    loop {
        let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        if !CONJUNCTIONS.contains(&word) {
            return rest;
        }
        rest = after.trim_start();
    }
}

/// A name without its conjunction, and without what qualifies it in brackets or after a dash.
pub fn name_in(piece: &str) -> &str {
    let end = REMARK_MARKS.iter().chain(&["("]).filter_map(|mark| piece.find(mark)).min();
    let name = without_conjunction(&piece[..end.unwrap_or(piece.len())]).trim_end_matches('.').trim_matches(['[', ']']);
    let in_backticks = name.strip_prefix('`').and_then(|rest| rest.split_once('`'));
    in_backticks.map_or_else(|| undecorated(name), |(name, _)| name)
}

/// Whether the name in a piece is a single word.
pub fn is_one_name(piece: &str) -> bool {
    let name = name_in(piece);
    name.contains(char::is_alphanumeric) && !name.contains(char::is_whitespace)
}

pub fn has_remark(piece: &str) -> bool {
    REMARK_MARKS.iter().any(|mark| piece.contains(mark))
}

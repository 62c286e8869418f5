//! Cutting what a person typed into sentences and clauses, without what they pasted or quoted.

use std::borrow::Cow;

use crate::text::is_listed;
use crate::text::secrets::MASK;

/// A word with a digit that is this long is a hash, an id or a secret, and is another one each time.
const MIN_ID_BYTES: usize = 16;
/// A longer sentence is mostly about more than one thing.
const MAX_STATEMENT_BYTES: usize = 50;

/// The sentences of a prompt that the person typed.
pub fn typed_sentences(text: &str) -> impl Iterator<Item = &str> {
    typed_lines(text).flat_map(split_sentences)
}

/// A sentence without the speech that it quotes, which may be the very advice that it rejects, and without secrets,
/// ids, addresses and deep paths, whose parts would make a theme of each project's name. A quoted name or command stays.
pub fn own_words(sentence: &str) -> Cow<'_, str> {
    let is_id = |word: &str| word.len() >= MIN_ID_BYTES && word.is_ascii() && word.contains(char::is_numeric);
    let is_data = |word: &str| word.matches('/').nth(1).is_some() || word.contains(MASK) || is_id(word);
    if !sentence.contains(['"', '“']) && !sentence.split(' ').any(is_data) {
        return sentence.into();
    }
    let pieces = sentence.split(['"', '“', '”']).enumerate();
    let unquoted = pieces.filter(|(at, piece)| at % 2 == 0 || !piece.trim().contains(' '));
    // The name in `TOKEN=[masked-secret]` stays.
    let words = unquoted.flat_map(|(_, piece)| piece.split(MASK)).flat_map(str::split_whitespace);
    let words: Vec<&str> = words.filter(|word| !is_data(word)).collect();
    words.join(" ").into()
}

/// A long sentence cut down to one of its clauses, if that can be read alone.
pub fn statement(sentence: &str, clause: usize) -> &str {
    let opens_with =
        |text: &str, words| text.split(' ').next().is_some_and(|first| is_listed(&first.to_lowercase(), words));
    // The clauses were counted without the quotations and addresses, which the reader needs.
    let Cow::Borrowed(words) = own_words(sentence) else { return sentence };
    let clause = split_clauses(words).nth(clause).unwrap_or_default().trim_end_matches([',', ':']);
    let needs_the_rest = opens_with(sentence, "after before if once when whenever") || opens_with(clause, "not");
    if sentence.len() > MAX_STATEMENT_BYTES && clause.contains(' ') && !needs_the_rest { clause } else { sentence }
}

/// The lines that are not fenced, indented or opened by a sign such as `>` or `$`, as pasted ones are.
fn typed_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_typed = |c: char| c.is_alphanumeric() || " \"'`(-*.@“¿¡".contains(c);
    let unfenced = text.trim_start().split("```").step_by(2);
    let lines = unfenced.flat_map(str::lines).map(after_attachments);
    lines.filter(move |line| !line.starts_with("  ") && line.starts_with(is_typed))
}

/// What follows the marks that stand for what is attached or masked, as in `[Image #1] make it wider`.
fn after_attachments(mut line: &str) -> &str {
    while ["[Image #", "[Pasted text #", MASK].iter().any(|mark| line.starts_with(mark))
        && let Some((_, rest)) = line.split_once(']')
    {
        line = rest.trim_start();
    }
    line
}

fn split_sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut is_after_stop = false;
    let is_end = move |c: char| {
        let was_after_stop = std::mem::replace(&mut is_after_stop, matches!(c, '.' | '!' | '?' | ';'));
        was_after_stop && c == ' ' || matches!(c, '。' | '！' | '？')
    };
    line.split_inclusive(is_end).map(str::trim).filter(|sentence| !sentence.is_empty())
}

/// Splits at the first space after a comma or a colon, and at a lone dash, `and` or `then`.
pub fn split_clauses(sentence: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(sentence);
    std::iter::from_fn(move || {
        let text = rest?;
        let split = |space: usize| {
            let (before, after) = (&text[..space], &text[space + 1..]);
            let after_mark = before.ends_with([',', ':']).then_some(after);
            let after_link = || ["- ", "and ", "then "].iter().find_map(|link| after.strip_prefix(link));
            Some((before, after_mark.or_else(after_link)?))
        };
        let found = text.bytes().enumerate().filter(|&(_, byte)| byte == b' ').find_map(|(space, _)| split(space));
        rest = found.map(|(_, after)| after);
        Some(found.map_or(text, |(before, _)| before))
    })
}

//! Cutting what a person typed into sentences and clauses, without what they pasted or quoted.

use std::borrow::Cow;

/// The sentences of a prompt that the person typed.
pub fn typed_sentences(text: &str) -> impl Iterator<Item = &str> {
    typed_lines(text).flat_map(split_sentences)
}

/// A sentence without the speech that it quotes, which may be the very advice that it rejects, and without addresses
/// and deep paths, whose parts would make a theme of each project's name. A quoted name or command stays.
pub fn own_words(sentence: &str) -> Cow<'_, str> {
    let is_deep = |text: &str| text.matches('/').nth(1).is_some();
    if !sentence.contains(['"', '“']) && !is_deep(sentence) {
        return sentence.into();
    }
    let pieces = sentence.split(['"', '“', '”']).enumerate();
    let unquoted = pieces.filter(|(at, piece)| at % 2 == 0 || !piece.trim().contains(' '));
    let words: Vec<&str> =
        unquoted.flat_map(|(_, piece)| piece.split_whitespace()).filter(|word| !is_deep(word)).collect();
    words.join(" ").into()
}

/// The lines that are not fenced, indented or opened by a sign such as `>` or `$`, as pasted ones are.
fn typed_lines(text: &str) -> impl Iterator<Item = &str> {
    let is_typed = |c: char| c.is_alphanumeric() || " \"'`(-*.“¿¡".contains(c);
    let unfenced = text.trim_start().split("```").step_by(2);
    unfenced.flat_map(str::lines).filter(move |line| !line.starts_with("  ") && line.starts_with(is_typed))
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

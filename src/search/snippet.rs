//! The part of a record that best shows why it matched, and the line that this is on.

use std::cmp::Reverse;
use std::ops::Range;

use super::query::{Query, Term};
use crate::text::{self, Stream, Token};

/// In bytes: about two lines of a terminal, and how much of that comes before the first match.
const LENGTH: usize = 170;
const LEAD: usize = 45;

/// Some of a record's text.
pub struct Passage {
    /// The line of the file at which it starts.
    pub line: u32,
    pub text: String,
    /// Its line breaks are the file's. Those in a JSON string are not.
    pub spans_lines: bool,
}

#[derive(Debug)]
pub struct Snippet {
    pub line: u32,
    pub text: String,
    pub highlights: Vec<Range<usize>>,
}

/// Where a term occurs.
struct Occurrence {
    term: usize,
    bytes: Range<usize>,
    worth: u32,
}

/// The snippet with the most of the query in it. Of equals the first wins, unless it only repeats the
/// title. A record that matched by its id alone shows its start.
pub fn best(query: &Query, passages: &[Passage], title: Option<&str>) -> Option<Snippet> {
    let terms: Vec<&Term> = query.terms().chain(&query.whole).collect();
    let found: Vec<Vec<Occurrence>> = passages.iter().map(|passage| occurrences(&terms, &passage.text)).collect();
    let windows =
        passages.iter().zip(&found).flat_map(|(passage, all)| (0..all.len()).map(move |first| (passage, all, first)));
    let best = windows.min_by_key(|&(passage, all, first)| {
        let start = all[first].bytes.start;
        let line = line_around(passage, start);
        let near =
            all[first..].iter().take(64).take_while(|next| next.bytes.start < line.end.min(start + LENGTH - LEAD));
        let mut worths: Vec<(usize, u32)> = near.map(|next| (next.term, next.worth)).collect();
        worths.sort_unstable_by_key(|&(term, worth)| (term, Reverse(worth)));
        worths.dedup_by_key(|(term, _)| *term);
        let is_title = title.is_some_and(|title| repeats(&passage.text[line], title));
        (Reverse(worths.iter().map(|(_, worth)| worth).sum::<u32>()), is_title)
    });
    match best {
        Some((passage, all, first)) => Some(cut(passage, all, all[first].bytes.start)),
        None => {
            let passage = passages.iter().rfind(|passage| !passage.text.trim().is_empty())?;
            let start = passage.text.len() - passage.text.trim_start().len();
            Some(Snippet { line: passages[0].line, ..cut(passage, &[], start) })
        }
    }
}

/// Whether a line is only the title, as a heading or a header writes it.
pub fn repeats(line: &str, title: &str) -> bool {
    let marks = ['#', ' ', '"', '\''];
    line.trim_matches(marks) == title.trim_matches(marks)
}

/// In order of their start. Tokens take thirty times the memory of their text, so a long one is read in
/// slices, and only until the terms that it has are found often enough.
fn occurrences(terms: &[&Term], text: &str) -> Vec<Occurrence> {
    const SLICE: usize = 64 << 10;
    const ENOUGH: usize = 500;
    let (mut found, mut counts, mut start) = (Vec::new(), vec![0; terms.len()], 0);
    while start < text.len() && counts.iter().any(|&count| count < ENOUGH) {
        let most = &text[start..text.ceil_char_boundary(start + SLICE)];
        let cut = most.rfind('\n').or_else(|| most.rfind(' ')).filter(|&at| at > SLICE / 2 && most.len() >= SLICE);
        let slice = &most[..cut.unwrap_or(most.len())];
        for Occurrence { term, bytes, worth } in occurrences_in_slice(terms, slice) {
            counts[term] += 1;
            found.extend((counts[term] <= ENOUGH).then(|| Occurrence {
                term,
                bytes: start + bytes.start..start + bytes.end,
                worth,
            }));
        }
        start += slice.len();
    }
    found
}

fn occurrences_in_slice(terms: &[&Term], text: &str) -> Vec<Occurrence> {
    let (words, bigrams): (Vec<Token>, Vec<Token>) =
        text::tokens(text).into_iter().partition(|token| token.stream == Stream::Word);
    let mut found = Vec::new();
    for (index, term) in terms.iter().enumerate() {
        let mut add = |bytes: Range<usize>, worth| found.push(Occurrence { term: index, bytes, worth });
        for stream in [&words, &bigrams] {
            for mut bytes in runs(stream, &term.words, term.prefix) {
                let near = &bigrams[bigrams.partition_point(|bigram| bigram.bytes.end <= bytes.start)..];
                let near = near.iter().take(term.words.len() * 8).filter(|bigram| bigram.bytes.start < bytes.end);
                let held: Vec<&Token> = near.filter(|bigram| term.bigrams.contains(&bigram.text)).collect();
                let whole = !term.bigrams.is_empty() && held.len() >= term.bigrams.len();
                bytes.start = held.iter().map(|bigram| bigram.bytes.start).fold(bytes.start, usize::min);
                add(bytes, if whole { 6 } else { 4 });
            }
            stream
                .iter()
                .filter(|token| term.forms.contains(&token.text))
                .for_each(|token| add(token.bytes.clone(), 3));
            runs(stream, &term.parts, false).for_each(|bytes| add(bytes, 2));
        }
    }
    found.sort_by_key(|occurrence| occurrence.bytes.start);
    found
}

/// Where these tokens follow each other.
fn runs<'a>(stream: &'a [Token], wanted: &'a [String], prefix: bool) -> impl Iterator<Item = Range<usize>> + 'a {
    stream.windows(wanted.len().max(1)).filter_map(move |run| {
        let ((last, before), end) = (wanted.split_last()?, run.last()?);
        let ends = if prefix { end.text.starts_with(last.as_str()) } else { end.text == *last };
        (ends && run.iter().zip(before).all(|(token, wanted)| token.text == *wanted))
            .then(|| run[0].bytes.start..end.bytes.end)
    })
}

/// The line of the file that holds a byte, as far as a snippet could reach.
fn line_around(passage: &Passage, at: usize) -> Range<usize> {
    let text = &passage.text;
    let reach = text.floor_char_boundary(at.saturating_sub(LENGTH * 2))..text.ceil_char_boundary(at + LENGTH * 2);
    if !passage.spans_lines {
        return reach;
    }
    let start = text[reach.start..at].rfind(['\n', '\r']).map_or(reach.start, |end| reach.start + end + 1);
    start..text[at..reach.end].find(['\n', '\r']).map_or(reach.end, |end| at + end)
}

fn cut(passage: &Passage, occurrences: &[Occurrence], at: usize) -> Snippet {
    let text = &passage.text;
    let line = line_around(passage, at);
    // Near the end of its line, a match has more before it.
    let from = text.ceil_char_boundary(at.saturating_sub(LEAD).min(line.end.saturating_sub(LENGTH)).max(line.start));
    let from =
        if from == line.start { from } else { text[from..at].find([' ', '\n']).map_or(from, |space| from + space) };
    // A phrase may run over the end of the line.
    let line_end = occurrences
        .iter()
        .filter(|found| found.bytes.start == at)
        .map(|found| found.bytes.end)
        .fold(line.end, usize::max);
    let to = text.floor_char_boundary((from + LENGTH).min(line_end));
    let to = if to == line_end {
        to
    } else {
        text[at..to].rfind([' ', '\n']).filter(|&space| space > LEAD).map_or(to, |space| at + space)
    };

    let shown: Vec<_> = occurrences.iter().filter(|found| found.bytes.start < to && found.bytes.end > from).collect();
    let mut snippet = Snippet {
        line: passage.line,
        text: String::from(if from > line.start { "…" } else { "" }),
        highlights: Vec::new(),
    };
    let mut spaced = true;
    for (offset, c) in text[from..to].char_indices() {
        if std::mem::replace(&mut spaced, c.is_whitespace()) && c.is_whitespace() {
            continue;
        }
        let start = snippet.text.len();
        snippet.text.push(if spaced { ' ' } else { c });
        if shown.iter().any(|found| found.bytes.contains(&(from + offset))) {
            let start = snippet.highlights.pop_if(|last| last.end == start).map_or(start, |last| last.start);
            snippet.highlights.push(start..snippet.text.len());
        }
    }
    if to < line_end {
        snippet.text.push('…');
    }
    if passage.spans_lines {
        let before = &text[..at];
        snippet.line += (before.matches(['\n', '\r']).count() - before.matches("\r\n").count()) as u32;
    }
    snippet
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(query: &str, text: &str) -> String {
        let passage = Passage { line: 10, text: text.to_owned(), spans_lines: true };
        let mut query = Query::parse(query).unwrap();
        for term in query.clauses.iter_mut().flatten().filter(|term| term.takes_forms) {
            let words = crate::text::tokens(text).into_iter().map(|token| token.text);
            term.forms = words.filter(|word| crate::text::stem(word) == crate::text::stem(&term.words[0])).collect();
        }
        let Snippet { line, mut text, highlights } = best(&query, &[passage], Some("A fox")).unwrap();
        for highlight in highlights.iter().rev() {
            text.insert(highlight.end, ']');
            text.insert(highlight.start, '[');
        }
        format!("{line}: {text}")
    }

    #[test]
    fn the_best_line_is_shown_with_its_matches() {
        for (query, text, expected) in [
            ("red fox", "a fox\r\n\r\nthe fox  is red\n", "12: the [fox] is [red]"),
            ("fox", "# A fox\nfoxes\nthe fox", "12: the [fox]"),
            ("multi-agent", "multi agent\nmulti-agent runs", "11: [multi-agent] runs"),
            ("--force", "git push --force now", "10: git push [--force] now"),
            ("\"red fox\"", "the red\nfox ran", "10: the [red fox]"),
            ("frontmatter", "parseFrontmatter()", "10: parse[Frontmatter]()"),
            ("锁定", "数据库锁定问题", "10: 数据库[锁定]问题"),
            ("0007", "\nFirst words\nmore", "10: First words"),
        ] {
            assert_eq!(shown(query, text), expected, "{query}");
        }
    }

    #[test]
    fn a_match_far_into_a_text_has_its_line() {
        assert_eq!(shown("red fox", &format!("{}a red fox", "red 漢字\n".repeat(20_000))), "20010: a [red fox]");
    }

    #[test]
    fn a_long_line_is_cut_between_words() {
        let snippet = shown("fox", &format!("{0}fox {0}", "word ".repeat(100)));
        assert!(
            snippet.starts_with("10: …word ") && snippet.contains(" [fox] ") && snippet.ends_with(" word…"),
            "{snippet}"
        );
    }
}

//! What to try when a search finds nothing: another spelling, one word fewer, or no filters.

use anyhow::Result;
use rusqlite::Connection;

use super::matches::Matches;
use super::postings::Index;
use super::query::{Query, Term};
use super::{Filter, Hit, best, terms};
use crate::cache::Snapshot;
use crate::formats::quote;
use crate::text;
use crate::text::secrets::MASK;

/// With more words than this, no single one is likely to be at fault.
const MAX_TRIED: usize = 12;

/// One or two sentences for a search that found nothing.
pub fn advice(snapshot: &Snapshot, text: &str, filter: &Filter) -> Result<String> {
    let connection = &snapshot.connection;
    let query = Query::parse(text)?.with_forms(connection)?;
    let matches = terms::find(connection, &query)?;
    let finds = |matches: &Matches, filter: &Filter| best(connection, matches, filter, 1).map(|best| !best.is_empty());
    let clause = |index: usize| {
        quote(&query.clauses[index].iter().map(|term| term.typed.as_str()).collect::<Vec<_>>().join(" OR "))
    };
    let missing: Vec<usize> = (0..query.clauses.len()).filter(|&index| matches.clauses[index].is_empty()).collect();
    let opening = match query.clauses.len() {
        0 => return Ok("nothing to search for: punctuation alone is not indexed".to_owned()),
        _ if *filter != Filter::default() && finds(&matches, &Filter::default())? => {
            return Ok("no record that matches passes the filters; try without them".to_owned());
        }
        _ if !matches.excluded.is_empty() && finds(&Matches { excluded: Vec::new(), ..matches.clone() }, filter)? => {
            return Ok("every record that matches is ruled out by NOT; write it in lower case to search for the word"
                .to_owned());
        }
        1 => format!("no record has {}", clause(0)),
        _ if missing.is_empty() => "no record has every word".to_owned(),
        _ => format!(
            "no record has every word: none has {}",
            missing.iter().take(5).map(|&index| clause(index)).collect::<Vec<_>>().join(" or ")
        ),
    };
    let mut spellings = Vec::new();
    for term in missing.iter().take(3).flat_map(|&index| &query.clauses[index]) {
        spellings.extend(respell(snapshot, term)?.as_deref().map(quote));
    }
    if !spellings.is_empty() {
        return Ok(format!("{opening}. Did you mean {}?", spellings.join(" and ")));
    }
    // Dropping the commonest word that helps keeps the most of what was asked.
    let mut droppable: Vec<usize> = (0..query.clauses.len().min(MAX_TRIED))
        .filter(|index| missing.iter().all(|missing| missing == index))
        .collect();
    droppable.sort_by_key(|&index| std::cmp::Reverse(matches.clauses[index].len()));
    for index in droppable {
        let mut fewer = matches.clone();
        fewer.clauses.remove(index);
        if finds(&fewer, filter)? {
            return Ok(format!("{opening}. Try without {}", clause(index)));
        }
    }
    let unquote = query.terms().any(|term| term.typed.contains(' '));
    Ok(if unquote { format!("{opening}. Try without the quotes") } else { opening })
}

/// The term with each word that no record has replaced by the nearest that some do.
fn respell(snapshot: &Snapshot, term: &Term) -> Result<Option<String>> {
    let connection = &snapshot.connection;
    let mut respelled = term.typed.clone();
    let words = text::tokens(&term.typed).into_iter().filter(|token| token.stream == text::Stream::Word);
    for word in words.rev().filter(|word| !term.prefix && word.text.chars().count() >= 3).take(4) {
        if Index::new(connection).holders(std::slice::from_ref(&word.text))?.is_empty()
            && let Some(nearest) = nearest_word(connection, &word.text)?
            && !is_masked(snapshot, &nearest)?
        {
            respelled.replace_range(word.bytes, &nearest);
        }
    }
    Ok(Some(respelled).filter(|respelled| *respelled != term.typed))
}

/// Whether a word of the index is part of a secret. Alone, it has lost the name or the prefix that would show that.
fn is_masked(snapshot: &Snapshot, word: &str) -> Result<bool> {
    let hides_it =
        |hit: &Hit| hit.snippet.contains(MASK) && text::tokens(&hit.snippet).iter().all(|token| token.text != word);
    Ok(super::search(snapshot, &[word], &Filter::default(), MAX_TRIED)?.iter().any(hides_it))
}

fn nearest_word(connection: &Connection, word: &str) -> Result<Option<String>> {
    connection.execute_batch("CREATE VIRTUAL TABLE IF NOT EXISTS temp._words USING fts5vocab (main, _search, row)")?;
    // Listing a term reads all its postings, so list only those with the same first letter, and try a
    // slip in that letter by its few possible spellings.
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    let (second, after) = rest.split_at(rest.ceil_char_boundary(1));
    let slips = ('a'..='z').flat_map(|letter| [format!("{letter}{rest}"), format!("{letter}{word}")]);
    let slips = slips.chain([rest.to_owned(), format!("{second}{first}{after}")]).map(|slip| (slip.clone(), slip));
    let mut select = connection.prepare("SELECT term, doc FROM temp._words WHERE term BETWEEN ? AND ?")?;
    let mut known: Vec<(String, i64)> = Vec::new();
    for range in slips.chain([(first.to_owned(), format!("{first}\u{10ffff}"))]) {
        for row in select.query_map(range, |row| Ok((row.get(0)?, row.get(1)?)))? {
            known.push(row?);
        }
    }
    known.retain(|(term, _)| term.chars().all(char::is_alphanumeric));
    known.sort_by_key(|&(_, records)| std::cmp::Reverse(records));
    Ok(text::nearest(word, known.iter().map(|(term, _)| term.as_str())).map(str::to_owned))
}

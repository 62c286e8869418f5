//! The records of one line of JSONL. Writers share these files without a lock, so besides the usual
//! one object a line may hold several, a torn one, or the NUL bytes that a crash leaves.

mod time;
mod value;

use serde::de::IgnoredAny;

use super::decode::{Decoded, decode};
use super::{Problem, Severity, quote};
pub use time::Time;
pub use value::{Json, Tokens, replace_surrogates};

/// Deeper records are refused: SQLite's JSON functions have a limit, and so has the stack.
pub const MAX_DEPTH: usize = 256;

/// A line's records are held in memory together. This is room for a whole log that lost its line breaks.
const MAX_RECORDS: usize = 500_000;

/// Gives each whole record of a line to `each`, and returns what else there is to say about the line.
/// `terminated` is false for a last line that has no line break, and so may be half written.
pub fn read_line(number: u32, bytes: &[u8], terminated: bool, mut each: impl FnMut(Json<'_>)) -> Vec<Problem> {
    let Decoded { text, problem: encoding, .. } = decode(bytes);
    let (mut records, mut too_deep) = (0, false);
    let damage = split(&text, |record| {
        records += 1;
        if record.deeper_than(MAX_DEPTH) {
            too_deep = true;
        } else if records <= MAX_RECORDS {
            each(record);
        }
    });

    let mut problems = Vec::new();
    match damage {
        _ if records > MAX_RECORDS => {
            let message = format!("the line has {records} records, and only the first {MAX_RECORDS} were read");
            problems.push(Problem::error(number, "too-large", message).hint("put each on a line of its own"));
        }
        Some(damage) => problems.push(damage.problem(number, terminated, records)),
        None if records > 1 => problems.push(
            Problem::warning(number, "joined-records", format!("{records} records share this line; all were read"))
                .hint("put each on a line of its own"),
        ),
        None => {}
    }
    if too_deep {
        let message = format!("a record is nested more than {MAX_DEPTH} levels deep, and was not read");
        problems.push(Problem::error(number, "deep-record", message));
    }
    if memchr::memchr(0, text.as_bytes()).is_some() {
        let message = "the line has NUL bytes, as a crash leaves them; a record may have been lost here";
        problems.push(Problem::warning(number, "nul-bytes", message).hint("delete the NUL bytes"));
    }
    problems.extend(encoding.filter(|_| records > 0).map(|problem| Problem { line: number, ..problem }));
    problems
}

/// Whether a problem from [`read_line`] means that a record is lost. A half-written last line may yet be completed.
pub fn has_lost_a_record(problem: &Problem) -> bool {
    problem.severity == Severity::Error
}

/// `path:line`, or `path:line.n` for the second and later record of a line.
pub fn reference(path: &str, line: u32, nth: u32) -> String {
    if nth > 1 { format!("{path}:{line}.{nth}") } else { format!("{path}:{line}") }
}

/// The first stretch of a line that is no record.
struct Damage<'a> {
    text: &'a str,
    /// `None` when the text does not even open as an object.
    error: Option<serde_json::Error>,
}

impl Damage<'_> {
    fn problem(&self, line: u32, terminated: bool, records: usize) -> Problem {
        let kept = if records > 0 { "; the whole records of the line were read" } else { "" };
        let text = quote(self.text.trim_end());
        if !terminated {
            let message = format!("the last line is unfinished, and will be read again when it grows: {text}{kept}");
            return Problem::warning(line, "unfinished-line", message);
        }
        let cause = match &self.error {
            None => "this is not a JSON object".to_owned(),
            Some(error) if error.is_eof() => "a record is cut short".to_owned(),
            Some(error) => format!("a record is not valid JSON ({})", error.to_string().replace("line 1 ", "")),
        };
        Problem::error(line, "bad-line", format!("{cause}: {text}{kept}"))
            .hint("repair or delete it: each line has to be one whole JSON object")
    }
}

fn split<'a>(line: &'a str, mut each: impl FnMut(Json<'a>)) -> Option<Damage<'a>> {
    let mut damage = None;
    // Looking inside a torn record reads its bytes again. This bounds that, to keep time linear.
    let mut allowance = line.len().saturating_mul(8);
    let mut rest = skip_padding(line);
    while !rest.is_empty() {
        let found = match rest.starts_with('{').then(|| object_at(rest)) {
            Some(Ok(record)) => Some((record, &rest[record.raw().len()..])),
            failed => {
                damage.get_or_insert(Damage { text: rest, error: failed.and_then(Result::err) });
                salvage(rest, &mut allowance)
            }
        };
        let Some((record, after)) = found else { break };
        each(record);
        rest = skip_padding(after);
    }
    damage
}

/// The first whole record inside or after damaged text, and what follows that record.
fn salvage<'a>(text: &'a str, allowance: &mut usize) -> Option<(Json<'a>, &'a str)> {
    let mut from = 1;
    loop {
        let start = from + memchr::memchr(b'{', text.as_bytes().get(from..)?)?;
        match object_at(&text[start..]) {
            Ok(object) => {
                from = start + object.raw().len();
                if stands_alone(&text[..start], object, &text[from..]) {
                    return Some((object, &text[from..]));
                }
            }
            Err(error) => {
                *allowance = allowance.saturating_sub(error.column());
                from = start + if *allowance > 0 { 1 } else { error.column().saturating_sub(2).max(1) };
            }
        }
    }
}

/// Whether an object amid damage is a record, rather than a part of the damaged one.
fn stands_alone(before: &str, object: Json<'_>, after: &str) -> bool {
    let after = after.trim_ascii_start();
    if object.members().next().is_none() || after.starts_with([',', '}', ']', '"']) {
        return false;
    }
    let before = before.trim_ascii_end();
    if !before.ends_with([':', ',', '[']) {
        return true;
    }
    // The tear may have come just where a value was due. Only the keys can tell.
    let [timestamp, category, ts, uuid] = object.pick(["timestamp", "category", "ts", "uuid"]).map(Json::exists);
    ts || uuid || (timestamp && (category || !before.ends_with("\"data\":")))
}

/// The JSON value with which `text` opens.
fn object_at(text: &str) -> serde_json::Result<Json<'_>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next().transpose()?;
    Ok(Json::checked(&text[..values.byte_offset()]))
}

/// Byte-order marks also turn up in the middle of files that were joined with `cat`, and DOS
/// tools end a file with Ctrl-Z.
fn skip_padding(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\u{feff}' | '\u{1a}'))
}

#[cfg(test)]
mod tests;

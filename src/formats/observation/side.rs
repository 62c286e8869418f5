//! The files beside a store's records: its review date, id floor and skill families.

use jiff::civil::Date;

use super::families;
pub use super::families::Family;
use crate::formats::decode::{Decoded, decode};
use crate::formats::{Problem, colour, date, quote};

pub const LAST_REVIEW: &str = "last-review-date.txt";
pub const ID_FLOOR: &str = ".id-floor";

#[derive(Debug, PartialEq, Eq)]
pub enum SideFile {
    /// `None` for `never`.
    LastReview(Option<Date>),
    /// Whether the review that it marks is unfinished.
    ReviewStarted(bool),
    /// Where the store went.
    Moved(String),
    /// The highest id ever issued.
    IdFloor(Option<u32>),
    Families(Vec<Family>),
}

/// Reads the side file with this name, if it is one.
pub fn parse(name: &str, bytes: &[u8], problems: &mut Vec<Problem>) -> Option<SideFile> {
    let Decoded { text, problem, .. } = decode(bytes);
    problems.extend(problem);
    let text = colour::strip(&text);
    let first = text.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or_default();
    Some(match name.to_ascii_lowercase().as_str() {
        LAST_REVIEW => SideFile::LastReview(last_review(first, problems)),
        "review-started.txt" => SideFile::ReviewStarted(!first.to_lowercase().starts_with("completed")),
        "moved.md" => SideFile::Moved(first.trim_start_matches(['#', ' ']).into()),
        ID_FLOOR => {
            let digits = first.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty());
            SideFile::IdFloor(digits.and_then(|digits| digits.parse().ok()))
        }
        "skill-families.md" => SideFile::Families(families::parse(&text, problems)),
        _ => return None,
    })
}

fn last_review(text: &str, problems: &mut Vec<Problem>) -> Option<Date> {
    if text.is_empty() || text.eq_ignore_ascii_case("never") {
        return None;
    }
    let report = |why| {
        let problem = Problem::warning(1, "invalid-date", format!("the review date {} {why}", quote(text)));
        problems.push(problem.hint("write YYYY-MM-DD or `never`, or run `obs set --reviewed`"));
    };
    date::day(text).map_err(report).ok()
}

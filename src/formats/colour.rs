//! A terminal's colour codes, which come along when a highlighted listing or a tool's output is saved.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use super::{Problem, markdown};

/// The code of the problem with colour codes in a heading or a field.
pub const COLOUR_CODES: &str = "colour-codes";

/// The text without its control sequences, such as `ESC [1;31m`. Every line keeps its number.
pub fn strip(text: &str) -> Cow<'_, str> {
    static SEQUENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-?]*[ -/]*[@-~]").expect("the pattern is valid"));
    // Most texts have none, and this spares compiling the pattern.
    if text.contains('\x1b') { SEQUENCE.replace_all(text, "") } else { text.into() }
}

/// Warns of the first line that has such codes and holds markup, since other tools do not read through them.
/// In prose they do no harm.
pub fn problem(text: &str, is_markup: impl Fn(u32) -> bool) -> Option<Problem> {
    if !text.contains('\x1b') {
        return None;
    }
    let mut lines = markdown::lines(text).into_iter();
    let line = lines.find(|line| strip(line.text) != line.text && is_markup(line.number))?;
    let message = "this line has terminal colour codes; it was read without them, but other tools may miss it";
    Some(Problem::warning(line.number, COLOUR_CODES, message).hint("delete them"))
}

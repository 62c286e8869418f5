//! A terminal's colour codes in a record's file. They come along when a highlighted listing is saved.

use super::{Problem, markdown};
pub use crate::text::colour::strip;

/// The code of the problem with colour codes in a heading or a field.
pub const COLOUR_CODES: &str = "colour-codes";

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

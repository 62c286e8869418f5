//! The gate: whatever the service hands to a front end has its secrets masked here, while it is still data.
//!
//! A front end then cuts, wraps and escapes only masked text, and has nothing to decide. There are two ways through.
//! An [`Answer`] can be made only in this module, and only of a [`Maskable`] value. A query's events pass a
//! [`RowGate`]. `tests/cli/layers.rs` checks that every operation takes one of them.
//!
//! Code below the service that cuts a text, as a snippet does, first gives it to its snapshot's [`Masker`]. That is
//! the one which the gate goes on with, and it does nothing when masking is off.

mod rows;
mod values;

pub(super) use rows::RowGate;

use super::{Error, Message, Service};
use crate::query::Results;
use crate::text::secrets::Masker;

/// A masked value, and why it may be less than its reader expects.
#[derive(Debug)]
pub struct Answer<T> {
    pub value: T,
    pub notes: Vec<Message>,
    /// Being private, this also keeps other modules from making an answer.
    secrets: usize,
}

/// What can be part of an answer.
pub trait Maskable {
    /// Masks every text that a person or a program wrote. Refs, ids and paths stay, so that they can be used.
    fn mask(&mut self, masker: &Masker);

    /// How many different secrets it held, if it knows that better than the masker does.
    fn secrets(&self) -> Option<usize> {
        None
    }
}

impl<T: Maskable> Answer<T> {
    pub(super) fn new(mut value: T, mut notes: Vec<Message>, masker: &Masker) -> Self {
        value.mask(masker);
        // A text may hold a password that only a later one names as such.
        if masker.has_learned() {
            value.mask(masker);
        }
        notes.mask(masker);
        let secrets = value.secrets().or(masker.count()).unwrap_or(0);
        Self { value, notes, secrets }
    }
}

impl Answer<Results> {
    /// For results that were collected from a [`RowGate`].
    pub(super) fn of_events(value: Results, notes: Vec<Message>, secrets: usize) -> Self {
        Self { value, notes, secrets }
    }
}

impl<T> Answer<T> {
    /// How many different secrets were masked in it.
    pub fn secrets(&self) -> usize {
        self.secrets
    }
}

impl Service {
    /// The answer of an operation that has no snapshot at its end.
    pub(super) fn gate<T: Maskable>(&self, value: T, notes: Vec<Message>) -> Answer<T> {
        Answer::new(value, notes, &self.masker())
    }

    /// An error can quote a file's line, or a value that SQL could not use.
    pub(super) fn gate_error(&self, error: impl Into<Error>) -> Error {
        let mut error = error.into();
        error.message.mask(&self.masker());
        error
    }

    pub(super) fn masker(&self) -> Masker {
        Masker::new(self.settings.masks_secrets)
    }
}

/// Whether a column of this name holds, in every table, what `obs show` takes or what rows are joined on.
fn is_locator(column: &str) -> bool {
    matches!(column, "ref" | "path" | "session_id" | "short_id" | "call_id" | "agent_id") || column.ends_with("_ref")
}

/// SQL can give any text any column's name, so only a single word is taken for a locator.
fn is_kept(text: &str, is_locator: bool) -> bool {
    is_locator && !text.contains([' ', '\n', '='])
}

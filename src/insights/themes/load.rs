//! Reading remarks from the cache.

use anyhow::Result;
use rusqlite::{Connection, Params, params_from_iter};

use super::remark::{Remark, drop_repeats};
use crate::cache::batch::FileId;
use crate::checks::correction::{Before, Signs};
use crate::records::session::short_ref::split_line;
use crate::text::secrets::Masker;

pub const ARGUMENTS: [&str; 5] = ["_since_time", "_until_time", "_project", "_agent", "_prompts"];

/// Which remarks to read: a value for each of the [`ARGUMENTS`], or for the first few.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a>(pub &'a [Option<String>]);

impl Scope<'_> {
    fn argument(&self, at: usize) -> Option<&str> {
        self.0.get(at)?.as_deref()
    }

    pub(super) fn project(&self) -> Option<&str> {
        self.argument(2)
    }
}

/// Newest first.
pub fn remarks(connection: &Connection, scope: Scope<'_>, masker: &Masker) -> Result<Vec<Remark>> {
    let values = (0..ARGUMENTS.len()).map(|at| scope.argument(at));
    let mut remarks = select(connection, include_str!("remarks.sql"), params_from_iter(values), masker)?;
    remarks.sort_by(|a, b| {
        let by_place = || (split_line(&b.reference), &b.kind).cmp(&(split_line(&a.reference), &a.kind));
        b.time.cmp(&a.time).then_with(by_place)
    });
    drop_repeats(&mut remarks);
    Ok(remarks)
}

/// What was said at one line of a transcript.
pub fn remark_at(connection: &Connection, place: (FileId, u32), masker: &Masker) -> Result<Option<Remark>> {
    Ok(select(connection, include_str!("remarks_at.sql"), place, masker)?.into_iter().next())
}

fn select(connection: &Connection, sql: &str, values: impl Params, masker: &Masker) -> Result<Vec<Remark>> {
    let mut select = connection.prepare_cached(sql)?;
    let remarks = select.query_map(values, |row| {
        let (session, time, reference, kind, text, skill, tool, command, signature) = row.try_into()?;
        let remark =
            Remark { session, time, reference, kind, text, skill, tool, command, signature, is_objection: false };
        let is_objection = match remark.kind.as_deref() {
            Some("interrupt") => Signs::of_prompt(remark.words()).is_correction(Before::default(), Signs::default()),
            kind => kind.is_some(),
        };
        Ok(Remark { is_objection, ..remark })
    })?;
    let mut remarks: Vec<Remark> = remarks.collect::<Result<_, _>>()?;
    // A secret cannot be told once its text is cut into sentences.
    masker.mask_all(remarks.iter_mut().flat_map(|remark| remark.text.iter_mut().chain(&mut remark.command)).collect());
    Ok(remarks)
}

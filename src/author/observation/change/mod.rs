//! A change of status as edits to the records of one file. Every other byte of the file stays.
//!
//! All edits are worked out from one reading and made in one pass. The result is then read again, and
//! refused unless it says what was asked and passes the [`audit`]. A decision that the change undoes is then added to
//! the entry's text, as its [`history`].

mod audit;
mod header;
mod history;
mod labels;
mod marker;
mod plan;
#[cfg(test)]
mod tests;

use anyhow::{Context, Result, bail, ensure};
use jiff::civil::Date;

use super::store::{self, Place, Record};
use super::text::{Text, ensure_no_conflict};
use crate::author::one_line;
use crate::formats::header::Field;
use crate::formats::observation::{Dialect, Layout, Observation, Status, log, note};
use crate::formats::{Problem, colour, markdown};

const NOT_BY_LINES: &str = "its fields are written in a form that cannot be changed line by line; edit it by hand";

/// The fields to change. What is `None` stays, unless the new status needs otherwise.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub status: Option<Status>,
    pub resolution: Option<String>,
    pub parked_until: Option<String>,
    pub reference: Option<String>,
    /// The rule that answers it, which is written into `reference`.
    pub rule: Option<String>,
}

/// What becomes of one field.
enum Edit {
    /// Written as it is.
    Word(String),
    /// Quoted in a header, and folded onto one line after a label.
    Prose(String),
    Clear,
}

/// The edits to one record, by the field's name.
type Edits = Vec<(&'static str, Edit)>;

/// A file after a change.
pub struct Changed {
    pub bytes: Vec<u8>,
    /// Each record as it then is, and whether it differs.
    pub records: Vec<(Observation, bool)>,
}

impl Change {
    /// Makes this change to these records, which are all of the file that has these bytes.
    pub(super) fn apply(&self, records: &[&Record], bytes: &[u8], today: Date) -> Result<Changed> {
        let (place, path) = (&records[0].place, || records[0].place.path.clone());
        let text = Text::of(&place.path, bytes)?;
        let lines = markdown::lines(text.as_str());
        ensure_no_conflict(&lines).with_context(path)?;
        ensure_plain_markup(place, bytes).with_context(path)?;
        let (old, count) = read(records, bytes)?;

        let (mut edits, mut splices) = (Vec::new(), Vec::new());
        for (record, before) in records.iter().zip(&old) {
            let own = self.plan(before, place.dialect, today).with_context(|| record.reference())?;
            let made = match before.layout {
                Layout::Header => header::splices(&lines, before, place.dialect, &own),
                Layout::Labels => labels::splices(&lines, before, &own),
            };
            splices.extend(made.with_context(|| record.reference())?);
            edits.push(own);
        }
        if splices.is_empty() {
            return Ok(Changed {
                bytes: bytes.into(),
                records: old.into_iter().map(|record| (record, false)).collect(),
            });
        }

        let bytes = text.splice(splices).with_context(path)?;
        let (new, new_count) = read(records, &bytes)?;
        ensure!(new_count == count, "{}: the change would hide an entry, or add one", place.path);
        let new_text = Text::of(&place.path, &bytes)?;
        audit::ensure_rest_is_same(&version(&text, &old, &edits), &version(&new_text, &new, &edits))
            .with_context(path)?;
        for (index, record) in records.iter().enumerate() {
            self.ensure_as_asked(&old[index], &new[index], &edits[index]).with_context(|| record.reference())?;
        }
        let paragraph = |before: &Observation| {
            let next = self.status.filter(|_| self.undoes_decision(before))?;
            Some(history::paragraph(before, next, today))
        };
        let bytes =
            history::append(records, bytes, &old.iter().map(paragraph).collect::<Vec<_>>()).with_context(path)?;
        let (new, _) = read(records, &bytes)?;
        let records = new.into_iter().zip(edits).map(|(record, edits)| (record, !edits.is_empty())).collect();
        Ok(Changed { bytes, records })
    }

    fn ensure_as_asked(&self, before: &Observation, after: &Observation, edits: &Edits) -> Result<()> {
        if let Some((name, _)) = edits.iter().find(|(name, edit)| !edit.is_made(name, after)) {
            bail!(
                "`{name}` would not be read back as it was set, because of its text or the text around it; edit it by hand"
            );
        }
        let others = |observation: &Observation| -> Vec<_> {
            let fields = observation.fields.0.iter().filter(|field| !is_edited(field, edits));
            fields.map(|field| (field.key.clone(), field.value.clone())).collect()
        };
        let is_old = |problem: &Problem| before.problems.iter().any(|old| old.code == problem.code);
        let has_status = after.status == self.status.unwrap_or(before.status);
        ensure!(has_status && others(after) == others(before) && after.problems.iter().all(is_old), NOT_BY_LINES);
        Ok(())
    }
}

impl Edit {
    fn is_made(&self, name: &str, observation: &Observation) -> bool {
        let wanted = match (self, observation.layout) {
            (Self::Clear, _) => None,
            (Self::Word(text) | Self::Prose(text), Layout::Labels) => Some(one_line(text)),
            (Self::Word(word), Layout::Header) => Some(word.trim_matches('"').into()),
            (Self::Prose(prose), Layout::Header) => Some(prose.clone()),
        };
        observation.fields.text(name).as_deref() == wanted.as_deref()
    }
}

/// Edits are worked out on the text as it stands, in which colour codes would hide a heading or a field.
fn ensure_plain_markup(place: &Place, bytes: &[u8]) -> Result<()> {
    if !bytes.contains(&b'\x1b') {
        return Ok(());
    }
    let problems = if place.dialect == Dialect::Log {
        log::parse(bytes).problems
    } else {
        note::parse(place.name(), bytes).problems
    };
    match problems.iter().find(|problem| problem.code == colour::COLOUR_CODES) {
        Some(problem) => bail!("line {} has terminal colour codes; delete them first", problem.line),
        None => Ok(()),
    }
}

/// These records in the bytes of their file, and how many it holds in all.
fn read(records: &[&Record], bytes: &[u8]) -> Result<(Vec<Observation>, usize)> {
    let place = &records[0].place;
    if place.dialect != Dialect::Log {
        return Ok((vec![note::parse_verbatim(place.name(), bytes)], 1));
    }
    let mut log = log::parse_verbatim(bytes);
    let indexes = store::indexes_in(&log, records)?;
    let found = indexes.into_iter().map(|index| std::mem::take(&mut log.entries[index].observation)).collect();
    Ok((found, log.entries.len()))
}

fn is_edited(field: &Field, edits: &Edits) -> bool {
    edits.iter().any(|(name, _)| field.name == Some(name))
}

fn version<'a>(text: &'a Text<'_>, records: &'a [Observation], edits: &[Edits]) -> audit::Version<'a> {
    let fields = records
        .iter()
        .zip(edits)
        .flat_map(|(record, edits)| record.fields.0.iter().filter(|field| is_edited(field, edits)));
    audit::Version { text: text.as_str(), layout: records[0].layout, changed: fields.collect() }
}

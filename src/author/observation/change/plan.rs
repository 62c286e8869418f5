//! Which changes each dialect allows, and which fields a change has to touch.

use anyhow::{Result, bail, ensure};
use jiff::civil::Date;

use super::{Change, Edit, Edits, marker};
use crate::author::observation::compose::header_date;
use crate::checks::observation::is_no_event;
use crate::error::{Advice, Error, message};
use crate::formats::observation::{Dialect, Layout, Observation, Status, rule};
use crate::formats::quote;

impl Change {
    /// The edits that would make a difference.
    pub(super) fn plan(&self, before: &Observation, dialect: Dialect, today: Date) -> Result<Edits> {
        let status = self.status.unwrap_or(before.status);
        self.ensure_allowed(before, status, dialect)?;
        let mut edits = self.edits(before, status, dialect, today);
        edits.retain(|(name, edit)| match edit {
            // Only Observer's header keeps a blank field.
            Edit::Clear if before.layout == Layout::Labels || dialect == Dialect::Schema => {
                before.fields.get(name).is_some()
            }
            _ => !edit.is_made(name, before),
        });
        let has_two_notes =
            before.fields.get("status_note").is_some() && edits.iter().any(|(name, _)| *name == "status_note");
        ensure!(!has_two_notes, "it has a note after its status and a `Status note` too; make them one");
        Ok(edits)
    }

    fn ensure_allowed(&self, before: &Observation, status: Status, dialect: Dialect) -> Result<()> {
        let given = [
            ("resolution", &self.resolution),
            ("parked_until", &self.parked_until),
            ("reference", &self.reference),
            ("rule", &self.rule),
        ];
        for (name, text) in given {
            ensure!(
                text.as_ref().is_none_or(|text| !text.trim().is_empty()),
                Error::invalid(message![Advice::input(name), " is empty"])
            );
        }
        ensure!(
            self.parked_until.is_none() || status == Status::Parked,
            Error::invalid(message![
                Advice::input("parked_until"),
                " goes with ",
                Advice::InputValue("status".into(), "parked".into())
            ])
        );
        ensure!(
            self.resolution.is_none() || status != Status::Open,
            Error::invalid(message!["an open entry has no resolution: it goes with another ", Advice::input("status")])
        );
        // The reason for an earlier decision is none for this one.
        let lacks_resolution = self.resolution.is_none() && (before.resolution.is_none() || status != before.status);
        match status {
            _ if self.status.is_none() && self.parked_until.is_none() => {}
            Status::Parked => match self.parked_until.clone().or_else(|| before.text("parked_until").map(String::from))
            {
                None => bail!(Error::invalid(message![
                    "a parked entry needs `parked_until`: name the event with ",
                    Advice::input("parked_until")
                ])),
                Some(text) if is_no_event(&text) => {
                    let advice = "name a release, a fix or a date, or decline it";
                    let mistake = format!("`parked_until` {} is not an event: {advice}", quote(&text));
                    bail!(Error::invalid(mistake).about("parked_until"))
                }
                Some(_) => {}
            },
            Status::Open => {}
            Status::Actioned if dialect != Dialect::Observer => {}
            _ => ensure!(
                !lacks_resolution,
                Error::invalid(message![
                    format!("an entry that is {} needs a `resolution`: give it with ", status.name()),
                    Advice::input("resolution")
                ])
            ),
        }
        Ok(())
    }

    /// Whether the entry's decision stops holding, with no new reason or reference to take the place of its own.
    /// So it is on reopening.
    pub(super) fn undoes_decision(&self, before: &Observation) -> bool {
        let has_decision =
            before.status.is_resolved() || (before.status == Status::Parked && before.resolution.is_some());
        let is_replaced = self.resolution.is_some() && (self.reference.is_some() || before.text("reference").is_none());
        let is_undone = |next: Status| next != before.status && !(next.is_resolved() && is_replaced);
        has_decision && self.status.is_some_and(is_undone)
    }

    /// A new reference keeps the rule that the old one named, and a new rule keeps the rest of the old reference.
    fn new_reference(&self, before: &Observation) -> Option<String> {
        let old = if self.undoes_decision(before) { None } else { before.text("reference") };
        match (self.reference.as_deref(), self.rule.as_deref()) {
            (new, Some(name)) => Some(rule::name_in(new.or(old.as_deref()), name)),
            (Some(new), None) => match rule::named_in(new).or(old.as_deref().and_then(rule::named_in)) {
                Some(name) => Some(rule::name_in(Some(new), name)),
                None => Some(new.into()),
            },
            (None, None) => None,
        }
    }

    fn edits(&self, before: &Observation, status: Status, dialect: Dialect, today: Date) -> Edits {
        // Schema's `resolved` is the day on which the status left `open`, so parking counts.
        let is_dated = status.is_resolved() || (status == Status::Parked && dialect == Dialect::Schema);
        let is_unread =
            before.text("status").is_none() || before.problems.iter().any(|problem| problem.code == "unknown-status");
        let is_new = self.status.is_some() && (status != before.status || is_unread);
        let prose = |text: &Option<String>| text.clone().map(Edit::Prose);
        let is_marker = before.layout == Layout::Labels;
        let written = match before.layout {
            Layout::Header => is_new.then(|| status.name().into()),
            Layout::Labels if is_new => Some(marker::new(status, today, self.resolution.as_deref())),
            Layout::Labels => self
                .resolution
                .as_ref()
                .filter(|_| status.is_resolved())
                .map(|reason| marker::with_reason(before, reason)),
        };
        let resolved = match self.status {
            Some(_) if !is_dated || (is_marker && is_new) => Some(Edit::Clear),
            Some(_) if !is_marker && (is_new || before.text("resolved").is_none()) => {
                Some(Edit::Word(header_date(dialect, today)))
            }
            _ => None,
        };
        let is_unparked = self.status.is_some_and(|status| status != Status::Parked);
        let cleared = || if self.undoes_decision(before) { Some(Edit::Clear) } else { None };
        let edits = [
            ("status", written.map(Edit::Word)),
            ("status_note", if is_marker && is_new { marker::note_to_keep(before).map(Edit::Prose) } else { None }),
            ("parked_until", if is_unparked { Some(Edit::Clear) } else { prose(&self.parked_until) }),
            ("resolved", resolved),
            ("resolution", prose(&self.resolution).filter(|_| !is_marker || !status.is_resolved()).or_else(cleared)),
            ("reference", prose(&self.new_reference(before)).or_else(cleared)),
        ];
        edits.into_iter().filter_map(|(name, edit)| Some((name, edit?))).collect()
    }
}

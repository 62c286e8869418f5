//! Which texts of each answer are masked.

use rusqlite::types::Value as Sql;
use serde_json::Value as Json;

use super::{Maskable, is_locator, mask_cell};
use crate::author::observation::{Done, Written};
use crate::author::record::Recorded;
use crate::author::trace::new::Created;
use crate::error::{Message, Part};
use crate::insights::blame::{BlamedLine, Origin};
use crate::insights::conversation::{Call, Conversation, Entry, Head, Message as Said, TurnSummary};
use crate::insights::secrets::Exposure;
use crate::query::{Results, SectionRows};
use crate::records::session::resume::Resume;
use crate::records::show::{Record, Row};
use crate::records::skill::listing::Listing;
use crate::search::Hit;
use crate::service::browse::{Facets, Queue, Sessions};
use crate::service::reports::Saved;
use crate::service::write::{Appended, Logged, Similar};
use crate::service::{CheckReport, Found, Hits, Indexed, SavedReport, Shown, Status};
use crate::text::secrets::Masker;

/// For each type, the fields that hold free text.
macro_rules! texts {
    ($($type:ty: $($field:ident),+;)+) => {$(
        impl Maskable for $type {
            fn mask(&mut self, masker: &Masker) {
                $(self.$field.mask(masker);)+
            }
        }
    )+};
}

/// The types that hold only numbers, names and paths.
macro_rules! names_only {
    ($($type:ty),+ $(,)?) => {$(
        impl Maskable for $type {
            fn mask(&mut self, _: &Masker) {}
        }
    )+};
}

texts! {
    Appended: recorded;
    BlamedLine: text, origin;
    Call: message, result, subject, arguments;
    CheckReport: problems;
    Created: title;
    Done: observations;
    Exposure: hint;
    Found: message, hint;
    Head: title, branch, row, skills;
    Hits: hits, advice, nearest;
    Listing: rows;
    Logged: written, similar;
    Origin: prompt;
    Queue: rows, targets, areas;
    Recorded: envelope;
    Results: title, description, parameters, sections, notes;
    Said: command, text;
    SavedReport: description;
    SectionRows: columns, rows;
    Sessions: rows;
    Similar: summary;
    TurnSummary: prompt, reply;
    Written: title, area, resolution, parked_until, reference, siblings_checked, session_context, targets;
}

names_only!((), Facets, Indexed, Resume, Saved, Status, crate::author::keep::Kept);

impl Maskable for String {
    fn mask(&mut self, masker: &Masker) {
        masker.mask(self);
    }
}

impl<T: Maskable> Maskable for Option<T> {
    fn mask(&mut self, masker: &Masker) {
        self.iter_mut().for_each(|value| value.mask(masker));
    }
}

impl<T: Maskable> Maskable for Vec<T> {
    fn mask(&mut self, masker: &Masker) {
        self.iter_mut().for_each(|value| value.mask(masker));
    }

    fn secrets(&self) -> Option<usize> {
        if let [only] = self.as_slice() { only.secrets() } else { None }
    }
}

/// A name with its value.
impl<T: Maskable> Maskable for (String, T) {
    fn mask(&mut self, masker: &Masker) {
        self.1.mask(masker);
    }
}

impl Maskable for Sql {
    fn mask(&mut self, masker: &Masker) {
        if let Self::Text(text) = self {
            masker.mask(text);
        }
    }
}

impl Maskable for Row {
    fn mask(&mut self, masker: &Masker) {
        for (column, value) in self {
            match value {
                Json::String(text) => mask_cell(text, is_locator(column), masker),
                _ => masker.mask_value(value),
            }
        }
    }
}

impl Maskable for Message {
    fn mask(&mut self, masker: &Masker) {
        for part in &mut self.0 {
            if let Part::Text(text) = part {
                masker.mask(text);
            }
        }
    }
}

impl Maskable for Hit {
    fn mask(&mut self, masker: &Masker) {
        self.title.mask(masker);
        // The snippet was cut from masked text, so it changes only for a secret that another hit has named.
        let before = self.snippet.clone();
        self.snippet.mask(masker);
        if self.snippet != before {
            self.highlights.clear();
        }
    }
}

impl Maskable for Shown {
    fn mask(&mut self, masker: &Masker) {
        match self {
            Self::Record(record) => record.mask(masker),
            Self::Session(conversation) => conversation.mask(masker),
        }
    }

    fn secrets(&self) -> Option<usize> {
        match self {
            Self::Record(_) => None,
            Self::Session(conversation) => conversation.secrets(),
        }
    }
}

impl Maskable for Record {
    fn mask(&mut self, masker: &Masker) {
        let (columns, links) = self.parts_mut();
        columns.mask(masker);
        for links in links {
            links.rows.mask(masker);
            links.lines.mask(masker);
        }
    }
}

impl Maskable for Conversation {
    fn mask(&mut self, masker: &Masker) {
        self.head.mask(masker);
        self.outline.mask(masker);
        for turn in &mut self.turns {
            turn.summary.mask(masker);
            turn.entries.mask(masker);
        }
    }

    /// The masker has also met the secrets of the turns that were not asked for, in the outline.
    fn secrets(&self) -> Option<usize> {
        self.masked.filter(|&secrets| secrets > 0)
    }
}

/// A call's diffs are made from its masked input.
impl Maskable for Entry {
    fn mask(&mut self, masker: &Masker) {
        match self {
            Self::Message(message) => message.mask(masker),
            Self::Call(call) => call.mask(masker),
            Self::SubAgent(agent) => agent.entries.mask(masker),
        }
    }
}

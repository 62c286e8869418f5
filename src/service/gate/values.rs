//! Which texts of each answer are masked.

use rusqlite::types::Value as Sql;

use super::{Maskable, is_kept, is_locator};
use crate::author::observation::{Done, Written};
use crate::author::record::Recorded;
use crate::author::trace::new::Created;
use crate::error::{Message, Part};
use crate::insights::blame::{BlamedLine, LastCommit, Origin};
use crate::insights::conversation::brief::{Brief, ChangedFile, Commit, Excerpt, TestRun};
use crate::insights::conversation::{
    Call, Conversation, Diff, DiffLine, Entry, Head, Message as Said, SubAgent, Turn, TurnSummary,
};
use crate::insights::digest::Digest;
use crate::insights::rules::Breach;
use crate::insights::secrets::Exposure;
use crate::query::{Results, SectionRows};
use crate::records::session::resume::Resume;
use crate::records::show::{Record, Row};
use crate::records::skill::listing::Listing;
use crate::search::Hit;
use crate::service::browse::{Facets, Queue, Sessions};
use crate::service::reports::Saved;
use crate::service::write::{Appended, Logged, Similar};
use crate::service::{CheckReport, Found, Hits, Indexed, Objection, SavedReport, Seen, Shown, Status};
use crate::text::secrets::Masker;

/// For each type, the fields that hold free text, and then all the others. So a new field does not compile until
/// it is put on one side.
macro_rules! texts {
    ($($type:ty { masked: $($masked:ident),+; kept: $($kept:ident),* })+) => {$(
        impl Maskable for $type {
            fn mask(&mut self, masker: &Masker) {
                let Self { $($masked,)+ $($kept: _,)* } = self;
                $($masked.mask(masker);)+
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
    Appended { masked: recorded; kept: meant }
    BlamedLine { masked: text, origin, commit; kept: line }
    Breach { masked: says, detail; kept: rule }
    Brief {
        masked: title, branch, requests, plan, summary, steps, files, commits, pull_requests, last_test, last_reply;
        kept: session_id, short_id, project, cwd, agent, ended_at, turns, interrupted
    }
    Call { masked: message, result, subject, arguments, diffs; kept: }
    CheckReport { masked: problems; kept: files }
    Commit { masked: subject, branch; kept: sha }
    Created { masked: title; kept: path, schema, created_at, lineage, parent_path, parent_unsealed, digest }
    Diff { masked: lines; kept: file, added, removed }
    Digest { masked: themes, events; kept: }
    Done { masked: observations; kept: review }
    Excerpt { masked: text; kept: turn, reference }
    Exposure { masked: hint; kept: kind, sessions, first_seen, last_seen, reference, short_ref }
    Found { masked: message, hint; kept: path, line, severity, code }
    Head {
        masked: title, branch, skills, row;
        kept: session_id, short_id, path, project, cwd, agent, model, started_at, ended_at, active_minutes,
            user_messages, assistant_messages, tool_calls, errors, input_tokens, cached_tokens, cache_write_tokens,
            output_tokens, cost_usd, unpriced_requests, lower_bound, tools, resume
    }
    Hits { masked: hits, advice, nearest; kept: is_index_empty }
    LastCommit { masked: subject; kept: hash, time }
    Listing { masked: rows; kept: columns }
    Logged { masked: written, similar; kept: }
    Objection { masked: text; kept: is_refusal }
    Origin { masked: prompt, title; kept: session_id, reference, short_ref, time }
    Queue { masked: rows, targets, areas; kept: total, statuses, stores }
    Recorded { masked: envelope; kept: path, is_first }
    Results {
        masked: title, description, parameters, sections, notes;
        kept: name, lines, declares_sections, wants_details
    }
    Said {
        masked: command, text, breaches;
        kept: reference, line, anchor, in_focus, time, kind, agent_id, call_id, tool, is_error, failure, order
    }
    SavedReport { masked: description; kept: name, origin, parameters }
    SectionRows { masked: columns, rows; kept: section, lacks_evidence, left_out }
    Sessions { masked: rows; kept: total }
    Similar { masked: summary; kept: reference }
    SubAgent { masked: entries; kept: id }
    TestRun { masked: command, output; kept: turn, reference, verdict, files_changed_since }
    Turn { masked: summary, entries; kept: }
    TurnSummary {
        masked: prompt, reply;
        kept: number, time, messages, tool_calls, errors, active_minutes, undone, interrupted, damaged_lines
    }
    Written {
        masked: title, area, resolution, parked_until, reference, siblings_checked, session_context, targets,
            proposes_skill, body;
        kept: locator, path, line, project, store, dialect, id, number, status, date, resolved, archived, changed, moved
    }
}

names_only!((), ChangedFile, Facets, Indexed, Resume, Saved, Seen, Status, crate::author::keep::Kept);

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
            if !value.as_str().is_some_and(|text| is_kept(text, is_locator(column))) {
                masker.mask_value(value);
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
        let Self { head, outline, turns, extent: _, line: _, lacks_thinking: _, masked: _ } = self;
        head.mask(masker);
        outline.mask(masker);
        turns.mask(masker);
    }

    /// The masker has also met the secrets of the turns that were not asked for, in the outline.
    fn secrets(&self) -> Option<usize> {
        self.masked.filter(|&secrets| secrets > 0)
    }
}

impl Maskable for DiffLine {
    fn mask(&mut self, masker: &Masker) {
        match self {
            Self::Kept(text) | Self::Added(text) | Self::Removed(text) => masker.mask(text),
            Self::Gap => {}
        }
    }
}

impl Maskable for Entry {
    fn mask(&mut self, masker: &Masker) {
        match self {
            Self::Message(message) => message.mask(masker),
            Self::Call(call) => call.mask(masker),
            Self::SubAgent(agent) => agent.mask(masker),
        }
    }
}

//! The operations that write records. None waits for a sync, or fails for want of a cache.

use serde::Serialize;

use super::{Answer, Error, Result, Service};
use crate::author::observation::{self, Done, IfRepeated, New, Set, Written};
use crate::author::record::{self, Recorded};
use crate::author::trace::draft::Draft;
use crate::author::trace::new::{Created, Place, create};
use crate::author::trace::seal;
use crate::cache::Snapshot;
use crate::formats::pattern::CATEGORIES;
use crate::formats::quote;
use crate::insights::similar;
use crate::text::nearest;
use crate::workspace::Workspace;

const MAX_SIMILAR: usize = 3;

#[derive(Debug, Serialize)]
pub struct Logged {
    pub written: Written,
    /// The earlier observations that it seems to restate, best first.
    pub similar: Vec<Similar>,
}

#[derive(Debug, Serialize)]
pub struct Similar {
    #[serde(rename = "ref")]
    pub reference: String,
    /// Its id, its status and its title.
    pub summary: String,
}

#[derive(Debug, Serialize)]
pub struct Appended {
    pub recorded: Recorded,
    /// The usual category that may have been meant, if this record started a log under a name close to it.
    pub meant: Option<&'static str>,
}

impl Service {
    pub fn new_observation(&self, new: &New) -> Result<Answer<Logged>> {
        self.log(new, IfRepeated::WriteAgain)
    }

    pub(super) fn log(&self, new: &New, if_repeated: IfRepeated) -> Result<Answer<Logged>> {
        let workspace = if new.store.is_some() { &self.workspace } else { self.writable()? };
        let written = observation::new(workspace, new, if_repeated).map_err(|error| self.gate_error(error))?;
        // The observation is written: nothing that is wrong with the cache may now fail the operation.
        let similar = self.similar_to(new, &written).unwrap_or_default();
        // Only a Schema store refuses a target that does not exist. In others, a bare word is a skill's name.
        let slips = new.targets.iter().filter(|typed| typed.contains(['/', '.'])).filter_map(|typed| {
            let meant = observation::near_target(workspace.root(), &workspace.typed_path(typed))?;
            let is_from_root = workspace.root().join(typed).exists();
            let note = format!("the target {} does not exist; did you mean {}?", quote(typed), quote(&meant));
            if is_from_root { None } else { Some(note.into()) }
        });
        Ok(self
            .gate(Logged { written, similar }, slips.chain(self.note_on_unknown_rule(new.rule.as_deref())).collect()))
    }

    pub fn new_trace(&self, draft: Draft, place: &Place<'_>) -> Result<Answer<Created>> {
        let created = create(self.writable()?, draft, place).map_err(|error| self.gate_error(error))?;
        Ok(self.gate(created, Vec::new()))
    }

    /// Changes observations, moves them to the archive, or records a review.
    pub fn set(&self, set: &Set) -> Result<Answer<Done>> {
        let done = observation::set_if(&self.workspace, set, || Ok(true)).map_err(|error| self.gate_error(error))?;
        Ok(self.gate(done, Vec::from_iter(self.note_on_unknown_rule(set.change.rule.as_deref()))))
    }

    /// Appends a JSON object to a pattern log. The category `session` takes the input of a SessionEnd hook,
    /// which may have nothing to record.
    pub fn record(&self, category: &str, json: &str) -> Result<Answer<Option<Appended>>> {
        let appended = self.append(category, json).map_err(|error| self.gate_error(error))?;
        Ok(self.gate(appended, Vec::new()))
    }

    fn append(&self, category: &str, json: &str) -> Result<Option<Appended>> {
        if category == "session" {
            return Ok(record::session(self.writable()?, json)?.map(|recorded| Appended { recorded, meant: None }));
        }
        let recorded = record::record(self.writable()?, category, json)?;
        let meant = nearest(category, CATEGORIES).filter(|_| recorded.is_first && !CATEGORIES.contains(&category));
        Ok(Some(Appended { recorded, meant }))
    }

    /// Seals traces and folders of traces; with `recursive`, their descendants too.
    pub fn seal(&self, paths: &[String], recursive: bool) -> Result<seal::Outcome> {
        Ok(seal::seal(&self.workspace, paths, recursive)?)
    }

    /// The workspace, for making new files in it.
    pub(super) fn writable(&self) -> Result<&Workspace> {
        if self.workspace.is_global() {
            return Err(Error::invalid("the global scope has no workspace to write in; do this in one, without -g"));
        }
        Ok(&self.workspace)
    }

    fn similar_to(&self, new: &New, written: &Written) -> anyhow::Result<Vec<Similar>> {
        let Some(snapshot) = self.peek() else { return Ok(Vec::new()) };
        let neighbours = similar::restated_by(&snapshot, &new.title, &new.body)?;
        let earlier = neighbours.into_iter().map(|near| near.reference).filter(|other| *other != written.locator);
        summarised(&snapshot, earlier)
    }
}

/// The first few of some observations.
pub(super) fn summarised(
    snapshot: &Snapshot,
    references: impl IntoIterator<Item = String>,
) -> anyhow::Result<Vec<Similar>> {
    let sql = "SELECT printf('%s (%s) %s', id, status, title) FROM observations WHERE ref = ?";
    let summarise = |reference: String| {
        let summary = snapshot.connection.query_row(sql, [&reference], |row| row.get(0))?;
        Ok(Similar { reference, summary })
    };
    references.into_iter().take(MAX_SIMILAR).map(summarise).collect()
}

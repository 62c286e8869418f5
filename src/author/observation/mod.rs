//! Writing observations: a new one, and the changes with which a review ends.
//!
//! Stores and ids are found from the files, never from the cache. Whatever is about to be written
//! is first read back with the ordinary parser, and refused unless it says what was asked.

mod archive;
mod change;
mod cited;
mod compose;
mod locking;
mod near_target;
mod new;
mod reference;
mod set;
mod siblings;
mod store;
mod text;

use serde::Serialize;

pub use change::Change;
pub use near_target::near_target;
pub use new::{IfRepeated, New, new};
pub use set::{Done, Set, set_if};

use crate::formats::observation::{Dialect, Observation, Status};

/// An observation as it stands after a write, under the column names of `observations`.
#[derive(Debug, Serialize)]
pub struct Written {
    #[serde(rename = "ref")]
    pub locator: String,
    pub path: String,
    pub line: u32,
    pub project: String,
    pub store: String,
    pub dialect: Dialect,
    pub id: Option<String>,
    pub number: Option<u32>,
    pub title: Option<String>,
    pub status: Status,
    pub area: Option<String>,
    pub date: Option<String>,
    pub resolved: Option<String>,
    pub resolution: Option<String>,
    pub parked_until: Option<String>,
    pub reference: Option<String>,
    pub siblings_checked: Option<String>,
    pub session_context: Option<String>,
    pub archived: bool,
    pub targets: Vec<String>,
    pub proposes_skill: Vec<String>,
    pub body: Option<String>,
    /// Its text is not what it was.
    #[serde(skip)]
    pub changed: bool,
    /// It went to the archive, or came back from it.
    #[serde(skip)]
    pub moved: bool,
}

impl Written {
    fn of(observation: Observation, place: &store::Place, store: &store::Store) -> Self {
        let text = |name| observation.text(name).map(String::from);
        Self {
            locator: place.dialect.reference(&place.path, observation.line),
            path: place.path.clone(),
            line: observation.line,
            project: store.project.clone(),
            store: store.path.clone(),
            dialect: place.dialect,
            id: observation.id(),
            number: observation.number,
            status: observation.status,
            area: text("area"),
            date: observation.date.map(|date| date.to_string()),
            resolved: observation.resolved.map(|date| date.to_string()),
            parked_until: text("parked_until"),
            reference: text("reference"),
            siblings_checked: text("siblings_checked"),
            session_context: text("session_context"),
            archived: place.archived,
            title: observation.title,
            resolution: observation.resolution,
            targets: observation.targets.into_iter().map(|target| target.text).collect(),
            proposes_skill: observation.proposals,
            body: Some(observation.body.text).filter(|body| !body.is_empty()),
            changed: true,
            moved: false,
        }
    }
}

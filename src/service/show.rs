//! Records with what is linked to them, and skills by what triggers them. Each kind says how its own are shown.

use std::fmt;

use anyhow::Result;

use super::{Answer, Error, Service};
use crate::cache::Snapshot;
use crate::records::session::blame;
use crate::records::session::view as session;
use crate::records::show::{Record, Reference};
use crate::records::skill::listing::{self, Listing, Situation};
use crate::records::{observation, pattern, skill, trace};

/// With more matches than this, as for the path of a long log, they are listed without their links.
const MAX_IN_FULL: usize = 10;

/// One match. Its text is the user's own, so pass it through `render::plain` for a terminal.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Shown {
    Record(Record),
    Session(Box<session::View>),
}

impl Service {
    /// Everything that a ref, an observation's id, `project#12`, a session's id or a skill's name means.
    pub fn show(&self, reference: &str) -> Result<Answer<Vec<Shown>>, Error> {
        self.answer_or_explain(|snapshot| show(snapshot, reference), Vec::is_empty)
    }

    /// The skills that a situation would trigger, or all of them if it is empty.
    pub fn skills(&self, situation: &Situation) -> Result<Answer<Listing>, Error> {
        self.answer(|snapshot| listing::list(snapshot, situation))
    }
}

fn show(snapshot: &Snapshot, typed: &str) -> Result<Vec<Shown>> {
    let connection = &snapshot.connection;
    let reference = Reference::new(snapshot, typed.trim())?;
    let mut records = observation::show::find(connection, &reference)?;
    records.extend(skill::show::find(connection, &reference)?);
    records.extend(trace::show::find(connection, &reference)?);
    records.extend(pattern::show::find(connection, &reference)?);
    let sessions = session::find(snapshot, reference.typed)?;
    if records.is_empty() && sessions.is_empty() {
        records = trace::show::find_by_name(connection, reference.typed)?;
    }
    if records.is_empty() && sessions.is_empty() {
        let file = blame::show::file(snapshot, &reference)?;
        let found = if file.is_some() { file } else { blame::show::commit(snapshot, reference.typed)? };
        return Ok(found.into_iter().map(Shown::Record).collect());
    }
    Record::mark_further_copies(&mut records);
    let are_few = records.len() <= MAX_IN_FULL;
    if records.iter().filter(|record| !record.is_further_copy()).count() <= MAX_IN_FULL {
        for record in records.iter_mut().filter(|record| are_few || !record.is_further_copy()) {
            record.follow_links(connection)?;
        }
    }
    let sessions = sessions.into_iter().map(|view| Shown::Session(Box::new(view)));
    Ok(records.into_iter().map(Shown::Record).chain(sessions).collect())
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Record(record) => record.fmt(f),
            Self::Session(view) => view.fmt(f),
        }
    }
}

//! Reading a period's friction, and dismissing a theme.

use super::{Answer, Error, ErrorKind, Result, Service, filters};
use crate::author::observation::{Change, Done, New, Set};
use crate::formats::observation::Status;
use crate::formats::quote;
use crate::insights::digest::{self, Digest};
use crate::insights::themes;
use crate::query::Period;

pub struct FrictionRequest {
    pub period: Period,
    pub project: Option<String>,
    pub agent: Option<String>,
}

impl Service {
    pub fn friction(&self, request: &FrictionRequest) -> Result<Answer<Digest>> {
        let FrictionRequest { period, project, agent } = request;
        let agent = filters::known_agent(agent.as_deref())?;
        self.read(self.freshness(), |snapshot| {
            let scope = [period.since_time.as_deref(), period.until_time.as_deref(), project.as_deref(), agent];
            let (digest, mut notes) = (digest::read(&snapshot.connection, scope)?, super::notes::caveats(snapshot)?);
            notes.extend(filters::unknown_project(snapshot, project.as_deref())?);
            notes.extend(super::notes::if_empty(snapshot, digest.events.is_empty())?);
            Ok(Answer::new(digest, notes, &snapshot.masker))
        })
    }

    /// Declines a theme's observation, after writing one if it has none that is still to be decided.
    pub fn dismiss_theme(&self, reference: &str, reason: &str, store: Option<String>) -> Result<Answer<Done>> {
        if !themes::is_ref(reference) {
            return Err(Error::new(ErrorKind::NotFound, format!("{} is no theme's ref", quote(reference))));
        }
        if reason.trim().is_empty() {
            return Err(Error::invalid("dismissing a theme needs a reason"));
        }
        let undecided = self.read(self.freshness(), |snapshot| {
            let Some(entry) = themes::observation_of(&snapshot.connection, reference)? else { return Ok(None) };
            let sql = "SELECT 1 FROM observations WHERE ref = ? AND status IN ('open', 'parked', 'declined')";
            Ok(if snapshot.connection.prepare(sql)?.exists([&entry])? { Some(entry) } else { None })
        })?;
        let entry = match undecided {
            Some(entry) => entry,
            None => {
                let mut new = self.observation_from(reference, &New { store, ..New::default() })?;
                if new.targets.is_empty() {
                    new.targets.push(".".into());
                }
                self.new_observation(&new)?.value.written.locator
            }
        };
        let change = Change { status: Some(Status::Declined), resolution: Some(reason.into()), ..Change::default() };
        let references = vec![self.workspace.root().join(entry).to_string_lossy().into_owned()];
        self.set(&Set { references, change, ..Set::default() })
    }
}

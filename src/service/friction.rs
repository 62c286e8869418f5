//! Reading a period's friction.

use super::{Answer, Result, Service, filters};
use crate::insights::digest::{self, Digest};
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
}

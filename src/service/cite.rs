//! Starting an observation from something that happened in a session.

use rusqlite::{Connection, OptionalExtension};

use super::write::Logged;
use super::{Error, ErrorKind, Message, Result, Service, notes};
use crate::author::observation::New;
use crate::formats::quote;
use crate::records::session::citation::{self, Citation};

impl Service {
    /// `given`, with the evidence that a ref to friction, to a passage or to a session gives, and a default for each
    /// empty field that has one. It writes nothing, so a form can show it first. Unlike a write, it syncs.
    pub fn observation_from(&self, reference: &str, given: &New) -> Result<New> {
        self.read(self.freshness(), |snapshot| {
            let Some(citation) = citation::find(snapshot, reference.trim())? else {
                let mut message =
                    Message::from(format!("{} is no session, and no message or friction in one", quote(reference)));
                message.append("; ", notes::coverage(snapshot)?);
                anyhow::bail!(Error::new(ErrorKind::NotFound, message));
            };
            let mut new = given.clone();
            new.cite(&citation);
            self.aim(&snapshot.connection, &citation, &mut new)?;
            Ok(new)
        })
    }

    /// Writes an observation, citing a ref if there is one.
    pub fn new_observation_from(&self, reference: Option<&str>, given: New) -> Result<Logged> {
        match reference {
            Some(reference) => self.new_observation(&self.observation_from(reference, &given)?),
            None => self.new_observation(&given),
        }
    }

    /// Friction is about the skill that was in use, if the workspace has it, and else about the agent's instructions.
    fn aim(&self, connection: &Connection, citation: &Citation, new: &mut New) -> anyhow::Result<()> {
        let skill = citation.events.iter().find_map(|event| event.skill.as_deref());
        if new.targets.is_empty() {
            let agent = citation.agent.as_deref();
            let path = connection.query_row(include_str!("sql/skill_path.sql"), (skill, agent), |row| row.get(0));
            new.targets.extend(path.optional()?.or_else(|| self.instructions(agent)));
        }
        if new.area.is_empty() {
            let area =
                connection.query_row(include_str!("sql/skill_area.sql"), [skill], |row| row.get(0)).optional()?;
            new.area = area.unwrap_or_else(|| skill.unwrap_or("instructions").to_owned());
        }
        Ok(())
    }

    /// An agent's own file of instructions is named after it, and the others share one.
    fn instructions(&self, agent: Option<&str>) -> Option<String> {
        let own = agent.map(|agent| format!("{}.md", agent.to_uppercase()));
        let mut names = own.into_iter().chain(["AGENTS.md", "CLAUDE.md"].map(String::from));
        names.find(|name| self.workspace.root().join(name).is_file())
    }
}

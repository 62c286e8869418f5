//! Starting an observation or a finding from something that happened in a session.

use std::path::Path;

use anyhow::ensure;
use rusqlite::{Connection, OptionalExtension};

use super::write::{Logged, Similar, summarised};
use super::{Advice, Answer, Error, ErrorKind, Message, Result, Scope, Service, Settings, notes, show};
use crate::agents;
use crate::author::observation::New;
use crate::author::trace::draft::{Draft, Finding};
use crate::cache::Snapshot;
use crate::formats::{quote, shell_word};
use crate::insights::citation::{self, Citation};
use crate::insights::{similar, themes};

impl Service {
    /// `given`, with the evidence that a ref to friction, to a passage or to a session gives, and a default for each
    /// empty field that has one. It writes nothing, so a form can show it first. Unlike a write, it syncs.
    pub fn observation_from(&self, reference: &str, given: &New) -> Result<New> {
        self.read(self.freshness(), |snapshot| self.draft(snapshot, &find(snapshot, reference)?, given))
    }

    /// A finding with these texts and the evidence that a ref gives. It writes nothing.
    pub fn finding_from(&self, reference: &str, title: Option<String>, mut texts: Finding) -> Result<Draft> {
        let cited_title = texts.cite(&self.read(self.freshness(), |snapshot| find(snapshot, reference))?);
        let untitled = || {
            Error::invalid(Message(vec![
                "that ref gives no title, so the finding needs ".into(),
                Advice::input("title").into(),
            ]))
        };
        Ok(Draft::finding(title.or(cited_title).ok_or_else(untitled)?, texts))
    }

    /// The entries that a new one would repeat: the one that covers the theme that it cites, and those with like words.
    pub fn entries_like(&self, reference: Option<&str>, given: &New) -> Result<Answer<Vec<Similar>>> {
        self.answer(|snapshot| {
            let (mut new, mut earlier) = (given.clone(), Vec::new());
            if let Some(citation) = reference.map(|reference| find(snapshot, reference)).transpose()? {
                // The frame of a citation is the same in every entry, so only the person's words are compared.
                new.cite(&citation);
                new.body.clone_from(&given.body);
                if let Some(theme) = citation.theme {
                    earlier.extend(themes::observation_of(&snapshot.connection, &theme.reference)?);
                }
            }
            for near in similar::restated_by(snapshot, &new.title, &new.body)? {
                if !earlier.contains(&near.reference) {
                    earlier.push(near.reference);
                }
            }
            summarised(snapshot, earlier)
        })
    }

    /// Writes an observation, citing a ref if there is one. The global scope knows every session but has no store,
    /// so what is cited from it is written in the workspace around the current folder.
    pub fn new_observation_from(&self, reference: Option<&str>, given: New) -> Result<Answer<Logged>> {
        let Some(reference) = reference else { return self.new_observation(&given) };
        if !self.is_global() || given.store.is_some() {
            return self.new_observation(&self.observation_from(reference, &given)?);
        }
        let root = self.workspace.local()?.root().to_owned();
        let citation = self.read(self.freshness(), |snapshot| {
            let citation = find(snapshot, reference)?;
            ensure!(is_marked(&root), nowhere_to_write(snapshot, &citation.reference));
            Ok(citation)
        })?;
        let settings = Settings { scope: Scope::Workspace(root.into()), cache: None, ..self.settings.clone() };
        let local = Self::open(settings, self.observer)?;
        local.new_observation(&local.read(local.freshness(), |snapshot| local.draft(snapshot, &citation, &given))?)
    }

    fn draft(&self, snapshot: &Snapshot, citation: &Citation, given: &New) -> anyhow::Result<New> {
        let mut new = given.clone();
        new.cite(citation);
        self.aim(&snapshot.connection, citation, &mut new)?;
        Ok(new)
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

    /// The workspace's file of standing instructions for this agent.
    fn instructions(&self, agent: Option<&str>) -> Option<String> {
        let mut names = agents::project::instructions_for(agent.and_then(agents::named));
        names.find(|name| self.workspace.root().join(name).is_file()).map(String::from)
    }
}

fn find(snapshot: &Snapshot, reference: &str) -> anyhow::Result<Citation> {
    if let Some(citation) = citation::find(snapshot, reference.trim())? {
        return Ok(citation);
    }
    let mut message =
        Message::from(format!("{} is no session or theme, and no message or friction in a session", quote(reference)));
    message.append("; ", notes::coverage(snapshot)?);
    Err(Error::new(ErrorKind::NotFound, message).into())
}

/// Any folder can serve as a workspace, but a user who typed `-g` has not chosen one.
fn is_marked(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join(".obs").is_dir()
}

/// Gives the command that logs a place in the repository where its session ran, if that is on this machine.
fn nowhere_to_write(snapshot: &Snapshot, reference: &str) -> Error {
    let is_in_repository = |folder: &String| Path::new(folder).is_dir() && Path::new(folder).ancestors().any(is_marked);
    let command = format!("obs -g new observation --from {}", shell_word(reference));
    let advice = match show::head(snapshot, reference).ok().and_then(|head| head.cwd).filter(is_in_repository) {
        Some(folder) => format!("to log it where the session ran: `cd {} && {command}`", shell_word(&folder)),
        None => format!("go to the one that it is about, and run `{command}`"),
    };
    Error::invalid(format!("an observation is written in a repository, and this folder is in none; {advice}"))
}

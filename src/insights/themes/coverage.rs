//! The observation that already deals with a theme.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use super::grouping::{Group, Member};
use crate::insights::citation::cited_refs;
use crate::records::session::short_ref;
use crate::search::similar::Model;

/// More sentences would add only words of their own, and hide what they share.
const MAX_COMPARED_SENTENCES: usize = 8;

pub struct Coverage {
    /// For each path and line that an observation cites, the latest that does.
    citing: HashMap<(String, u32), String>,
    model: Model,
}

impl Coverage {
    pub fn load(connection: &Connection) -> Result<Self> {
        let mut select = connection.prepare(include_str!("citing.sql"))?;
        let mut path_of = connection.prepare("SELECT path FROM _files WHERE id = ?")?;
        let mut citing = HashMap::default();
        for row in select.query_map([], |row| <(String, String)>::try_from(row))? {
            let (observation, body) = row?;
            for cited in cited_refs(&body) {
                citing.extend(place(cited).map(|place| (place, observation.clone())));
                if let [(file, line)] = short_ref::resolve(connection, cited)?[..] {
                    let path: String = path_of.query_row([file], |row| row.get(0))?;
                    citing.insert((path, line), observation.clone());
                }
            }
        }
        Ok(Self { citing, model: Model::load(connection)? })
    }

    /// The observation that cites one of its remarks, else the one that its words restate.
    pub fn of(&mut self, group: &Group<'_>, words: &str) -> Option<String> {
        if self.model.is_empty() {
            return None;
        }
        let citing = |member: &Member<'_>| self.citing.get(&place(&member.remark.reference)?);
        if let Some(observation) = group.members.iter().find_map(citing) {
            return Some(observation.clone());
        }
        let others: Vec<&str> =
            group.members.iter().take(MAX_COMPARED_SENTENCES).map(|member| member.sentence).collect();
        self.model.best_match(words, &others.join("\n"))
    }
}

fn place(reference: &str) -> Option<(String, u32)> {
    short_ref::split_line(reference).map(|(path, line)| (path.to_owned(), line))
}

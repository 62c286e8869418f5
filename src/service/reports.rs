//! Listing and saving reports.

use std::fs;

use anyhow::Context;
use serde::Serialize;

use super::{Answer, Error, Result, Service};
use crate::author::files;
use crate::error::{Advice, message};
use crate::query::{Query, Report, reports};

#[derive(Debug, Serialize)]
pub struct SavedReport {
    pub name: String,
    /// `built-in`, `user` or `workspace`.
    pub origin: &'static str,
    /// For a report that cannot be read, the reason.
    pub description: Option<String>,
    /// Those other than the dates that every query has.
    pub parameters: Vec<String>,
}

#[derive(Debug)]
pub struct SaveRequest {
    pub name: String,
    pub sql: String,
    /// Replace the workspace's report of that name.
    pub force: bool,
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub name: String,
    pub path: String,
    pub hides_built_in: bool,
}

impl Service {
    pub fn report_names(&self) -> Vec<String> {
        reports::list(&self.workspace).into_iter().map(|saved| saved.name).collect()
    }

    /// Whether a name leads to a built-in report, and not to a file in its place.
    pub fn is_built_in(&self, name: &str) -> bool {
        let all = reports::list(&self.workspace);
        all.iter().any(|saved| saved.name == name && matches!(saved.origin, reports::Origin::BuiltIn(_)))
    }

    pub fn reports(&self) -> Answer<Vec<SavedReport>> {
        let describe = |saved: reports::Saved| {
            // One broken report must not hide the others.
            let (parameters, description) = match saved.read(&self.workspace) {
                Ok(report) => (report.own_parameters().into_iter().map(String::from).collect(), report.description),
                Err(error) => (Vec::new(), format!("unusable: {error:#}").lines().next().map(str::to_owned)),
            };
            SavedReport { origin: saved.origin.name(), name: saved.name, description, parameters }
        };
        self.gate(reports::list(&self.workspace).into_iter().map(describe).collect(), Vec::new())
    }

    /// Checks the SQL, and saves it as a report of the workspace, or in the global scope as one of the user's.
    pub fn save_report(&self, SaveRequest { name, sql, force }: &SaveRequest) -> Result<Answer<Saved>> {
        if !reports::is_name(name) {
            return Err(Error::invalid(format!(
                "`{name}` cannot name a report; use letters, digits, `-`, `_` and `.`"
            )));
        }
        let name = name.strip_suffix(".sql").unwrap_or(name);
        let report = Report::parse(Some(name), sql)?;
        let notes = self.answer(|snapshot| Query::check(snapshot, &report))?.notes;

        let (path, folder) = match reports::user_folder().filter(|_| self.is_global()) {
            Some(folder) => (format!("{}/{name}.sql", folder.display()), folder),
            None => (reports::workspace_path(name), self.writable()?.confine(reports::WORKSPACE_FOLDER)?),
        };
        fs::create_dir_all(&folder).with_context(|| format!("cannot write {path}"))?;
        // Only the folder is resolved: a report that is a link is replaced, and what it led to is not.
        let location = folder.join(format!("{name}.sql"));
        let text = format!("{}\n", sql.trim_end());
        if *force {
            files::overwrite(&location, text.as_bytes())?;
        } else if !files::create(&location, text.as_bytes())? {
            return Err(Error::invalid(message![path, " exists; add ", Advice::input("force"), " to replace it"]));
        }
        let hides_built_in = reports::built_in_names().any(|built_in| built_in == name);
        Ok(self.gate(Saved { name: name.into(), path, hides_built_in }, notes))
    }
}

//! Finds and reads the files of rules that hold in a scope.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::formats::Problem;
use crate::rules::{Rule, RuleFile};
use crate::workspace::{Workspace, config, config_folder, repository_of};

const PATH: &str = ".obs/rules.toml";

/// Rules that are replayed in place of the saved ones.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    /// What messages call it.
    pub name: String,
    pub text: String,
}

/// Where a scope's rules are. Making one reads nothing.
#[derive(Clone)]
pub struct RuleSource {
    pub workspace: Workspace,
    pub draft: Option<Draft>,
}

/// Each file of rules, under the path that messages give.
#[derive(Default)]
pub struct RuleSet(pub Vec<(String, RuleFile)>);

impl RuleSource {
    /// The rules, with every mistake in them found.
    pub fn load(&self) -> RuleSet {
        let mut set = self.read();
        set.compile();
        set
    }

    /// The rules, with their globs and regexes still to be [compiled](RuleSet::compile).
    pub fn read(&self) -> RuleSet {
        if let Some(draft) = &self.draft {
            return RuleSet::of(draft);
        }
        let mut set = RuleSet::default();
        if !self.workspace.is_global() {
            // A new worktree lacks a file that is not committed yet, though its sessions are counted by it.
            let main = repository_of(self.workspace.root()).filter(|_| !has_rules(self.workspace.root()));
            let main =
                main.filter(|top| has_rules(top)).and_then(|top| Workspace::at(&top, self.workspace.finders).ok());
            let workspace = main.as_ref().unwrap_or(&self.workspace);
            if has_rules(workspace.root()) {
                let name = self.workspace.display(&workspace.root().join(PATH));
                set.add(&name, workspace.confine(PATH).and_then(|location| config::read(&location, &name)));
            }
        }
        if let Some(location) = user_file() {
            let name = self.workspace.display(&location);
            set.add(&name, config::read(&location, &name));
        }
        set
    }

    /// The files whose coming, going or changing may change the rules.
    pub fn files(&self) -> Vec<PathBuf> {
        let root = self.workspace.root();
        let tops = if self.workspace.is_global() { [None, None] } else { [Some(root.to_owned()), repository_of(root)] };
        tops.into_iter().flatten().map(|top| top.join(PATH)).chain(user_file()).collect()
    }
}

fn user_file() -> Option<PathBuf> {
    Some(config_folder()?.join("rules.toml"))
}

fn has_rules(root: &Path) -> bool {
    root.join(PATH).symlink_metadata().is_ok()
}

impl RuleSet {
    pub fn of(draft: &Draft) -> Self {
        Self(vec![(draft.name.clone(), RuleFile::parse(&draft.text))])
    }

    fn add(&mut self, name: &str, text: Result<Option<String>>) {
        let mut file = match text {
            Ok(None) => return,
            Ok(Some(text)) => RuleFile::parse(&text),
            Err(error) => {
                RuleFile { rules: Vec::new(), problems: vec![Problem::error(1, "rules-syntax", format!("{error:#}"))] }
            }
        };
        // A workspace cannot switch off one of the user's rules by taking its name.
        for rule in file.rules.iter_mut().filter(|rule| self.rules().iter().any(|other| other.name == rule.name)) {
            rule.name.insert_str(0, "user:");
        }
        self.0.push((name.to_owned(), file));
    }

    pub fn compile(&mut self) {
        self.0.iter_mut().for_each(|(_, file)| file.compile());
    }

    pub fn rules(&self) -> Vec<&Rule> {
        self.0.iter().flat_map(|(_, file)| &file.rules).collect()
    }

    /// Fails with the mistakes, if there are any.
    pub fn ensure_sound(&self) -> Result<()> {
        const MAX_NAMED: usize = 5;
        let mut lines = Vec::new();
        for (path, file) in &self.0 {
            for Problem { line, message, hint, .. } in file.errors() {
                let hint = hint.as_ref().map(|hint| format!(" ({hint})")).unwrap_or_default();
                lines.push(format!("{path}:{line}: {message}{hint}"));
            }
        }
        if lines.len() > MAX_NAMED {
            let more = lines.drain(MAX_NAMED..).count();
            lines.push(format!("and {more} more"));
        }
        if !lines.is_empty() {
            bail!(Error::invalid(lines.join("\n")));
        }
        Ok(())
    }
}

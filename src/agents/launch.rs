//! How an agent is started so that it takes a session up again.

use std::path::{Path, PathBuf};

use super::home::Variable;
use crate::workspace::resolve_partly;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// The variable that points the agent to the session's folder, where it would look elsewhere. Without a value,
    /// it has to be unset.
    pub variable: Option<(&'static str, Option<PathBuf>)>,
    /// A program and its arguments, to be run first.
    pub preparation: Option<Vec<String>>,
    /// The program and its arguments.
    pub words: Vec<String>,
}

impl Launch {
    pub(super) fn new(words: &[&str]) -> Self {
        Self { words: words.iter().map(|word| word.to_string()).collect(), ..Self::default() }
    }

    /// Points the agent to the profile that holds a transcript. `variable` names the folder above `sessions`, as
    /// `CLAUDE_CONFIG_DIR` names the one above `projects`. A transcript below no such folder changes nothing.
    pub(super) fn in_profile(self, variable: Variable, sessions: &str, transcript: &Path) -> Self {
        let holds = |home: PathBuf| home.is_absolute() && transcript.starts_with(resolve_partly(&home.join(sessions)));
        if holds(variable.folder()) {
            return self;
        }
        // Naming the usual folder is not the same: Claude Code would then look for its login in another place.
        if holds(variable.usual()) {
            return Self { variable: Some((variable.name, None)), ..self };
        }
        let folder = transcript.ancestors().find(|folder| folder.ends_with(sessions));
        match folder.and_then(|folder| folder.ancestors().nth(sessions.split('/').count())) {
            Some(home) => Self { variable: Some((variable.name, Some(home.to_owned()))), ..self },
            None => self,
        }
    }
}

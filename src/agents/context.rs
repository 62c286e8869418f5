//! What has been said about the current session, so that a parser says it again only when it changes.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::item::{Content, Fact, Identity, Reading, Thread};
use crate::formats::jsonl::Time;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Context {
    pub session: Option<String>,
    cwd: Option<String>,
    working_folder: Option<String>,
    branch: Option<String>,
    remote: Option<String>,
    pub model: Option<String>,
    /// The earliest and the latest time so far.
    span: Option<(Time, Time)>,
}

impl Context {
    /// Begins a session's part of the file.
    pub fn start(&mut self, session: &str, thread: Thread, reading: &mut Reading<'_>) {
        *self = Self { session: Some(session.to_owned()), ..Self::default() };
        reading.push(None, Content::Thread(thread));
    }

    /// States the session's first folder, a move, or its present working folder, branch, remote or model, unless that is known already.
    pub fn set<'a>(&mut self, fact: Fact, value: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        let known = match fact {
            Fact::Cwd | Fact::FolderKey if self.cwd.is_none() => &mut self.cwd,
            Fact::Moved => &mut self.cwd,
            Fact::WorkingFolder => &mut self.working_folder,
            Fact::Branch => &mut self.branch,
            Fact::Remote => &mut self.remote,
            Fact::Model => &mut self.model,
            _ => return,
        };
        if let Some(value) = value.filter(|value| known.as_deref() != Some(value)) {
            *known = Some(value.to_string());
            reading.push(None, Content::Fact(fact, value));
        }
    }

    /// States the folder that calls run in from now on. The first one is also where the session started.
    pub fn work_in<'a>(&mut self, folder: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        self.set(Fact::Cwd, folder.clone(), reading);
        self.set(Fact::WorkingFolder, folder, reading);
    }

    /// Ends a record of the session. If it says nothing, its time may still be the first or the last.
    pub fn finish(&mut self, identity: Option<Identity>, reading: &mut Reading<'_>) {
        reading.session.clone_from(&self.session);
        let Some(time) = reading.time else { return };
        let span = self.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time)));
        if self.span.replace(span) != Some(span) && !reading.has_message() {
            reading.push(identity, Content::Fact(Fact::Time, "".into()));
        }
    }
}

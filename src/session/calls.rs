//! A session's calls, each with its result and the place where it ran, and the files that they used.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::fold::Position;
use super::input::Passage;
use super::numbered::Numbered;
use super::pairing::Effect;
use super::paths::Folders;
use super::timeline::{Role, Row, Step};
use crate::agents::{Agent, Fact, PassageKind};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Calls {
    /// In the order in which they were made. Those that a fork copied are among them.
    pub all: Numbered<Call>,
    pub failures: Numbered<FailedResult>,
    pub file_uses: Numbered<FileUse>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// This and the result are passages.
    pub id: i64,
    pub result: Option<i64>,
    pub turn: Option<u32>,
    pub cwd: Option<String>,
    pub branch: Option<String>,
    pub seconds: Option<f64>,
    /// The folder of each of its simple commands, if any of them leaves `cwd`.
    pub command_folders: Option<Vec<Option<String>>>,
}

/// A result that says that its call failed.
#[derive(Clone, Debug, PartialEq)]
pub struct FailedResult {
    /// This and the call are passages.
    pub result: i64,
    pub call: Option<i64>,
    pub turn: Option<u32>,
}

/// A read or a write by a call that did not fail.
#[derive(Clone, Debug, PartialEq)]
pub struct FileUse {
    pub event: i64,
    pub turn: Option<u32>,
    /// The file's one name in the project.
    pub file: String,
    /// It is a write that is known to have been made. A call that got no result may never have been allowed to run.
    pub is_edit: bool,
    pub diff: Option<i64>,
}

impl Calls {
    pub(super) fn take(
        &mut self,
        step: &Step<'_>,
        position: Position<'_>,
        folders: &mut Folders<'_>,
        agent: &dyn Agent,
    ) -> Result<()> {
        match step.row {
            Row::Passage(call, result) if call.kind == PassageKind::Call && !call.is_superseded => {
                self.add_call(step, (call, result), position, folders)?;
            }
            Row::Passage(result, call) if result.kind == PassageKind::Result && !result.is_copy => {
                if result.failure.is_some() {
                    let call = call.map(|call| call.id);
                    self.failures.push(FailedResult { result: result.id, call, turn: position.turn });
                }
                // Here a copy of a call is no step, but it got a result that its original may lack.
                if let Some(call) = call
                    && step.role != Role::Main
                    && call.is_copy
                    && !call.is_superseded
                {
                    self.add_call(step, (call, Some(result)), position, folders)?;
                }
            }
            Row::Event(event, Effect { diff, is_unanswered }) if matches!(event.fact, Fact::Read | Fact::Write) => {
                let file = folders.base(step.file, &step.setting)?.name(&event.value);
                let is_edit = event.fact == Fact::Write && !(is_unanswered && agent.keeps_results());
                self.file_uses.push(FileUse { event: event.id, turn: position.turn, file, is_edit, diff });
            }
            _ => {}
        }
        Ok(())
    }

    fn add_call(
        &mut self,
        step: &Step<'_>,
        (call, result): (&Passage, Option<&Passage>),
        Position { turn, branch }: Position<'_>,
        folders: &mut Folders<'_>,
    ) -> Result<()> {
        let cwd = folders.of_call(step, call)?;
        self.all.push(Call {
            id: call.id,
            result: result.map(|result| result.id),
            turn,
            branch: branch.map(str::to_owned),
            seconds: result.and_then(|result| seconds(call, result)),
            command_folders: call.shell.as_ref().and_then(|shell| shell.folders_from(cwd.as_deref())),
            cwd,
        });
        Ok(())
    }
}

/// How long a call took. A record that holds both the call and its result has one time for both.
fn seconds(call: &Passage, result: &Passage) -> Option<f64> {
    if result.seconds.is_some() || call.line == result.line {
        return result.seconds;
    }
    Some((result.time? - call.time?).max(0) as f64)
}

//! The calls in which a test failed. `cargo test | tail` exits with 0, so they are told by their output.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::input::Source;
use super::numbered::Numbered;
use super::timeline::{Row, Step};
use crate::agents::{Failure, PassageKind, test_failure};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FailedTests {
    pub all: Numbered<FailedTest>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FailedTest {
    /// This and the call are passages.
    pub result: i64,
    pub call: i64,
    pub turn: Option<u32>,
    pub signature: String,
}

impl FailedTests {
    pub(super) fn take(&mut self, step: &Step<'_>, turn: Option<u32>, source: &dyn Source) -> Result<()> {
        let Row::Passage(result, Some(call)) = step.row else { return Ok(()) };
        let may_have_failed = match result.failure {
            None => call.shell.as_ref().is_some_and(|shell| shell.may_hide_failure),
            Some(failure) => failure == Failure::Error,
        };
        if result.kind == PassageKind::Result
            && !result.is_copy
            && may_have_failed
            && let Some(signature) = test_failure(&source.texts(result.id)?.text)
        {
            self.all.push(FailedTest { result: result.id, call: call.id, turn, signature });
        }
        Ok(())
    }
}

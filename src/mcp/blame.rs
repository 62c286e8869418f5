//! The tool `blame`.

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

use super::answer::style;
use super::tools::Tool;
use super::{Answer, Server};
use crate::render::{self, Format};
use crate::service::BlameRequest;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blame {
    /// A file of the workspace, or some of its lines: `src/import.rs`, `src/import.rs:40` or `src/import.rs:40-60`.
    file: String,
}

impl Tool for Blame {
    const NAME: &str = "blame";
    const DESCRIPTION: &str = "Find out which past session wrote some lines of a file, and what the person had asked \
        for. Gives ranges of lines under a ref, the day and the prompt, or under git's commit where no session is \
        known; pass the ref to `show` to read why.";
    const IF_CUT: &str = "Ask for a range of lines, as in `FILE:40-60`.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let request = BlameRequest { target: self.file, is_confined: true };
        let blamed = server.blocking(move |service| service.blame(&request)).await?;
        let mut answer = Answer::to(&blamed);
        render::blame_ranges(&mut answer, style(Format::Table), &blamed.value)?;
        Ok(answer)
    }
}

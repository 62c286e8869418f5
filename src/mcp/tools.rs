//! The list of tools. A tool is the type of its arguments, whose doc comments the agent reads.

use std::pin::Pin;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rmcp::handler::server::common::schema_for_input;
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Answer, Server, blame, friction, reading, rules, search, sql, writing};

static TOOLS: &[AnyTool] = &[
    AnyTool::of::<search::Recall>(),
    AnyTool::of::<search::Search>(),
    AnyTool::of::<sql::Query>(),
    AnyTool::of::<sql::Report>(),
    AnyTool::of::<reading::Show>(),
    AnyTool::of::<reading::Schema>(),
    AnyTool::of::<blame::Blame>(),
    AnyTool::of::<friction::Friction>(),
    AnyTool::of::<rules::ReplayRules>(),
    AnyTool::of::<writing::NewObservation>(),
    AnyTool::of::<writing::SetStatus>(),
];

pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    const NAME: &str;
    const DESCRIPTION: &str;
    const EFFECT: Effect = Effect::Reads;
    /// What to do about an answer that was too long.
    const IF_CUT: &str = "Ask for less.";

    fn call(self, server: &Server) -> impl Future<Output = Result<Answer>> + Send;
}

/// What a tool does to the workspace's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Reads,
    Adds,
    Edits,
}

type Call = Pin<Box<dyn Future<Output = Result<Answer>> + Send>>;

/// A [`Tool`] without its type.
pub struct AnyTool {
    name: &'static str,
    description: &'static str,
    effect: Effect,
    schema: fn() -> Result<Arc<JsonObject>, String>,
    call: fn(Server, JsonObject) -> Call,
}

impl AnyTool {
    const fn of<T: Tool>() -> Self {
        Self {
            name: T::NAME,
            description: T::DESCRIPTION,
            effect: T::EFFECT,
            schema: schema_for_input::<T>,
            call: |server, arguments| Box::pin(call::<T>(server, arguments)),
        }
    }

    pub fn describe(&self) -> Result<model::Tool, String> {
        let hints = ToolAnnotations::new().read_only(self.effect == Effect::Reads);
        let hints = hints.destructive(self.effect == Effect::Edits).open_world(false);
        Ok(model::Tool::new(self.name, self.description, (self.schema)()?).with_annotations(hints))
    }

    pub fn call(&self, server: Server, arguments: JsonObject) -> Call {
        (self.call)(server, arguments)
    }
}

pub fn offered(allow_write: bool) -> impl Iterator<Item = &'static AnyTool> {
    TOOLS.iter().filter(move |tool| allow_write || tool.effect == Effect::Reads)
}

pub fn find(name: &str, allow_write: bool) -> Result<&'static AnyTool, String> {
    offered(allow_write).find(|tool| tool.name == name).ok_or_else(|| {
        if TOOLS.iter().any(|tool| tool.name == name) {
            return format!("`{name}` writes files; ask the user to start this server with `obs mcp --allow-write`");
        }
        let names: Vec<&str> = offered(allow_write).map(|tool| tool.name).collect();
        format!("there is no tool `{name:.80}`; the tools are {}", names.join(", "))
    })
}

async fn call<T: Tool>(server: Server, arguments: JsonObject) -> Result<Answer> {
    let tool: T = serde_path_to_error::deserialize(serde_json::Value::Object(arguments))
        .map_err(|error| anyhow!("wrong arguments for `{}`: {error}", T::NAME))?;
    Ok(tool.call(&server).await?.advising(T::IF_CUT))
}

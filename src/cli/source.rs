//! `obs source`.

use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Outcome};
use crate::render::{self, Value};
use crate::service::SourceRow;

#[derive(clap::Args)]
#[command(after_help = "\
Sources are recorded for this workspace in your own config folder.

Example:
  obs source add transcript ~/old-sessions")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

const ADD_EXAMPLES: &str = "\
Every workspace has the sessions that ran in it. `obs source add agents` undoes `obs source remove agents`.

Examples:
  obs source add transcript ~/old-sessions
  obs source add claude --all
  obs source add skill ~/.claude/skills";

fn kinds_help() -> String {
    let agents = crate::agents::names();
    format!("observation, pattern, skill, trace or transcript; agents; or one agent, for its usual folders: {agents}")
}

#[derive(clap::Subcommand)]
enum Action {
    /// Index a folder or file outside the workspace
    #[command(after_help = ADD_EXAMPLES)]
    Add {
        #[arg(help = kinds_help())]
        kind: String,
        /// The folder or file
        path: Option<PathBuf>,
        /// With an agent, take every session, not only those that ran in this workspace
        #[arg(long)]
        all: bool,
    },
    /// List the sources of the workspace's config and your own
    #[command(after_help = "Example:\n  obs source list")]
    List,
    /// Stop indexing a source that you added, a folder of kept copies, or in every workspace, the agents' sessions
    #[command(after_help = "Examples:\n  obs source remove agents\n  obs source remove skill ~/.claude/skills")]
    Remove {
        /// A path; or a kind, an agent, or `agents`
        #[arg(value_name = "KIND_OR_PATH")]
        first: String,
        /// After a kind, the one path to remove
        path: Option<PathBuf>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let service = context.service()?;
    match args.action {
        Action::Add { kind, path, all } => {
            service.add_source(&kind, path.as_deref(), all)?;
            if kind.eq_ignore_ascii_case("agents") {
                context.note("obs: from now on every workspace has the sessions that ran in it, from every agent");
            }
        }
        Action::List => {}
        Action::Remove { first, path } => {
            for removed in service.remove_source(&first, path.as_deref())? {
                context.note(format_args!("obs: removed {}", removed.display()));
            }
        }
    }
    let row = |source: SourceRow| {
        let only = Value::Integer(source.only_this_workspace.into());
        vec![Value::Text(source.kind), source.path.into(), Value::Text(source.origin.into()), only]
    };
    let rows: Vec<_> = service.sources()?.into_iter().map(row).collect();
    context.print(|out| {
        Ok(render::rows(out, context.style(), &["kind", "path", "origin", "only_this_workspace"], &rows)?)
    })?;
    Ok(Outcome::Success)
}

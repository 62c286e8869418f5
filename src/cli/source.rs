//! `obs source`.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::{Context, Outcome};
use crate::agents;
use crate::author::sources;
use crate::inspect::status::{self, SourceRow};
use crate::records::Kind;
use crate::render::{self, Value};
use crate::workspace::config::Source;
use crate::workspace::{Workspace, expand_home, resolve, resolve_partly};

#[derive(clap::Args)]
#[command(
    after_help = "Sources are recorded for this workspace in your own config folder.\n\nExample:\n  obs source add claude"
)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Index a folder or file outside the workspace
    #[command(after_help = "Examples:\n  obs source add claude\n  obs source add skill ~/.claude/skills")]
    Add {
        /// observation, pattern, skill, trace or transcript; or claude or codex for their usual folders
        kind: String,
        /// The folder or file
        path: Option<PathBuf>,
        /// With claude or codex, take every session, not only those that ran in this workspace
        #[arg(long)]
        all: bool,
    },
    /// List the sources of the workspace's config and your own
    #[command(after_help = "Example:\n  obs source list")]
    List,
    /// Stop indexing a source that you added
    #[command(after_help = "Examples:\n  obs source remove claude\n  obs source remove skill ~/.claude/skills")]
    Remove {
        /// A path; or a kind, claude or codex
        #[arg(value_name = "KIND_OR_PATH")]
        first: String,
        /// After a kind, the one path to remove
        path: Option<PathBuf>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Outcome> {
    let workspace = context.workspace()?;
    match args.action {
        Action::Add { kind, path, all } => sources::add(&workspace, &to_add(&kind, path.as_deref(), all)?)?,
        Action::List => {}
        Action::Remove { first, path } => {
            for source in remove(&workspace, &first, path.as_deref())? {
                context.note(format_args!("obs: removed {}", source.path.display()));
            }
        }
    }
    let row = |source: SourceRow| {
        let only = Value::Integer(source.only_this_workspace.into());
        vec![Value::Text(source.kind), source.path.into(), Value::Text(source.origin.into()), only]
    };
    let rows: Vec<_> = status::sources(&workspace)?.into_iter().map(row).collect();
    context.print(|out| {
        Ok(render::rows(out, context.style(), &["kind", "path", "origin", "only_this_workspace"], &rows)?)
    })?;
    Ok(Outcome::Success)
}

fn to_add(word: &str, path: Option<&Path>, all: bool) -> Result<Vec<Source>> {
    let existing = |path| resolve(&expand_home(path)).with_context(|| format!("cannot add {}", path.display()));
    let Some(agent) = agents::named(word) else {
        let kind: Kind =
            word.parse().map_err(|kinds| anyhow!("`{word}` is no kind of source: {kinds}; or claude, codex"))?;
        let path = existing(path.with_context(|| format!("which folder? `obs source add {word} PATH`"))?)?;
        return Ok(vec![Source { kind: kind.name().into(), path, only_this_workspace: false, optional: false }]);
    };
    let folders = path.map_or_else(|| Ok(agent.folders()), |path| existing(path).map(|path| vec![path]))?;
    let Some(main) = folders.iter().find(|folder| folder.exists()).cloned() else {
        bail!("{} does not exist; name the folder with `obs source add {word} PATH`", folders[0].display());
    };
    let source =
        |path| Source { kind: Kind::Transcript.name().into(), optional: path != main, path, only_this_workspace: !all };
    Ok(folders.into_iter().map(source).collect())
}

fn remove(workspace: &Workspace, first: &str, path: Option<&Path>) -> Result<Vec<Source>> {
    let locate = |path| std::path::absolute(expand_home(path)).map(|path| vec![resolve_partly(&path)]);
    let kind = first.parse::<Kind>().ok();
    let paths = match (path, agents::named(first), kind) {
        (Some(path), ..) => locate(path)?,
        (None, Some(agent), _) => agent.folders(),
        (None, None, Some(_)) => Vec::new(),
        (None, None, None) => locate(first.as_ref())?,
    };
    let matches = |source: &Source| {
        kind.is_none_or(|kind| kind.name() == source.kind) && (paths.is_empty() || paths.contains(&source.path))
    };
    let removed = sources::remove(workspace, matches)?;
    ensure!(!removed.is_empty(), "you have added no such source; `obs source list` shows them");
    Ok(removed)
}

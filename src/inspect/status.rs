//! The overall state: what is indexed and from where, and what could not be read.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::agents::{self, Agent};
use crate::cache::Snapshot;
use crate::records::{Kind, LOOKS_FOR};
use crate::workspace::Workspace;
use crate::workspace::config::{self, Config};

#[derive(Debug, Serialize)]
pub struct Status {
    pub workspace: String,
    pub cache: CacheFile,
    pub kinds: Vec<KindCount>,
    pub stores: Vec<String>,
    pub sources: Vec<SourceRow>,
    pub problems: ProblemCount,
    /// Agents' transcript folders that exist and have not been added.
    pub not_added: Vec<AgentFolder>,
}

#[derive(Debug, Serialize)]
pub struct CacheFile {
    pub path: String,
    pub size: u64,
}

#[derive(Debug, Serialize)]
pub struct KindCount {
    pub kind: Kind,
    pub files: i64,
    /// For transcripts, sessions.
    pub records: i64,
    pub size: i64,
}

#[derive(Debug, Serialize)]
pub struct SourceRow {
    pub kind: String,
    pub path: String,
    /// `workspace` for its config, `user` for `obs source add`.
    pub origin: &'static str,
    pub only_this_workspace: bool,
}

#[derive(Debug, Serialize)]
pub struct ProblemCount {
    pub errors: i64,
    pub warnings: i64,
}

#[derive(Debug, Serialize)]
pub struct AgentFolder {
    pub agent: &'static str,
    pub path: String,
}

pub fn status(snapshot: &Snapshot, cache: &Path) -> Result<Status> {
    let connection = &snapshot.connection;
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let size = connection.query_row(size, [], |row| row.get::<_, i64>(0))? as u64;
    let problems = "SELECT count(*) FILTER (WHERE severity = 'error'), count(*) FILTER (WHERE severity = 'warning') FROM _problems";
    let mut stores = connection.prepare("SELECT store FROM stores ORDER BY 1")?;
    Ok(Status {
        workspace: snapshot.workspace.root().to_string_lossy().into_owned(),
        cache: CacheFile { path: cache.to_string_lossy().into_owned(), size },
        kinds: Kind::ALL.into_iter().map(|kind| count(snapshot, kind)).collect::<Result<_>>()?,
        stores: stores.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?,
        sources: sources(&snapshot.workspace)?,
        problems: connection
            .query_row(problems, [], |row| Ok(ProblemCount { errors: row.get(0)?, warnings: row.get(1)? }))?,
        not_added: not_added(&snapshot.workspace)?,
    })
}

fn count(snapshot: &Snapshot, kind: Kind) -> Result<KindCount> {
    let records = match kind {
        Kind::Observation => "observations",
        Kind::Pattern => "_patterns",
        Kind::Skill => "skills",
        Kind::Trace => "traces",
        Kind::Transcript => "sessions WHERE agent IS NOT NULL",
    };
    let select =
        format!("SELECT count(*), (SELECT count(*) FROM {records}), coalesce(sum(size), 0) FROM files WHERE kind = ?");
    let counted =
        |row: &rusqlite::Row<'_>| Ok(KindCount { kind, files: row.get(0)?, records: row.get(1)?, size: row.get(2)? });
    Ok(snapshot.connection.query_row(&select, [kind.name()], counted)?)
}

/// The sources of the workspace's config, then the user's.
pub fn sources(workspace: &Workspace) -> Result<Vec<SourceRow>> {
    let declared = Config::of(workspace)?.sources.into_iter().map(|(source, _)| (source, "workspace"));
    let added = config::user_sources(workspace)?.into_iter().map(|source| (source, "user"));
    let row = |(source, origin): (config::Source, _)| SourceRow {
        kind: source.kind,
        path: workspace.display(&source.path),
        origin,
        only_this_workspace: source.only_this_workspace,
    };
    Ok(declared.chain(added).map(row).collect())
}

fn not_added(workspace: &Workspace) -> Result<Vec<AgentFolder>> {
    let added = config::user_sources(workspace)?;
    let covers = |folder: &Path| {
        added.iter().any(|source| source.kind == Kind::Transcript.name() && folder.starts_with(&source.path))
    };
    let waiting = |agent: &dyn Agent| {
        let folder = agent.folders().into_iter().find(|folder| folder.is_dir() && !covers(folder))?;
        Some(AgentFolder { agent: agent.name(), path: folder.to_string_lossy().into_owned() })
    };
    Ok(agents::sorted().into_iter().filter_map(waiting).collect())
}

/// Why an answer from this snapshot may hold less than its reader expects.
pub fn caveats(snapshot: &Snapshot) -> Result<Vec<String>> {
    const LIMIT: usize = 3;
    let unread =
        "SELECT path || ': ' || message FROM _problems JOIN _files ON id = file WHERE rule = 'unread' ORDER BY 1";
    let mut select = snapshot.connection.prepare(unread)?;
    let mut caveats: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if caveats.len() > LIMIT {
        let more = caveats.drain(LIMIT..).count();
        caveats.push(format!("{more} more cannot be read; `obs check` lists them"));
    }
    if snapshot.documents == 0 {
        caveats.push(nothing_found(&snapshot.workspace));
    }
    Ok(caveats)
}

fn nothing_found(workspace: &Workspace) -> String {
    let places: String =
        LOOKS_FOR.iter().map(|(kind, place)| format!("  {:<13}{place}\n", format!("{}s", kind.name()))).collect();
    format!(
        "no records in {}. It looked, at any depth, for\n{places}\
         Choose another workspace with `-C DIR`, add transcripts with `obs source add claude`,\n\
         or write a first note with `obs new observation`.",
        workspace.root().display()
    )
}

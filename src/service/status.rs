//! The overall state: syncing it, and saying what is indexed and from where.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::sources::{self, SourceRow};
use super::{Answer, Error, Service, notes};
use crate::agents::{self, Agent};
use crate::cache::{Changes, Freshness, Snapshot};
use crate::records::Kind;
use crate::workspace::Workspace;
use crate::workspace::config;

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
pub struct ProblemCount {
    pub errors: i64,
    pub warnings: i64,
}

#[derive(Debug, Serialize)]
pub struct AgentFolder {
    pub agent: &'static str,
    pub path: String,
}

/// What a sync changed.
#[derive(Debug, Serialize)]
pub struct Indexed {
    pub changes: Changes,
    /// How many files hold records.
    pub files: i64,
}

impl Service {
    pub fn status(&self) -> Result<Answer<Status>, Error> {
        let cache = self.locate_cache()?;
        self.answer(|snapshot| status(snapshot, cache))
    }

    /// Brings the cache up to date.
    pub fn sync(&self) -> Result<Answer<Indexed>, Error> {
        self.read(Freshness::Synced, indexed)
    }

    /// Removes unused caches, and then syncs this one or builds it from nothing.
    pub fn index(&self, rebuild: bool) -> Result<Answer<Indexed>, Error> {
        // First, so that on a full disk the sync has the room that this frees.
        self.cache()?.remove_unused_caches();
        self.read(if rebuild { Freshness::Rebuilt } else { Freshness::Synced }, indexed)
    }
}

fn indexed(snapshot: &Snapshot) -> Result<Answer<Indexed>> {
    let files = snapshot.connection.query_row("SELECT count(*) FROM files", [], |row| row.get(0))?;
    Ok(Answer { value: Indexed { changes: snapshot.changes, files }, notes: notes::caveats(snapshot)? })
}

fn status(snapshot: &Snapshot, cache: &Path) -> Result<Status> {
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
        sources: sources::list(&snapshot.workspace)?,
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

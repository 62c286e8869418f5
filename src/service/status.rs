//! What is indexed, and from where.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::sources::{self, SourceRow};
use super::{Answer, Error, Service};
use crate::agents::{self, Agent};
use crate::cache::Snapshot;
use crate::records::Kind;
use crate::records::session::settings::MachineSettings;
use crate::records::session::unread::{self, UnknownRecords};
use crate::records::session::{self, kept};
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
    #[serde(rename = "global")]
    pub is_global: bool,
    /// Each agent that has a folder on this machine, or sessions in the scope.
    pub agents: Vec<AgentCount>,
    /// The folders in which this scope's syncs keep transcripts.
    pub auto_keep: Vec<String>,
    pub unknown_records: Vec<UnknownRecords>,
    /// The agents in which `obs setup` has installed its plugin.
    pub connected: Vec<&'static str>,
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

#[derive(Debug, Serialize)]
pub struct AgentCount {
    pub agent: &'static str,
    pub path: Option<String>,
    /// Those in the scope.
    pub sessions: i64,
    /// Those of which only kept copies are left.
    pub only_kept: i64,
    /// Those that the agent deletes within a week, and that are not kept.
    pub near_deletion: usize,
}

impl Service {
    pub fn status(&self) -> Result<Answer<Status>, Error> {
        let cache = self.locate_cache()?;
        self.answer(|snapshot| status(snapshot, cache))
    }
}

fn status(snapshot: &Snapshot, cache: &Path) -> Result<Status> {
    let connection = &snapshot.connection;
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let size = connection.query_row(size, [], |row| row.get::<_, i64>(0))? as u64;
    let problems = "SELECT count(*) FILTER (WHERE severity = 'error'),
        count(*) FILTER (WHERE severity = 'warning') FROM _problems";
    let mut stores = connection.prepare("SELECT store FROM stores ORDER BY 1")?;
    let settings = MachineSettings::read()?;
    let auto_keep = settings.auto_keep.iter().filter(|auto| auto.applies_to(&snapshot.workspace));
    Ok(Status {
        workspace: snapshot.workspace.root().to_string_lossy().into_owned(),
        cache: CacheFile { path: cache.to_string_lossy().into_owned(), size },
        kinds: Kind::ALL.into_iter().map(|kind| count(snapshot, kind)).collect::<Result<_>>()?,
        stores: stores.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?,
        sources: sources::list(&snapshot.workspace)?,
        problems: connection
            .query_row(problems, [], |row| Ok(ProblemCount { errors: row.get(0)?, warnings: row.get(1)? }))?,
        not_added: not_added(&snapshot.workspace, &settings)?,
        is_global: snapshot.workspace.is_global(),
        agents: count_agents(snapshot)?,
        unknown_records: unread::unknown_records(connection)?,
        connected: agents::connected(),
        auto_keep: auto_keep.map(|auto| auto.to.to_string_lossy().into_owned()).collect(),
    })
}

fn count(snapshot: &Snapshot, kind: Kind) -> Result<KindCount> {
    let select = "SELECT count(*), coalesce(sum(size), 0) FROM files WHERE kind = ?";
    let (files, size) = snapshot.connection.query_row(select, [kind.name()], |row| row.try_into())?;
    Ok(KindCount { kind, files, records: count_records(snapshot, kind)?, size })
}

pub(super) fn count_records(snapshot: &Snapshot, kind: Kind) -> Result<i64> {
    let records = match kind {
        Kind::Observation => "observations",
        Kind::Pattern => "_patterns",
        Kind::Skill => "skills",
        Kind::Trace => "traces",
        Kind::Transcript => "_session_runs",
    };
    Ok(snapshot.connection.query_row(&format!("SELECT count(*) FROM {records}"), [], |row| row.get(0))?)
}

fn count_agents(snapshot: &Snapshot) -> Result<Vec<AgentCount>> {
    let originals = kept::originals(snapshot)?;
    let mut select = snapshot.connection.prepare("SELECT path FROM sessions WHERE agent = ?")?;
    let mut counts = Vec::new();
    for agent in agents::sorted() {
        let paths: Vec<String> = select.query_map([agent.name()], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let folder = agent.folders().into_iter().find(|folder| folder.exists());
        if folder.is_some() || !paths.is_empty() {
            counts.push(AgentCount {
                agent: agent.name(),
                path: folder.map(|folder| folder.to_string_lossy().into_owned()),
                sessions: paths.len() as i64,
                only_kept: paths.iter().filter(|path| kept::is_kept(path)).count() as i64,
                near_deletion: kept::near_deletion(agent, &originals)?,
            });
        }
    }
    Ok(counts)
}

fn not_added(workspace: &Workspace, settings: &MachineSettings) -> Result<Vec<AgentFolder>> {
    let added = [config::user_sources(workspace)?, session::sources::of_agents(workspace, settings)].concat();
    let covers = |folder: &Path| {
        added.iter().any(|source| source.kind == Kind::Transcript.name() && folder.starts_with(&source.path))
    };
    let waiting = |agent: &dyn Agent| {
        let folder = agent.folders().into_iter().find(|folder| folder.is_dir() && !covers(folder))?;
        Some(AgentFolder { agent: agent.name(), path: folder.to_string_lossy().into_owned() })
    };
    Ok(agents::sorted().into_iter().filter_map(waiting).collect())
}

//! What there is to keep: a scope's transcripts, each as one text in its agent's own format.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;

use super::versions::is_unchanged;
use super::{Trailer, copy_in, place_of, place_of_session, split};
use crate::agents::{self, Agent, is_database_name};
use crate::cache::Snapshot;
use crate::workspace::stat::Stat;

/// A file or a session of a database. It can itself be a copy, in another folder of copies.
#[derive(Clone)]
pub struct Original {
    /// The absolute path that names its copies.
    pub place: PathBuf,
    /// As tables show it.
    pub path: String,
    pub location: PathBuf,
    /// For a session of a database, its key there.
    key: Option<String>,
    pub agent: Option<&'static dyn Agent>,
    pub sessions: Vec<String>,
    is_side_file: bool,
}

/// An original at one moment.
#[derive(Clone, Copy)]
pub struct Version {
    pub stat: Stat,
    /// It changes whenever the text does.
    pub stamp: u64,
}

pub fn originals(snapshot: &Snapshot) -> Result<Vec<Original>> {
    let mut select = snapshot.connection.prepare(include_str!("originals.sql"))?;
    let rows = select.query_map([], |row| <(String, bool, Option<String>, Option<String>)>::try_from(row))?;
    let rows: Vec<_> = rows.collect::<Result<_, _>>()?;
    let mut originals = Vec::new();
    for threads in rows.chunk_by(|a, b| a.0 == b.0) {
        let (path, is_file, agent, _) = &threads[0];
        let (path, key) = match path.rsplit_once('#').filter(|_| !is_file) {
            Some((database, key)) => (database, Some(key.to_owned())),
            // A database also holds logins, so only its sessions are kept.
            None if is_database_name(path) => continue,
            None => (path.as_str(), None),
        };
        let mut original = Original::of_file(snapshot.workspace.root().join(path));
        if let Some(key) = &key {
            original.place = place_of_session(&original.location, key);
        }
        let sessions = threads.iter().filter_map(|(.., session)| session.clone()).collect();
        let path = threads[0].0.clone();
        originals.push(Original { path, key, agent: agent.as_deref().and_then(agents::named), sessions, ..original });
    }
    Ok(originals)
}

/// The paths of the files that hold any of a session's text.
pub fn files_with_text_of(snapshot: &Snapshot, session: &str) -> Result<Vec<String>> {
    let mut select = snapshot.connection.prepare(include_str!("repeating.sql"))?;
    Ok(select.query_map([session], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

impl Original {
    fn of_file(location: PathBuf) -> Self {
        let place = split(&location).map_or_else(|| place_of(&location), |(_, place)| place);
        Self { place, path: String::new(), location, key: None, agent: None, sessions: Vec::new(), is_side_file: false }
    }

    /// The tree that it lies in, if it is a copy itself.
    pub fn tree(&self) -> Option<&Path> {
        split(&self.location).map(|(tree, _)| tree)
    }

    pub fn is_jsonl(&self) -> bool {
        self.place.extension().is_some_and(|extension| extension == "jsonl")
    }

    /// Whether it is a side file that grows by a line about one session or another, such as Codex's list of titles.
    pub fn is_list(&self) -> bool {
        self.is_side_file && self.is_jsonl()
    }

    /// Whether it is theirs alone, or named for one of them. A resumed session's file can start with another's lines.
    pub fn belongs_to(&self, is_one_of_them: impl Fn(&str) -> bool) -> bool {
        let name = self.place.file_name().unwrap_or_default().to_string_lossy();
        let named = self.sessions.iter().find(|session| name.contains(session.as_str()));
        let mut owners = named.map_or(&self.sessions[..], std::slice::from_ref).iter().peekable();
        owners.peek().is_some() && owners.all(|session| is_one_of_them(session))
    }

    /// The side files that it needs, whether or not they exist.
    pub fn side_files(&self) -> Vec<Self> {
        let needed = self.agent.map(|agent| agent.needed_files(&self.location)).unwrap_or_default();
        let as_kept = |file: PathBuf| if self.tree().is_some() { file.with_added_extension("zst") } else { file };
        needed.into_iter().map(as_kept).map(|file| Self { is_side_file: true, ..Self::of_file(file) }).collect()
    }

    /// Its copy in a tree, with those of the side files that are its alone: beside it, or in a folder named as it is.
    pub fn copies_in(&self, tree: &Path) -> Vec<PathBuf> {
        let copy = Self { location: copy_in(tree, &self.place), ..self.clone() };
        let is_own =
            |place: &PathBuf| place.parent() == self.place.parent() || place.starts_with(self.place.with_extension(""));
        // The copy may have side files whose originals are gone.
        let places = self.side_files().into_iter().chain(copy.side_files()).map(|file| file.place).filter(is_own);
        places.map(|place| copy_in(tree, &place)).chain([copy.location]).collect()
    }

    /// The stamps of the sessions in each database that any of these lies in.
    pub fn database_stamps(originals: &[Self]) -> HashMap<(PathBuf, String), u64> {
        let in_databases = originals.iter().filter(|original| original.key.is_some());
        let databases: HashMap<&PathBuf, _> =
            in_databases.map(|original| (&original.location, original.agent)).collect();
        let stamps = databases.into_iter().flat_map(|(database, agent)| {
            // A session without a stamp is exported, which names the cause if the database cannot be read.
            let sessions = agent.and_then(|agent| agent.sessions_in(database).ok()).unwrap_or_default();
            sessions.into_iter().map(|(key, stamp)| ((database.clone(), key), stamp))
        });
        stamps.collect()
    }

    pub fn version(&self, database_stamps: &HashMap<(PathBuf, String), u64>) -> io::Result<Version> {
        let mut stat = Stat::of(&self.location)?;
        let mut stamp = stat.stamp(0);
        let companions = self.agent.filter(|_| !self.is_jsonl()).map(|agent| agent.companions(&self.location));
        for companion in companions.iter().flatten().filter_map(|file| Stat::of(file).ok()) {
            stamp = stamp.wrapping_add(companion.stamp(1));
            stat.changed = stat.changed.max(companion.changed);
        }
        let in_database = self.key.clone().and_then(|key| database_stamps.get(&(self.location.clone(), key)));
        Ok(Version { stat, stamp: in_database.copied().unwrap_or(stamp) })
    }

    /// Whether a copy was made of this very version.
    pub fn is_copied(&self, version: Version, copy: &Path, copy_stat: &Stat) -> bool {
        (self.is_jsonl() && is_unchanged(&version.stat, copy_stat))
            || Trailer::of(copy).is_some_and(|trailer| trailer.stamp == version.stamp)
    }

    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        let exporter = self.agent.filter(|_| !self.is_jsonl());
        if let Some(text) =
            exporter.map(|agent| agent.export(&self.location, self.key.as_deref())).transpose()?.flatten()
        {
            return Ok(Box::new(io::Cursor::new(text)));
        }
        let file = File::open(&self.location)?;
        let is_compressed = self.location.extension().is_some_and(|extension| extension == "zst");
        Ok(if is_compressed { Box::new(zstd::Decoder::new(file)?) } else { Box::new(file) })
    }
}

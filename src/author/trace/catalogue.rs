//! The workspace's traces as the files have them now. Writers look here and not in the cache, so that
//! they never wait for a sync.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use anyhow::{Context, Result, bail, ensure};

use crate::checks::trace::schemas::{Definition, Schemas};
use crate::formats::markdown::MAX_BYTES;
use crate::formats::quote;
use crate::formats::trace::link::{self, Destination};
use crate::formats::trace::{self, lineage};
use crate::records::Kind;
use crate::records::trace::path_in_project;
use crate::workspace::{Entry, Workspace};

pub struct Catalogue<'a> {
    pub workspace: &'a Workspace,
    entries: BTreeMap<String, Entry>,
    /// The path at each `repository::path`.
    addresses: HashMap<String, String>,
}

impl<'a> Catalogue<'a> {
    pub fn new(workspace: &'a Workspace) -> Result<Self> {
        let traces = workspace.list()?.into_iter().filter(|entry| Kind::Trace.has(entry));
        let entries: BTreeMap<String, Entry> = traces.map(|entry| (entry.path.clone(), entry)).collect();
        let address = |entry: &Entry| link::address(&entry.folder.project, &path_in_project(entry));
        // In reverse, so that of two repositories with one name the first wins, as in the cache.
        let addresses = entries.values().rev().map(|entry| (address(entry), entry.path.clone())).collect();
        Ok(Self { workspace, entries, addresses })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let entry = self.entries.get(path).with_context(|| format!("{path} is not a trace"))?;
        ensure!(entry.stat.size <= MAX_BYTES, "{path} is larger than {} MiB", MAX_BYTES >> 20);
        fs::read(entry.location()).with_context(|| format!("cannot read {path}"))
    }

    /// The trace that a link in the file at `from` leads to.
    pub fn resolve(&self, from: &str, target: &str) -> Option<&str> {
        match Destination::of(from, target) {
            Destination::Path(path) => self.known(&path),
            Destination::Address(address) => self.addresses.get(&address).map(String::as_str),
            Destination::Url | Destination::Outside => None,
        }
    }

    /// The one trace that has this path, file name or lineage label.
    pub fn find(&self, typed: &str) -> Result<&str> {
        if let Some(path) = self.known(&self.workspace.typed_path(typed)).or_else(|| self.known(typed)) {
            return Ok(path);
        }
        let is_named = |name: &str| name == typed || lineage::label(name) == Some(typed);
        match self.paths().filter(|path| is_named(link::file_name(path))).collect::<Vec<_>>()[..] {
            [path] => Ok(path),
            [] => bail!("{} is not among the workspace's traces", quote(typed)),
            ref paths => bail!("{} could be several traces; name one of them:\n  {}", quote(typed), paths.join("\n  ")),
        }
    }

    /// The workspace's schema files. One that cannot be read has no rules in the cache either.
    pub fn schemas(&self) -> Schemas {
        let mut schemas = Schemas::default();
        for path in self.paths().filter(|path| trace::is_schema(path)) {
            let Ok(bytes) = self.read(path) else { continue };
            let schema = trace::parse(&bytes);
            if let Some(id) = schema.schema() {
                let parent = schema.parent_schema().map(String::from);
                schemas.add(id.into(), path.into(), Definition { parent, contract: schema.contract.clone() });
            }
        }
        schemas
    }

    pub fn known(&self, path: &str) -> Option<&str> {
        self.entries.get_key_value(path).map(|(path, _)| path.as_str())
    }
}

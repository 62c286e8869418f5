//! Sealing several traces, parents first. Every new file is worked out before the first is written,
//! and a failure puts back those already written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::catalogue::Catalogue;
use super::footer::{self, Links};
use crate::author::files;
use crate::author::journal::Journal;
use crate::checks::trace::integrity::{self, Target};
use crate::formats::decode::decode;
use crate::formats::trace::{self, Trace};
use crate::workspace::Workspace;

#[derive(Debug, Default, serde::Serialize)]
pub struct Outcome {
    /// In the order of sealing.
    pub sealed: Vec<Sealed>,
    /// Descendants whose digests no longer hold, or will not once those above them are renewed.
    pub stale: Vec<String>,
    /// Each sealed trace with a parent that has no sound seal to copy, and that parent.
    pub unproven: Vec<(String, String)>,
}

#[derive(Debug, serde::Serialize)]
pub struct Sealed {
    pub path: String,
    pub changed: bool,
    /// It was only reached as a descendant, and had been edited since its last seal.
    pub edited: bool,
    pub digest: Option<String>,
}

/// Seals the traces and folders of traces that the user typed; with `recursive`, their descendants too.
pub fn seal(workspace: &Workspace, typed: &[String], recursive: bool) -> Result<Outcome> {
    // Parents and children may lie in any of its folders.
    let _lock = files::lock_folder(workspace.root());
    let catalogue = Catalogue::new(workspace)?;
    let mut graph = Graph::load(&catalogue);
    let named = graph.named(typed)?;
    let chosen = if recursive { graph.with_descendants(named.clone(), |_, _| true) } else { named.clone() };

    let mut outcome = Outcome::default();
    let mut changes = Vec::new();
    for path in graph.parents_first(&chosen)? {
        let before = catalogue.read(path)?;
        decode(&before).ensure_valid(path)?;
        let after =
            footer::seal(&before, &Viewpoint { graph: &graph, path }).with_context(|| format!("cannot seal {path}"))?;
        let node = Node::of(&catalogue, path, &trace::parse(&after));
        let (changed, digest) = (after != before, node.target.seal.clone());
        let was_broken =
            graph.nodes.insert(path, node).is_some_and(|old| old.target.sealed && old.target.seal.is_none());
        outcome.sealed.push(Sealed { path: path.into(), changed, edited: was_broken && !named.contains(path), digest });
        outcome.unproven.extend(graph.unproven_parent(path).map(|parent| (path.into(), parent.into())));
        if changed {
            changes.push(Change { location: workspace.confine(path)?, before, after });
        }
    }
    Journal::run(|journal| changes.iter().try_for_each(|change| change.write(journal)))?;
    outcome.stale = graph.stale(&chosen).into_iter().map(String::from).collect();
    Ok(outcome)
}

struct Change {
    location: PathBuf,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Change {
    /// Anyone's edit since the file was read makes the later digests wrong.
    fn write(&self, journal: &mut Journal) -> Result<()> {
        let written = journal.edit(&self.location, |now| {
            ensure!(now == self.before, "{} changed while it was being sealed; try again", self.location.display());
            Ok(self.after.clone())
        });
        written.map(drop)
    }
}

/// The traces, and which holds digests towards which.
struct Graph<'a> {
    catalogue: &'a Catalogue<'a>,
    nodes: BTreeMap<&'a str, Node<'a>>,
}

struct Node<'a> {
    target: Target,
    has_envelope: bool,
    parent: Option<&'a str>,
    claims: Vec<Claim<'a>>,
}

/// A digest towards another of the workspace's traces.
struct Claim<'a> {
    towards: &'a str,
    method: String,
    declared: String,
}

impl<'a> Node<'a> {
    fn of(catalogue: &'a Catalogue<'_>, path: &str, trace: &Trace<'_>) -> Self {
        let resolve = |link| catalogue.resolve(path, link).filter(|other| *other != path);
        let linked = trace.entries().iter().filter(|entry| !entry.is_towards_self());
        let known =
            linked.filter(|entry| integrity::own_verdict(trace, entry) != Some(integrity::Verdict::Unsupported));
        let claims = known.filter_map(|entry| {
            let towards = resolve(entry.target()?)?;
            Some(Claim { towards, method: entry.method.clone(), declared: entry.declared().into() })
        });
        let parent = trace.parent_link().and_then(resolve);
        Self { target: Target::of(trace), has_envelope: trace.envelope.is_some(), parent, claims: claims.collect() }
    }

    /// The traces that have to be sealed before this one.
    fn above(&self) -> impl Iterator<Item = &'a str> {
        self.parent.into_iter().chain(self.claims.iter().map(|claim| claim.towards))
    }
}

impl<'a> Graph<'a> {
    /// A file that cannot be read is nobody's parent. Naming it still gives its error.
    fn load(catalogue: &'a Catalogue<'a>) -> Self {
        let paths: Vec<&str> = catalogue.paths().collect();
        let node = |path| Some((path, Node::of(catalogue, path, &trace::parse(&catalogue.read(path).ok()?))));
        Self { catalogue, nodes: paths.into_par_iter().filter_map(node).collect() }
    }

    fn named(&self, typed: &[String]) -> Result<BTreeSet<&'a str>> {
        let workspace = self.catalogue.workspace;
        let mut named = BTreeSet::new();
        for typed in typed {
            let folder = workspace.root().join(workspace.typed_path(typed));
            if !folder.is_dir() {
                named.insert(self.catalogue.find(typed)?);
                continue;
            }
            let is_inside = |path: &str| workspace.root().join(path).starts_with(&folder);
            let inside = self.nodes.iter().filter(|(path, node)| node.has_envelope && is_inside(path));
            let inside: Vec<&str> = inside.map(|(path, _)| *path).collect();
            ensure!(!inside.is_empty(), "there are no traces in {typed}");
            named.extend(inside);
        }
        Ok(named)
    }

    /// These traces and those below them. `follows` is asked about a node and one above it.
    fn with_descendants(
        &self,
        tops: BTreeSet<&'a str>,
        follows: impl Fn(&Node<'a>, &str) -> bool,
    ) -> BTreeSet<&'a str> {
        let mut below: HashMap<&str, Vec<&str>> = HashMap::new();
        for (path, node) in &self.nodes {
            for above in node.above().filter(|above| follows(node, above)) {
                below.entry(above).or_default().push(path);
            }
        }
        let (mut found, mut waiting) = (BTreeSet::new(), Vec::from_iter(tops));
        while let Some(path) = waiting.pop() {
            found.insert(path);
            waiting.extend(below.remove(path).unwrap_or_default());
        }
        found
    }

    fn parents_first(&self, chosen: &BTreeSet<&'a str>) -> Result<Vec<&'a str>> {
        let mut blockers: BTreeMap<&str, usize> = BTreeMap::new();
        let mut below: HashMap<&str, Vec<&str>> = HashMap::new();
        for &path in chosen {
            for above in self.nodes.get(path).into_iter().flat_map(Node::above).filter(|above| chosen.contains(above)) {
                *blockers.entry(path).or_default() += 1;
                below.entry(above).or_default().push(path);
            }
        }
        let mut ready: BTreeSet<&str> = chosen.iter().copied().filter(|path| !blockers.contains_key(path)).collect();
        let mut order = Vec::new();
        while let Some(path) = ready.pop_first() {
            order.push(path);
            for child in below.remove(path).unwrap_or_default() {
                if *blockers.entry(child).and_modify(|count| *count -= 1).or_default() == 0 {
                    ready.insert(child);
                }
            }
        }
        if let Some((path, _)) = blockers.iter().find(|(_, count)| **count > 0) {
            bail!("cannot seal {path}: its parents lead in a cycle, which `obs check` shows");
        }
        Ok(order)
    }

    fn unproven_parent(&self, path: &str) -> Option<&'a str> {
        self.nodes
            .get(path)?
            .parent
            .filter(|parent| self.nodes.get(parent).is_some_and(|node| node.target.seal.is_none()))
    }

    fn stale(&self, sealed: &BTreeSet<&'a str>) -> BTreeSet<&'a str> {
        let holds_digest = |node: &Node<'_>, above: &str| node.claims.iter().any(|claim| claim.towards == above);
        let fails = |claim: &Claim<'_>| {
            let digest = self.nodes.get(claim.towards).and_then(|node| node.target.digest(&claim.method));
            digest.is_some_and(|digest| digest != claim.declared)
        };
        let mut failing = self.with_descendants(sealed.clone(), |_, _| true);
        failing.retain(|path| self.nodes.get(path).is_some_and(|node| node.claims.iter().any(fails)));
        self.with_descendants(failing, holds_digest)
    }
}

/// The graph as the links of one file see it.
struct Viewpoint<'a> {
    graph: &'a Graph<'a>,
    path: &'a str,
}

impl Links for Viewpoint<'_> {
    fn target(&self, link: &str) -> Option<Target> {
        let path = self.graph.catalogue.resolve(self.path, link)?;
        let target = self.graph.nodes.get(path)?.target.clone();
        // A file cannot hold a copy of its own seal, which would cover that copy.
        Some(Target { seal: target.seal.filter(|_| path != self.path), ..target })
    }

    fn same(&self, link: &str, other: &str) -> bool {
        self.graph.catalogue.resolve(self.path, link) == self.graph.catalogue.resolve(self.path, other)
    }
}

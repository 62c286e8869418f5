//! Which schema governs a trace, and all that it inherits.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use super::built_in;
use crate::formats::trace::contract::Contract;

/// The deepest published schema has three ancestors.
const MAX_ANCESTORS: usize = 32;

/// A schema file.
pub struct Definition {
    pub parent: Option<String>,
    pub contract: Option<Contract>,
}

/// The rules of a schema together with those of its ancestors.
#[derive(Debug, Default)]
pub struct Rules {
    pub contract: Contract,
    /// The schema's id, then its ancestors'.
    pub ancestry: Vec<String>,
}

impl Rules {
    pub fn inherits(&self, id: &str) -> bool {
        self.ancestry.iter().any(|ancestor| ancestor == id)
    }
}

/// The workspace's schema files, in front of the built-in rules.
#[derive(Default)]
pub struct Schemas {
    /// By id, then by path.
    files: HashMap<String, BTreeMap<String, Definition>>,
    /// By id, and by the file that defines it.
    resolved: HashMap<(String, String), Arc<Rules>>,
}

impl Schemas {
    pub fn add(&mut self, id: String, path: String, definition: Definition) {
        self.files.entry(id).or_default().insert(path, definition);
        self.resolved.clear();
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    /// The rules for a trace at `path`. An unknown schema has none.
    pub fn rules(&mut self, id: &str, path: &str) -> Arc<Rules> {
        let ancestry = self.ancestry(id, path);
        // Paths have no NUL, so this names exactly these files.
        let files: Vec<&str> = ancestry.iter().map(|(_, file)| file.map_or("", |(path, _)| path)).collect();
        let key = (id.to_owned(), files.join("\0"));
        if let Some(rules) = self.resolved.get(&key) {
            return Arc::clone(rules);
        }
        let mut contract = Contract::default();
        for (id, file) in ancestry.iter().rev() {
            let written = file.and_then(|(_, definition)| definition.contract.clone());
            if let Some(own) = written.or_else(|| built_in(id).map(built_in::BuiltIn::contract)) {
                inherit(&mut contract, own);
            }
        }
        let rules = Arc::new(Rules { contract, ancestry: ancestry.iter().map(|&(id, _)| id.into()).collect() });
        self.resolved.insert(key, Arc::clone(&rules));
        rules
    }

    /// These ids, and every id that may inherit from one of them.
    pub fn with_heirs<'a>(&'a self, ids: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let written = self.files.iter().flat_map(|(id, files)| {
            files.values().filter_map(move |definition| Some((definition.parent.as_deref()?, id.as_str())))
        });
        let mut children: HashMap<&str, Vec<&str>> = HashMap::new();
        for (parent, id) in written.chain(built_in::ALL.iter().map(|schema| (schema.parent, schema.id))) {
            children.entry(parent).or_default().push(id);
        }
        // Root's rules are the same whatever its file says.
        let mut waiting: Vec<&str> = ids.into_iter().filter(|id| *id != built_in::ROOT).collect();
        let mut found = HashSet::new();
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(children.remove(id).unwrap_or_default());
            }
        }
        found
    }

    /// Each id from `id` up to root, which asks nothing of a body, with the file that defines it.
    fn ancestry<'a>(&'a self, id: &'a str, path: &str) -> Vec<(&'a str, Option<(&'a str, &'a Definition)>)> {
        let mut ancestry: Vec<(&str, _)> = Vec::new();
        let mut next = Some(id);
        while let Some(id) = next.filter(|id| *id != built_in::ROOT && ancestry.len() <= MAX_ANCESTORS) {
            if ancestry.iter().any(|(seen, _)| *seen == id) {
                break;
            }
            let file = self.nearest(id, path);
            ancestry.push((id, file));
            let written = file.and_then(|(_, definition)| definition.parent.as_deref());
            next = written.or_else(|| built_in(id).map(|schema| schema.parent));
        }
        ancestry
    }

    /// Of several files with one id, as when the workspace holds several repositories, the one that
    /// shares most folders with `path`. That is always one of its two neighbours in sorted order.
    fn nearest(&self, id: &str, path: &str) -> Option<(&str, &Definition)> {
        let files = self.files.get(id)?;
        let before = files.range::<str, _>((Unbounded, Excluded(path))).next_back();
        let after = files.range::<str, _>((Included(path), Unbounded)).next();
        let shared = |other: &str| other.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
        let (path, definition) = after.into_iter().chain(before).max_by_key(|(other, _)| shared(other))?;
        Some((path, definition))
    }
}

fn built_in(id: &str) -> Option<&'static built_in::BuiltIn> {
    built_in::ALL.iter().find(|schema| schema.id == id)
}

/// Requirements add up, apart from those that the heir says it replaces. Inherited fields stay
/// required in whichever of their sections are present.
fn inherit(contract: &mut Contract, heir: Contract) {
    if heir.replaces_sections {
        contract.sections.clear();
    }
    for section in heir.sections {
        if !contract.sections.contains(&section) {
            contract.sections.push(section);
        }
    }
    for group in contract.field_groups.iter_mut().filter(|group| heir.replaced_groups.contains(&group.name)) {
        group.required.clear();
    }
    if !heir.file_names.is_empty() {
        contract.file_names = heir.file_names;
    }
    contract.needs_title |= heir.needs_title;
    contract.field_groups.extend(heir.field_groups);
    contract.envelope_fields.extend(heir.envelope_fields);
    contract.constraints.extend(heir.constraints);
}

//! Which records the user means by an id, a range of ids, `project#id`, a path or `path:line`.

use std::collections::HashMap;

use anyhow::{Result, bail, ensure};

use super::store::{Record, Store};
use crate::formats::observation::{Dialect, note, padded};
use crate::formats::quote;
use crate::workspace::Workspace;

/// As many as a log can hold.
const MAX_RANGE: u32 = 50_000;
const MAX_LISTED_IDS: usize = 10;

pub type Chosen<'a> = (&'a Store, &'a Record);

/// The records of some stores, by what they can be called.
pub struct Finder<'a> {
    workspace: &'a Workspace,
    by_number: HashMap<u32, Vec<Chosen<'a>>>,
    by_file: HashMap<&'a str, Vec<Chosen<'a>>>,
}

impl<'a> Finder<'a> {
    pub fn new(workspace: &'a Workspace, stores: &'a [Store]) -> Self {
        let mut finder = Self { workspace, by_number: HashMap::new(), by_file: HashMap::new() };
        for (store, record) in stores.iter().flat_map(|store| store.records.iter().map(move |record| (store, record))) {
            if let Some(number) = record.number {
                finder.by_number.entry(number).or_default().push((store, record));
            }
            finder.by_file.entry(stem(record.place.name())).or_default().push((store, record));
        }
        finder
    }

    pub fn find(&self, reference: &str) -> Result<Vec<Chosen<'a>>> {
        if let Some((project, number)) = note::typed_id(reference) {
            return Ok(vec![only(reference, &self.numbered(project, number))?]);
        }
        let (project, id) = reference.rsplit_once('#').unwrap_or(("", reference));
        // A file may be named like a range: `0007-404.md`.
        let in_file = self.in_file(reference);
        match range(id) {
            Some((first, last)) if in_file.is_empty() => self.in_range(reference, project, first, last),
            _ => Ok(vec![only(reference, &in_file)?]),
        }
    }

    fn numbered(&self, project: &str, number: u32) -> Vec<Chosen<'a>> {
        let all = self.by_number.get(&number).into_iter().flatten();
        all.filter(|(store, _)| project.is_empty() || store.project == project).copied().collect()
    }

    fn in_file(&self, reference: &str) -> Vec<Chosen<'a>> {
        let with_line = reference.rsplit_once(':').and_then(|(path, line)| Some((path, Some(line.parse().ok()?))));
        let (typed, line): (_, Option<u32>) = with_line.unwrap_or((reference, None));
        let path = self.workspace.typed_path(typed);
        let is_meant = |(_, record): &&Chosen<'_>| {
            let place = &record.place;
            let is_file = place.path == path || [place.name(), stem(place.name())].contains(&typed);
            is_file && (place.dialect != Dialect::Log || line.is_none_or(|line| line == record.line))
        };
        let name = path.rsplit('/').next().unwrap_or_default();
        self.by_file.get(stem(name)).into_iter().flatten().filter(is_meant).copied().collect()
    }

    /// As if each id had been typed, except that an entry which is headed with a range stands for all of it.
    fn in_range(&self, reference: &str, project: &str, first: u32, last: u32) -> Result<Vec<Chosen<'a>>> {
        ensure!(first <= last, "the range {} runs backwards", quote(reference));
        ensure!(last - first < MAX_RANGE, "the range {} has more than {MAX_RANGE} ids", quote(reference));
        let (mut chosen, mut missing, mut covered) = (Vec::new(), Vec::new(), None);
        for number in first..=last {
            match self.numbered(project, number).as_slice() {
                [] if Some(number) <= covered => {}
                [] => missing.push(number),
                found => {
                    let (store, record) = only(&padded(number), found)?;
                    covered = covered.max(record.last_number);
                    chosen.push((store, record));
                }
            }
        }
        let listed: Vec<String> = missing.iter().copied().take(MAX_LISTED_IDS).map(padded).collect();
        let more = if missing.len() > listed.len() {
            format!(" and {} more", missing.len() - listed.len())
        } else {
            String::new()
        };
        ensure!(
            missing.is_empty(),
            "there is no observation {}{more} in the range {}",
            listed.join(", "),
            quote(reference)
        );
        Ok(chosen)
    }
}

fn only<'a>(reference: &str, found: &[Chosen<'a>]) -> Result<Chosen<'a>> {
    let line = |(_, record): &Chosen<'_>| {
        format!("\n  {}  {}", record.reference(), record.title.as_deref().unwrap_or_default())
    };
    match found {
        [] => bail!("there is no observation {}", quote(reference)),
        [only] => Ok(*only),
        several => bail!(
            "{} is ambiguous; name one of these:{}",
            quote(reference),
            several.iter().map(line).collect::<String>()
        ),
    }
}

/// The two ends of `119-124`. An end too large for an id counts as the largest.
fn range(id: &str) -> Option<(u32, u32)> {
    let bare_number = |id| note::typed_id(id).map(|(_, number)| number);
    id.match_indices(['-', '–']).find_map(|(at, dash)| {
        let last = &id[at + dash.len()..];
        let is_number = !last.is_empty() && last.bytes().all(|byte| byte.is_ascii_digit());
        Some((bare_number(&id[..at])?, bare_number(last).or(is_number.then_some(u32::MAX))?))
    })
}

fn stem(name: &str) -> &str {
    name.strip_suffix(".md").unwrap_or(name)
}

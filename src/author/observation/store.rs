//! The workspace's stores as their files are now, and which of them a command means.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use crate::error::{Advice, Error, message};
use crate::formats::markdown::MAX_BYTES;
use crate::formats::numbered;
use crate::formats::observation::side::{self, Family, SideFile};
use crate::formats::observation::{Dialect, Layout, Observation, Status, log, note};
use crate::records::Kind;
use crate::records::observation::{LOG, NOTE_WITH_HEADER, NOTE_WITH_SIBLINGS, Placement, SIDE_FILE, is_note};
use crate::workspace::{Entry, Workspace, parent};

const STORE: &str = "skill-observations";
const NOTES: &str = "observation-log";

#[derive(Debug, Default)]
pub struct Store {
    pub path: String,
    pub project: String,
    pub project_root: PathBuf,
    pub records: Vec<Record>,
    /// The highest number in any record, any file's name or the floor.
    pub highest: u32,
    pub families: Vec<Family>,
    /// A log that could not be read, so that its numbers are unknown.
    pub unreadable: Option<String>,
    moved_to: Option<String>,
    /// The folder of its active `log.md`, if it has logs.
    log_folder: Option<String>,
    /// Its `last-review-date.txt`, if it has one.
    pub review_path: Option<String>,
}

/// The file that holds a record.
#[derive(Clone, Debug)]
pub struct Place {
    pub path: String,
    pub dialect: Dialect,
    pub archived: bool,
}

impl Place {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The folder of active records: the file's own, or the one above its archive.
    pub fn home(&self) -> &str {
        let folder = parent(&self.path);
        if !self.archived {
            return folder;
        }
        // An archive may be sorted into folders, one level deep.
        parent(if name_of(folder).eq_ignore_ascii_case("archive") { folder } else { parent(folder) })
    }
}

#[derive(Debug)]
pub struct Record {
    pub place: Place,
    pub line: u32,
    pub number: Option<u32>,
    /// The end of the range, if its heading has one.
    pub last_number: Option<u32>,
    pub title: Option<String>,
    pub status: Status,
    /// How many entries above it in its log have the same number and title.
    twins_above: usize,
    shown_dialect: Option<Dialect>,
    is_admitted: bool,
    proves_store: bool,
}

impl Record {
    pub fn reference(&self) -> String {
        self.place.dialect.reference(&self.place.path, self.line)
    }

    fn new(entry: &Entry, observation: Observation) -> Self {
        let mut record = Self::at(&entry.path, observation);
        record.place.archived = Placement::of(&entry.folder).is_archive;
        record.is_admitted = !entry.role.is(&NOTE_WITH_SIBLINGS);
        record
    }

    /// An active record in the file at `path`.
    pub fn at(path: &str, observation: Observation) -> Self {
        let dialect = observation.dialect.unwrap_or(Dialect::Observer);
        Self {
            place: Place { path: path.into(), dialect, archived: false },
            proves_store: observation.proves_store(),
            line: observation.line,
            number: observation.number,
            title: observation.title,
            status: observation.status,
            last_number: None,
            twins_above: 0,
            shown_dialect: observation.dialect,
            is_admitted: true,
        }
    }
}

/// Where these records are in a later reading of their log, in which lines may have moved.
pub fn indexes_in(log: &log::Log, records: &[&Record]) -> Result<Vec<usize>> {
    let mut twins = HashMap::<_, Vec<usize>>::new();
    for (index, log::LogEntry { observation, .. }) in log.entries.iter().enumerate() {
        twins.entry((observation.number, observation.title.as_deref())).or_default().push(index);
    }
    let index_of = |record: &&Record| {
        let index =
            twins.get(&(record.number, record.title.as_deref())).and_then(|twins| twins.get(record.twins_above));
        index.copied().with_context(|| format!("{} was changed meanwhile; try again", record.reference()))
    };
    records.iter().map(index_of).collect()
}

/// Every store among these entries, in order of path.
pub fn all(entries: &[Entry]) -> Vec<Store> {
    let mut by_store = BTreeMap::<&str, Vec<&Entry>>::new();
    for entry in entries.iter().filter(|entry| Kind::Observation.has(entry)) {
        by_store.entry(Placement::of(&entry.folder).store).or_default().push(entry);
    }
    let read = |(path, entries): (&str, Vec<&Entry>)| {
        let has_side_files = name_of(path).contains("observ") && entries.iter().any(|entry| entry.role.is(&SIDE_FILE));
        Some(Store::read(entries))
            .filter(|store| !store.records.is_empty() || store.log_folder.is_some() || has_side_files)
    };
    by_store.into_iter().filter_map(read).collect()
}

/// The store that the user named, or the only one. `None` if there is none, or none of that name.
pub fn choose(workspace: &Workspace, mut stores: Vec<Store>, named: Option<&str>) -> Result<Option<Store>> {
    match named {
        Some(named) => keep_named(workspace, &mut stores, named),
        None if stores.iter().any(|store| store.moved_to.is_none()) => stores.retain(|store| store.moved_to.is_none()),
        None => {}
    }
    let paths: String = stores.iter().map(|store| format!("\n  {}", store.path)).collect();
    ensure!(
        stores.len() <= 1,
        Error::invalid(message!["there are several stores; name one with ", Advice::input("store"), ":", paths])
    );
    if let Some(Store { path, moved_to: Some(root), .. }) = stores.first() {
        bail!("the store {path} is abandoned; its MOVED.md says: {root}");
    }
    Ok(stores.pop())
}

/// A store is named by its path, that of its `observation-log`, or its project.
pub fn keep_named(workspace: &Workspace, stores: &mut Vec<Store>, named: &str) {
    let path = workspace.typed_path(named);
    let is_at = |store: &Store| store.path == path || join(&store.path, NOTES) == path;
    if stores.iter().any(is_at) {
        stores.retain(is_at);
    } else {
        stores.retain(|store| store.project == named || join(&path, STORE) == store.path);
    }
}

impl Store {
    /// A store that has no files yet, at the path that the user named or at the usual one.
    pub fn start(workspace: &Workspace, named: Option<&str>) -> Result<Self> {
        let with_agents = crate::agents::project::folders().map(|folder| join(folder, STORE));
        let prepared =
            std::iter::once(STORE.into()).chain(with_agents).find(|path| workspace.root().join(path).is_dir());
        let path = named.map_or_else(|| prepared.unwrap_or(STORE.into()), |named| workspace.typed_path(named));
        let location = workspace.confine(&path)?;
        let is_nested = name_of(&path) == NOTES && name_of(parent(&path)).contains("observ");
        let is_repository = |folder: &&std::path::Path| folder.join(".git").exists() || *folder == workspace.root();
        let project_root = location.ancestors().find(is_repository).unwrap_or(workspace.root()).to_owned();
        let project = project_root.file_name().unwrap_or_default().to_string_lossy().into();
        let store = Self {
            path: if is_nested { parent(&path).into() } else { path },
            project,
            project_root,
            ..Self::default()
        };
        // A slip of the keyboard must not start a store, nor scatter notes among other files.
        let is_empty = fs::read_dir(&location).is_ok_and(|mut entries| entries.next().is_none());
        ensure!(
            store.is_named() || is_empty,
            "{} is not a store; a new one is an empty folder, or is named {STORE}",
            store.path
        );
        Ok(store)
    }

    /// The dialect of a new record. A `log.md` beside one-file records is left from before them.
    pub fn dialect(&self) -> Dialect {
        match self.notes().next() {
            Some(_) => self.dialect_of_most(),
            None if self.log_folder.is_some() && !self.has_moved_on_from_logs() => Dialect::Log,
            None if self.review_path.is_some() || self.log_folder.is_some() => Dialect::Observer,
            None => Dialect::Schema,
        }
    }

    /// Where a new one-file record goes.
    pub fn notes_folder(&self) -> String {
        let nested = join(&self.path, NOTES);
        match self.notes().next() {
            Some(_) if self.notes().any(|note| note.place.home() == nested) => nested,
            Some(note) => note.place.home().into(),
            None if name_of(&self.path) == STORE => nested,
            None => self.path.clone(),
        }
    }

    pub fn log_path(&self) -> String {
        join(self.log_folder.as_deref().unwrap_or(&self.path), "log.md")
    }

    fn read(mut entries: Vec<&Entry>) -> Self {
        entries.sort_by_key(|entry| (Placement::of(&entry.folder).is_archive, &entry.path));
        let folder = &entries[0].folder;
        let (path, project, project_root) =
            (Placement::of(folder).store.to_owned(), folder.project.to_string(), folder.project_root.clone());
        let mut store = Self { path, project, project_root, ..Self::default() };
        store.records = entries.par_iter().filter_map(|entry| read_note(entry)).collect();
        if !store.records.iter().any(|record| record.proves_store) {
            store.records.retain(|record| record.is_admitted);
        }
        for entry in &entries {
            match &entry.role {
                role if role.is(&LOG) => store.read_log(entry),
                role if is_note(role) => {
                    store.highest = store.highest.max(numbered(entry.name()).map_or(0, |(number, _)| number))
                }
                _ => store.read_side_file(entry),
            }
        }
        let dialect = store.dialect_of_most();
        for record in &mut store.records {
            record.place.dialect = record.shown_dialect.unwrap_or(dialect);
            store.highest = store.highest.max(record.number.unwrap_or(0));
        }
        store
    }

    fn read_log(&mut self, entry: &Entry) {
        let place = Place {
            path: entry.path.clone(),
            dialect: Dialect::Log,
            archived: Placement::of(&entry.folder).is_archive,
        };
        self.log_folder.get_or_insert_with(|| place.home().into());
        let Some(bytes) = bytes_of(entry) else {
            self.unreadable = Some(place.path);
            return;
        };
        let (log, mut seen) = (log::parse(&bytes), BTreeMap::new());
        if log.entries.is_empty() && log.problems.iter().any(|problem| problem.code == log::NUL_BYTES) {
            self.unreadable = Some(place.path);
        }
        for log::LogEntry { observation, last_number, .. } in log.entries {
            let twins = seen.entry((observation.number, observation.title.clone())).or_insert(0);
            self.records.push(Record { last_number, twins_above: *twins, ..Record::new(entry, observation) });
            *twins += 1;
        }
    }

    fn read_side_file(&mut self, entry: &Entry) {
        match bytes_of(entry).and_then(|bytes| side::parse(entry.name(), &bytes, &mut Vec::new())) {
            Some(SideFile::IdFloor(floor)) => self.highest = self.highest.max(floor.unwrap_or(0)),
            Some(SideFile::Families(families)) => self.families.extend(families),
            Some(SideFile::Moved(root)) => self.moved_to = Some(root),
            Some(SideFile::LastReview(_)) => self.review_path = Some(entry.path.clone()),
            Some(SideFile::ReviewStarted(_)) | None => {}
        }
    }

    fn notes(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|record| record.place.dialect != Dialect::Log)
    }

    fn dialect_of_most(&self) -> Dialect {
        let count = |dialect| self.notes().filter(|note| note.shown_dialect == Some(dialect)).count();
        Dialect::of_most(count(Dialect::Schema), count(Dialect::Observer))
    }

    /// A migration leaves old archives in `observation-log/archive/`, and no `log.md`.
    fn has_moved_on_from_logs(&self) -> bool {
        self.log_folder.as_deref() == Some(&join(&self.path, NOTES))
            && self.records.iter().all(|record| record.place.archived)
    }

    fn is_named(&self) -> bool {
        matches!(name_of(&self.path), STORE | NOTES | "observations")
    }
}

/// A file that cannot be read still has its name.
fn read_note(entry: &Entry) -> Option<Record> {
    if !is_note(&entry.role) {
        return None;
    }
    let note = note::parse(entry.name(), &bytes_of(entry).unwrap_or_default());
    (!entry.role.is(&NOTE_WITH_HEADER) || note.layout == Layout::Header).then(|| Record::new(entry, note))
}

fn bytes_of(entry: &Entry) -> Option<Vec<u8>> {
    (entry.stat.size <= MAX_BYTES).then(|| fs::read(entry.location()).ok())?
}

/// Where `path` is on disk, provided that no link leads it out of `folder`.
pub fn confine_to(workspace: &Workspace, folder: &str, path: &str) -> Result<PathBuf> {
    let location = workspace.confine(path)?;
    ensure!(location.starts_with(workspace.confine(folder)?), "{path} leads outside {folder}");
    Ok(location)
}

pub fn join(folder: &str, name: &str) -> String {
    if folder == "." { name.into() } else { format!("{folder}/{name}") }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

//! A new observation, in its store's own dialect and under an id that no other writer gets.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::compose::{Draft, short_title};
use super::store::{self, Place, Record, Store, confine_to, join};
use super::text::Text;
use super::{Written, locking, near_target, siblings};
use crate::author::journal::Journal;
use crate::checks;
use crate::error::{Advice, Error, ErrorKind, Message, message};
use crate::formats::header::with_line_feeds;
use crate::formats::markdown::MAX_BYTES;
use crate::formats::observation::side::{self, ID_FLOOR, SideFile};
use crate::formats::observation::{Dialect, Observation, log, note, padded};
use crate::formats::{Severity, quote};
use crate::records::observation::check::is_missing;
use crate::search::period::today;
use crate::workspace::{Entry, Workspace};

/// What to write.
#[derive(Clone, Debug, Default)]
pub struct New {
    pub title: String,
    /// Paths; outside the Schema dialect, also names of skills.
    pub targets: Vec<String>,
    pub area: String,
    pub body: String,
    pub proposes_skill: Vec<String>,
    pub session_context: Option<String>,
    /// Found by comparing the targets' copies, unless it is given.
    pub siblings_checked: Option<String>,
    /// `open-source`, or by default `internal`. The Schema dialect has no such field.
    pub kind: Option<String>,
    /// The rule that answers it.
    pub rule: Option<String>,
    /// Needed when the workspace has several.
    pub store: Option<String>,
}

/// What to do if the very same entry was written today and is unchanged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfRepeated {
    WriteAgain,
    /// Give the entry that is there. A browser sends a form twice on a double click.
    Reuse,
    /// The same, but if it is no repeat, write nothing: what it is about has an entry already.
    ReuseOrRefuse,
}

pub fn new(workspace: &Workspace, new: &New, if_repeated: IfRepeated) -> Result<Written> {
    let choose = |entries: &[Entry]| store::choose(workspace, store::all(entries), new.store.as_deref());
    let mut locked = locking::lock(workspace, |entries| Ok(Vec::from_iter(choose(entries)?)))?;
    let existing = locked.stores.pop();
    let is_first = existing.is_none();
    let store = existing.map_or_else(|| Store::start(workspace, new.store.as_deref()), Ok)?;
    if let Some(log) = &store.unreadable {
        let cause = format!("cannot read {log}, so the next id is unknown");
        bail!(Error::new(ErrorKind::Failed, message![cause, Advice::at_shell("`obs check` says why")]));
    }
    let draft = draft(workspace, &store, &locked.entries, new)?;
    if if_repeated != IfRepeated::WriteAgain
        && let Some(written) = store.records.iter().find_map(|record| if_same(workspace, &store, record, &draft))
    {
        return Ok(written);
    }
    if if_repeated == IfRepeated::ReuseOrRefuse {
        return Err(Error::new(ErrorKind::Conflict, "nothing was written: this has an open observation already").into());
    }
    Journal::run(|journal| {
        let (observation, path) = match store.dialect() {
            Dialect::Log => append_entry(workspace, &store, &draft, journal)?,
            _ => create_note(workspace, &store, &draft, journal)?,
        };
        if is_first {
            let is_found =
                workspace.list()?.iter().any(|entry| entry.path == path || entry.alias.as_ref() == Some(&path));
            ensure!(is_found, "{} is ignored or excluded, so nothing written there would be read", store.path);
        }
        Ok(Written::of(observation, &Place { path, dialect: store.dialect(), archived: false }, &store))
    })
}

/// The record, if its file holds exactly the text that the draft would have under its number.
fn if_same(workspace: &Workspace, store: &Store, record: &Record, draft: &Draft<'_>) -> Option<Written> {
    let (place, number) = (&record.place, record.number?);
    if record.title.as_deref()?.trim() != draft.title.trim() {
        return None;
    }
    let bytes = fs::read(workspace.confine(&place.path).ok()?).ok()?;
    let text = Text::of(&place.path, &bytes).ok()?;
    let (observation, found, wanted) = if place.dialect == Dialect::Log {
        let entry = log::parse_verbatim(&bytes).entries.into_iter().find(|it| it.observation.line == record.line)?;
        (entry.observation, &text.as_str()[entry.bytes], draft.log_entry(number))
    } else {
        (note::parse(place.name(), &bytes), text.as_str(), draft.note(place.dialect, number))
    };
    let is_same = with_line_feeds(found.trim_end()) == wanted.trim_end();
    if is_same { Some(Written { changed: false, ..Written::of(observation, place, store) }) } else { None }
}

fn draft<'a>(workspace: &Workspace, store: &Store, entries: &[Entry], new: &'a New) -> Result<Draft<'a>> {
    for (name, is_missing, hint) in [
        ("title", new.title.is_empty(), ""),
        ("target", new.targets.is_empty(), ": the file or folder that it is about, or `.` for the whole project"),
        ("area", new.area.is_empty(), ""),
    ] {
        if is_missing {
            bail!(Error::invalid(Message(vec![
                "an observation needs ".into(),
                Advice::input(name).into(),
                hint.into()
            ])));
        }
    }
    let named = [("title", &new.title), ("area", &new.area)].into_iter();
    let lists = new
        .targets
        .iter()
        .map(|target| ("target", target))
        .chain(new.proposes_skill.iter().map(|name| ("proposes_skill", name)));
    let optional = [("siblings_checked", &new.siblings_checked), ("rule", &new.rule)];
    let given = optional.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?)));
    for (name, text) in named.chain(lists).chain(given) {
        ensure!(!text.trim().is_empty(), Error::invalid(format!("`{name}` is empty")).about(name));
    }
    let is_schema = store.dialect() == Dialect::Schema;
    let (mut paths, mut skills) = (Vec::new(), Vec::new());
    for typed in &new.targets {
        let target = from_project_root(workspace, &store.project_root, typed.trim());
        if is_schema && is_missing(workspace, &store.path, &target) {
            let advice = match near_target(&store.project_root, &target) {
                Some(meant) => format!("did you mean {}?", quote(&meant)),
                None => "give a path from the repository's root, or for a file that is still to be written, its folder"
                    .into(),
            };
            bail!(Error::invalid(format!("the target {} does not exist; {advice}", quote(typed))).about("target"));
        }
        let is_command = target.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
        let is_path = (target.contains(['/', '\\', '.']) && !is_command) || store.project_root.join(&target).is_file();
        let list = if is_schema || is_path { &mut paths } else { &mut skills };
        if !list.contains(&target) {
            list.push(target);
        }
    }
    let siblings_checked =
        new.siblings_checked.clone().unwrap_or_else(|| siblings::check(workspace, store, entries, &paths, &skills));
    let (title, kind) = if is_schema {
        (new.title.clone(), new.kind.clone())
    } else {
        (short_title(&new.title), Some(kind(new.kind.as_deref())))
    };
    Ok(Draft { new, title, kind, paths, skills, siblings_checked, date: today() })
}

/// task-observer wants a `type`. Nobody has said that an entry without one may be shared.
fn kind(given: Option<&str>) -> String {
    given.map(str::trim).filter(|kind| !kind.is_empty()).unwrap_or("internal").to_owned()
}

/// A path that was typed from another folder, or in full, as records spell it.
fn from_project_root(workspace: &Workspace, project_root: &Path, typed: &str) -> String {
    let location = workspace.root().join(workspace.typed_path(typed));
    let is_in_form = Path::new(typed).is_relative() && !typed.starts_with("./") && project_root.join(typed) == location;
    let inside = location.strip_prefix(project_root).ok().filter(|_| !is_in_form && location.exists());
    inside.map_or_else(|| typed.into(), |inside| workspace.display(inside))
}

/// Claims the first free number with an empty marker, creates the file, and raises the floor: the
/// same steps as task-observer's own helper, so that the two can run side by side.
fn create_note(
    workspace: &Workspace,
    store: &Store,
    draft: &Draft<'_>,
    journal: &mut Journal,
) -> Result<(Observation, String)> {
    let (folder, dialect) = (store.notes_folder(), store.dialect());
    let locate = |name: &str| confine_to(workspace, &folder, &join(&folder, name));
    let (claims, floor) = (locate("archive/.id-claims")?, locate(&format!("archive/{ID_FLOOR}"))?);
    let read_back = |number| {
        let text = draft.note(dialect, number);
        let observation = note::parse(&draft.file_name(number), text.as_bytes());
        verify(&observation, dialect, draft, text.len()).map(|()| (observation, text))
    };
    let mut number = after(store.highest)?;
    read_back(number)?;
    loop {
        if journal.create(&claims.join(padded(number)), b"")? {
            let ((observation, text), name) = (read_back(number)?, draft.file_name(number));
            if journal.create(&locate(&name)?, text.as_bytes())? {
                journal.edit_or_create(&floor, b"", |bytes| Ok(raised(bytes, number)))?;
                return Ok((observation, join(&folder, &name)));
            }
        }
        number = after(number)?;
    }
}

fn raised(floor: &[u8], number: u32) -> Vec<u8> {
    match side::parse(ID_FLOOR, floor, &mut Vec::new()) {
        Some(SideFile::IdFloor(Some(highest))) if highest >= number => floor.into(),
        _ => format!("{number}\n").into(),
    }
}

/// The number is chosen from what the log holds at the last moment, since agents add to it without a lock.
fn append_entry(
    workspace: &Workspace,
    store: &Store,
    draft: &Draft<'_>,
    journal: &mut Journal,
) -> Result<(Observation, String)> {
    let path = store.log_path();
    ensure!(!draft.new.title.trim().contains(['\n', '\r']), "in {path} a title is a heading, and has to be one line");
    let mut written = Observation::default();
    let append = |bytes: &[u8]| {
        let (text, before) = (Text::of(&path, bytes)?, log::parse(bytes));
        let is_cut_short = before.problems.iter().any(|problem| problem.code == "log-limit");
        ensure!(!is_cut_short, "it is too long to be read to its end; archive its resolved entries");
        let number =
            after(before.entries.iter().filter_map(|entry| entry.observation.number).fold(store.highest, u32::max))?;
        let today = format!("## {}", draft.date);
        let is_today =
            text.as_str().lines().rfind(|line| line.starts_with("## ")).is_some_and(|day| day.starts_with(&today));
        let day = if is_today { String::new() } else { today + "\n\n" };
        let bytes = text.append(&(day + &draft.log_entry(number)))?;
        let mut entries = log::parse(&bytes).entries;
        let is_one_more = entries.len() == before.entries.len() + 1;
        let entry = entries.pop().filter(|entry| is_one_more && entry.observation.number == Some(number));
        let mistake = "the body would be read as another entry, or closes a code fence that is open above";
        written = entry.ok_or_else(|| Error::invalid(mistake).about("body"))?.observation;
        verify(&written, Dialect::Log, draft, bytes.len())?;
        Ok(bytes)
    };
    let location = confine_to(workspace, &store.path, &path)?;
    journal
        .edit_or_create(&location, b"# Skill Observation Log\n", append)
        .with_context(|| format!("cannot add to {path}"))?;
    Ok((written, path))
}

/// What is written has to pass `obs check`, in a Schema store with `--strict`.
fn verify(observation: &Observation, dialect: Dialect, draft: &Draft<'_>, size: usize) -> Result<()> {
    ensure!(size as u64 <= MAX_BYTES, "the file would be larger than the 16 MiB that can be read");
    let problems = checks::observation::check(observation, dialect);
    if let Some(problem) =
        problems.iter().find(|problem| problem.severity == Severity::Error || dialect == Dialect::Schema)
    {
        // A problem's message names its field in backticks.
        let input = problem.message.split('`').nth(1).map(String::from);
        bail!(Error { input, ..Error::invalid(problem.message.clone()) });
    }
    ensure!(
        observation.title.as_deref().map(str::trim) == Some(draft.title.trim()),
        Error::invalid("the title would not be read back as it is").about("title")
    );
    Ok(())
}

fn after(number: u32) -> Result<u32> {
    number.checked_add(1).with_context(|| format!("there is no id after {number}"))
}

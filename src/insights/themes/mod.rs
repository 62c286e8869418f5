//! Themes: what a person objects to, or asks for, in session after session.
//!
//! Friction and plain prompts are [read](load) together, since most corrections are too mild to be found as friction.
//! Each sentence makes [points], remarks are [grouped](grouping) by them, and observations [cover](coverage) some of
//! the groups. The [tables] and [`show`] give the result.

mod coverage;
mod grouping;
mod load;
mod points;
mod remark;
mod sentences;
pub mod show;
pub mod tables;
mod vocabulary;

use anyhow::Result;
use rusqlite::Connection;

use crate::cache::batch::FileId;
use crate::text::secrets::Masker;
use coverage::{Coverage, State, main_points};
use grouping::Group;
pub use load::{ARGUMENTS, Scope};
use points::{Key, Reader};

/// How often something was said, for an observation to record.
pub struct Recurrence {
    /// The theme's ref.
    pub reference: String,
    pub words: String,
    /// The ref of the passage with those words.
    pub passage: String,
    pub times: usize,
    pub sessions: usize,
}

pub fn is_ref(typed: &str) -> bool {
    Key::of_ref(typed).is_some()
}

/// The theme that a theme's ref names. Its words are always masked.
pub fn named(connection: &Connection, typed: &str) -> Result<Option<Recurrence>> {
    let Some(key) = Key::of_ref(typed) else { return Ok(None) };
    with_groups(connection, Scope::default(), &Masker::new(true), |groups| {
        Ok(groups.iter().find(|group| group.key == key).map(Recurrence::of))
    })
}

/// The theme that a passage belongs to: of several, the one that it states, else the strongest.
pub fn of_passage(connection: &Connection, place: (FileId, u32)) -> Result<Option<Recurrence>> {
    let masker = Masker::new(true);
    let Some(remark) = load::remark_at(connection, place, &masker)? else { return Ok(None) };
    let sentences = grouping::sentences(&mut Reader::default(), &remark);
    let points: Vec<_> = sentences.into_iter().flat_map(|sentence| sentence.points).collect();
    if points.is_empty() {
        return Ok(None);
    }
    with_groups(connection, Scope::default(), &masker, |mut groups| {
        groups.retain(|group| points.iter().any(|point| point.key == group.key) && group.recurs());
        let groups = grouping::rank(groups, |_| false);
        let stated = groups.iter().find(|group| group.typical().remark.reference == remark.reference);
        let main = main_points(points.clone(), &[]);
        let strongest = || groups.iter().find(|group| main.iter().any(|point| point.key == group.key));
        Ok(stated.or_else(strongest).map(Recurrence::of))
    })
}

/// The ref of the observation that decides the state of a theme.
pub fn observation_of(connection: &Connection, typed: &str) -> Result<Option<String>> {
    let Some(key) = Key::of_ref(typed) else { return Ok(None) };
    Ok(Coverage::load(connection, None, &Masker::new(true))?.of(key).map(|entry| entry.reference.clone()))
}

impl Recurrence {
    fn of(group: &Group<'_>) -> Self {
        let typical = group.typical();
        Self {
            reference: group.key.reference(),
            words: typical.statement().to_owned(),
            passage: typical.remark.reference.clone(),
            times: group.members.len(),
            sessions: group.sessions(|_| true),
        }
    }
}

/// Gives `read` a group for every point that is made in the scope.
fn with_groups<T>(
    connection: &Connection,
    scope: Scope<'_>,
    masker: &Masker,
    read: impl FnOnce(Vec<Group<'_>>) -> Result<T>,
) -> Result<T> {
    let remarks = load::remarks(connection, scope, masker)?;
    read(grouping::group(&remarks, &grouping::read(&remarks)))
}

/// The groups that are themes: first those that go on after their fix, however seldom, and last the dismissed.
fn listed<'r>(mut groups: Vec<Group<'r>>, coverage: &Coverage) -> Vec<Group<'r>> {
    groups.retain(|group| group.recurs() || coverage.state(group) == State::Relapsed);
    let mut groups = grouping::rank(groups, |group| coverage.of(group.key).is_some());
    groups.sort_by_cached_key(|group| {
        let state = coverage.state(group);
        (state != State::Relapsed, state == State::Dismissed)
    });
    groups
}

//! Which observation deals with which theme. Only a citation counts: of the theme itself, or of a passage in it.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension};

use super::grouping::{Group, Member, sentences};
use super::load::remark_at;
use super::points::{Key, Point, Reader};
use crate::cache::batch::FileId;
use crate::formats::local_time;
use crate::insights::citation::cited_refs;
use crate::records::session::short_ref;
use crate::text::secrets::Masker;

/// An observation that cites a theme.
pub struct Entry {
    pub reference: String,
    status: String,
    closed_on: Option<String>,
    /// Its own, and those of the sessions that it cites.
    projects: Vec<Option<String>>,
    /// Its date and its number.
    age: (Option<String>, Option<i64>),
    pub keys: Vec<Key>,
}

pub struct Coverage {
    /// Oldest first, but those that were superseded before all others.
    pub entries: Vec<Entry>,
    /// For each theme, the last of the entries that cite it.
    deciding: HashMap<Key, usize>,
}

/// How far a theme has been dealt with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Relapsed,
    Unlogged,
    Logged,
    Fixed,
    Dismissed,
}

impl Coverage {
    /// With a project, it leaves out the entries that are neither in that project nor about it.
    pub fn load(connection: &Connection, project: Option<&str>, masker: &Masker) -> Result<Self> {
        let mut select = connection.prepare(include_str!("citing.sql"))?;
        let (mut rows, mut reader, mut entries) = (select.query([])?, Reader::default(), Vec::new());
        while let Some(row) = rows.next()? {
            let texts = [row.get_ref(6)?.as_str()?, row.get_ref(7)?.as_str()?];
            let cited: Vec<&str> = texts.into_iter().flat_map(refs_in).collect();
            if cited.is_empty() {
                continue;
            }
            let mut entry = Entry {
                reference: row.get(0)?,
                status: row.get(1)?,
                closed_on: row.get(2)?,
                projects: vec![row.get(3)?],
                age: (row.get(4)?, row.get(5)?),
                keys: cited.iter().filter_map(|reference| Key::of_ref(reference)).collect(),
            };
            entry.add_passages(connection, &cited, &mut reader, masker)?;
            if !entry.keys.is_empty()
                && (project.is_none() || entry.projects.iter().any(|own| own.as_deref() == project))
            {
                entries.push(entry);
            }
        }
        entries.sort_by_cached_key(|entry| (entry.status != "superseded", entry.age.clone(), entry.reference.clone()));
        let keys =
            entries.iter().enumerate().flat_map(|(index, entry)| entry.keys.iter().map(move |&key| (key, index)));
        Ok(Self { deciding: keys.collect(), entries })
    }

    pub fn of(&self, key: Key) -> Option<&Entry> {
        Some(&self.entries[*self.deciding.get(&key)?])
    }

    /// In how many sessions a theme came up after the day of its fix. `None` if it has no fix with a date.
    pub fn sessions_since_fix(&self, group: &Group<'_>) -> Option<usize> {
        let entry = self.of(group.key)?;
        let (fixed_on, "actioned") = (entry.closed_on.as_ref()?, entry.status.as_str()) else { return None };
        let is_later =
            |member: &Member<'_>| member.remark.time.as_ref().is_some_and(|time| local_time::day(time) > *fixed_on);
        Some(group.sessions(is_later))
    }

    pub fn state(&self, group: &Group<'_>) -> State {
        match self.of(group.key).map(|entry| entry.status.as_str()) {
            None => State::Unlogged,
            Some("declined") => State::Dismissed,
            Some("actioned") if self.sessions_since_fix(group) > Some(0) => State::Relapsed,
            Some("actioned") => State::Fixed,
            Some(_) => State::Logged,
        }
    }
}

impl Entry {
    /// Adds the points of the passages that it cites. A prompt can ask for several things, so one that makes a
    /// point which the entry names is cited for that alone, and one that complains is cited for its complaints.
    fn add_passages(
        &mut self,
        connection: &Connection,
        cited: &[&str],
        reader: &mut Reader,
        masker: &Masker,
    ) -> Result<()> {
        let named = self.keys.clone();
        for reference in cited {
            let Some(place) = place(connection, reference)? else { continue };
            let Some(remark) = remark_at(connection, place, masker)? else { continue };
            let mut project = connection.prepare_cached("SELECT project FROM _sessions WHERE session_id = ?")?;
            self.projects.extend(project.query_row([&remark.session], |row| row.get(0)).optional()?);
            let points = main_points(
                sentences(reader, &remark).into_iter().flat_map(|sentence| sentence.points).collect(),
                &named,
            );
            self.keys.extend(points.iter().map(|point| point.key));
        }
        self.keys.sort_unstable();
        self.keys.dedup();
        Ok(())
    }
}

/// Of a passage's points, those that are named, else its complaints, else all.
pub fn main_points(mut points: Vec<Point>, named: &[Key]) -> Vec<Point> {
    if points.iter().any(|point| named.contains(&point.key)) {
        points.retain(|point| named.contains(&point.key));
    } else if points.iter().any(|point| point.is_complaint) {
        points.retain(|point| point.is_complaint);
    }
    points
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Relapsed => "relapsed",
            Self::Unlogged => "unlogged",
            Self::Logged => "logged",
            Self::Fixed => "fixed",
            Self::Dismissed => "dismissed",
        }
    }
}

/// The words of a text that have the form of a theme's ref or a passage's, with or without `obs show` before them.
fn refs_in(text: &str) -> impl Iterator<Item = &str> {
    let is_edge = |c: char| c.is_whitespace() || "`\"'()[]<>,;*".contains(c);
    let has_place =
        |word: &&str| word.rsplit_once(':').is_some_and(|(_, end)| end.starts_with(|c: char| c.is_ascii_hexdigit()));
    let lines = text
        .lines()
        .filter(|line| line.as_bytes().windows(2).any(|pair| pair[0] == b':' && pair[1].is_ascii_hexdigit()));
    lines.flat_map(move |line| {
        let words = line.split(is_edge).map(|word| word.trim_end_matches(['.', ':', '!', '?', '\\']));
        // Between backticks, a path may have spaces.
        cited_refs(line).filter(|cited| cited.contains(' ')).chain(words).filter(has_place)
    })
}

/// The one line of a transcript that a short ref or a `path:line` means.
fn place(connection: &Connection, reference: &str) -> Result<Option<(FileId, u32)>> {
    let Some((path, line)) = short_ref::split_line(reference) else { return Ok(None) };
    if let [place] = short_ref::resolve(connection, reference)?[..] {
        return Ok(Some(place));
    }
    let file = connection.prepare_cached("SELECT id FROM _files WHERE path = ?")?.query_row([path], |row| row.get(0));
    Ok(file.optional()?.map(|file| (file, line)))
}

#[cfg(test)]
mod tests {
    use super::refs_in;

    #[test]
    fn a_ref_is_found_however_it_is_set_in_a_text() {
        let text =
            "See `obs show my logs/a.jsonl:3`, ab12:4. Note: (obs show theme:00ff00ff00) {\"seen\":\"cd34/e5:6\"}";
        assert_eq!(
            Vec::from_iter(refs_in(text)),
            ["my logs/a.jsonl:3", "logs/a.jsonl:3", "ab12:4", "theme:00ff00ff00", "cd34/e5:6"]
        );
    }
}

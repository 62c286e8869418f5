//! The edits that added any of some lines.

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rusqlite::Connection;

use crate::formats::path_text::is_absolute;

pub struct Edit {
    /// Its row in `_facts`.
    pub fact: i64,
    pub session: String,
    pub turn: Option<u32>,
    pub project: Option<String>,
    /// The session's folder, and the top of its clone.
    pub cwd: Option<String>,
    pub top: Option<String>,
    /// In seconds since 1970. An edit without a time counts as earlier than every commit.
    pub time: i64,
    /// The file's name in the session's project, and its absolute path where that is known.
    file: String,
    pub absolute: String,
    /// Those of the wanted lines that it added.
    pub lines: HashSet<u64>,
}

impl Edit {
    /// One call can edit several files.
    pub fn key(&self) -> (i64, &str) {
        (self.fact, &self.file)
    }

    /// Whether it changed the file that has this path from the top of its repository. A session that ran in a
    /// subfolder on another machine has no known top, so its absolute path is compared too.
    pub fn is_of(&self, file: &str) -> bool {
        let is_long_enough = file.contains('/') || is_absolute(&self.file);
        self.file == file
            || (is_long_enough && self.absolute.strip_suffix(file).is_some_and(|above| above.ends_with('/')))
    }
}

/// The edits, oldest first, and for each line's hash the places of those that added it.
pub struct Edits {
    pub all: Vec<Edit>,
    by_line: HashMap<u64, Vec<usize>>,
}

impl Edits {
    pub fn adding(connection: &Connection, wanted: &HashSet<u64>) -> Result<Self> {
        let mut select = connection.prepare_cached(include_str!("sql/edits.sql"))?;
        let mut time_of =
            connection.prepare_cached("SELECT coalesce(unixepoch(time), 0), line FROM _facts WHERE id = ?")?;
        let (mut rows, mut found) = (select.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let hashes = row.get_ref(0)?.as_blob()?.as_chunks().0.iter().map(|bytes| u64::from_le_bytes(*bytes));
            let lines: HashSet<u64> = hashes.filter(|hash| wanted.contains(hash)).collect();
            if lines.is_empty() {
                continue;
            }
            let (fact, file, top): (i64, String, Option<String>) = (row.get(1)?, row.get(2)?, row.get(3)?);
            let absolute = match &top {
                Some(top) if !is_absolute(&file) => format!("{}/{file}", top.replace('\\', "/")),
                _ => file.clone(),
            };
            let (time, line): (i64, u32) = time_of.query_row([fact], |row| row.try_into())?;
            let (project, session, cwd) = (row.get(4)?, row.get(5)?, row.get(6)?);
            found.push((
                line,
                Edit { fact, turn: row.get(7)?, session, project, cwd, top, time, file, absolute, lines },
            ));
        }
        // Rows are in the order of syncs, which must make no difference.
        found.sort_by(|(a_line, a), (b_line, b)| {
            (a.time, &a.session, a_line, &a.file).cmp(&(b.time, &b.session, b_line, &b.file))
        });
        let all: Vec<Edit> = found.into_iter().map(|(_, edit)| edit).collect();
        let mut by_line: HashMap<u64, Vec<usize>> = HashMap::default();
        for (place, edit) in all.iter().enumerate() {
            edit.lines.iter().for_each(|hash| by_line.entry(*hash).or_default().push(place));
        }
        Ok(Self { all, by_line })
    }

    /// The edits that added a line, oldest first.
    pub fn of_line(&self, hash: u64) -> impl Iterator<Item = &Edit> {
        self.by_line.get(&hash).into_iter().flatten().map(|&place| &self.all[place])
    }
}

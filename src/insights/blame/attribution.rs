//! Deciding which edit wrote each line of a file. A wrong session is worse than none, so the less a line
//! says by itself, the more its neighbours have to agree.

use foldhash::{HashMap, HashSet};

use super::edits::{Edit, Edits};
use super::git::Committed;
use super::repositories::Repositories;
use crate::records::session::changes::line_hash;

/// A line of this many characters is rarely written twice by chance.
const LONG: usize = 30;
/// A shorter line tells nothing, even if the file has it only once.
const SHORT: usize = 10;
/// How many lines away a line's neighbours are looked for.
const REACH: usize = 6;
/// A shorter neighbour is too common to show that an edit wrote the lines around it.
const MIN_SUPPORTING_LENGTH: usize = 20;
/// One shared neighbour may be an idiom that two files have in common.
const MIN_SUPPORT_FOR_A_MOVE: usize = 2;

pub struct Line<'a> {
    hash: u64,
    length: usize,
    /// `None` if it is not committed.
    commit: Option<&'a Committed>,
}

impl<'a> Line<'a> {
    pub fn new(text: &str, commit: Option<&'a Committed>) -> Self {
        Self { hash: line_hash(text), length: text.trim().chars().count(), commit }
    }

    fn authored(&self) -> i64 {
        self.commit.map_or(i64::MAX, |commit| commit.authored)
    }

    fn committed(&self) -> i64 {
        self.commit.map_or(i64::MAX, |commit| commit.committed.max(commit.authored))
    }
}

/// A file's lines, and where the file is.
pub struct File<'a> {
    pub lines: Vec<Line<'a>>,
    /// Its path from the top of its repository, and from the workspace, which may once have been a repository itself.
    pub paths: Vec<&'a str>,
    /// The name of that repository.
    pub project: Option<&'a str>,
}

/// For each line, the edit that wrote it.
pub fn attribute<'e>(file: &File<'_>, edits: &'e Edits, repositories: &mut Repositories) -> Vec<Option<&'e Edit>> {
    let mut occurrences: HashMap<u64, Vec<i64>> = HashMap::default();
    file.lines.iter().for_each(|line| occurrences.entry(line.hash).or_default().push(line.authored()));
    occurrences.values_mut().for_each(|times| times.sort_unstable());
    let mut judge = Judge { file, edits, occurrences, unrelated: HashSet::default() };
    // Every repository shares some line with the file, so git is asked only about those that would get credit.
    loop {
        let found = judge.all_lines();
        let credited: HashMap<_, &Edit> = found.iter().flatten().map(|edit| (edit.key(), *edit)).collect();
        let unrelated: HashSet<_> =
            credited.values().filter(|edit| repositories.is_unrelated(edit)).map(|edit| &edit.top).collect();
        if unrelated.is_empty() {
            return found;
        }
        let of_those = edits.all.iter().filter(|edit| unrelated.contains(&edit.top) && repositories.is_unrelated(edit));
        judge.unrelated.extend(of_those.map(Edit::key));
    }
}

struct Judge<'a, 'e> {
    file: &'a File<'a>,
    edits: &'e Edits,
    /// For each text, when each line that has it was first committed, in order. A rebase keeps these times.
    occurrences: HashMap<u64, Vec<i64>>,
    /// The edits that were made in a different repository.
    unrelated: HashSet<(i64, &'e str)>,
}

impl<'e> Judge<'_, 'e> {
    fn all_lines(&self) -> Vec<Option<&'e Edit>> {
        let telling =
            |at| if self.is_telling(at) { self.in_this_file(at).or_else(|| self.moved_here(at)) } else { None };
        let found: Vec<Option<&Edit>> = (0..self.file.lines.len()).map(telling).collect();
        (0..found.len())
            .map(|at| if self.is_telling(at) { found[at] } else { self.by_neighbours(at, &found) })
            .collect()
    }

    fn is_telling(&self, at: usize) -> bool {
        let line = &self.file.lines[at];
        line.length >= LONG || (line.length >= SHORT && !self.is_repeated(line))
    }

    fn is_repeated(&self, line: &Line<'_>) -> bool {
        self.occurrences[&line.hash].len() > 1
    }

    /// The edits that added a line's text in time for its commit. One that came in time for an earlier commit of
    /// the same text elsewhere in the file wrote that line, and this one is somebody's copy. One that came after the
    /// commit was first made may have been squashed into it, unless a later commit has the text too.
    fn candidates(&self, line: &Line<'_>) -> impl Iterator<Item = &'e Edit> {
        let (times, authored, committed) = (&self.occurrences[&line.hash], line.authored(), line.committed());
        let earlier = times[..times.partition_point(|&time| time < authored)].last().copied();
        let latest = times.last().copied();
        let is_in_time = move |time| time <= authored || (time <= committed && Some(time) > latest);
        let related = self.edits.of_line(line.hash).filter(|edit| !self.unrelated.contains(&edit.key()));
        related.filter(move |edit| is_in_time(edit.time) && Some(edit.time) > earlier)
    }

    /// The latest edit of this file that added the line. After a rebase, one from before the commit was first
    /// made comes before any since.
    fn in_this_file(&self, at: usize) -> Option<&'e Edit> {
        let line = &self.file.lines[at];
        let is_of_file = |edit: &&Edit| {
            self.file.paths.iter().any(|path| edit.is_of(path))
                || line.commit.is_some_and(|commit| edit.is_of(&commit.file))
        };
        // Another project may be a clone under another name, or only have a file of the same name.
        let is_credible = |edit: &&Edit| line.length >= LONG || self.is_in_project(edit) || self.support(at, edit) > 0;
        self.candidates(line).filter(is_of_file).filter(is_credible).max_by_key(|edit| {
            let is_supported = self.is_repeated(line) && self.support(at, edit) > 0;
            (is_supported, line.commit.is_none_or(|commit| edit.time <= commit.authored))
        })
    }

    /// The latest edit of another file that added the line together with several of its neighbours.
    fn moved_here(&self, at: usize) -> Option<&'e Edit> {
        let line = &self.file.lines[at];
        self.candidates(line)
            .filter(|edit| self.is_in_project(edit) && self.support(at, edit) >= MIN_SUPPORT_FOR_A_MOVE)
            .last()
    }

    /// A line that tells nothing goes with the nearest telling lines of its commit: with both if they agree,
    /// else with one whose edit added such a line too.
    fn by_neighbours(&self, at: usize, found: &[Option<&'e Edit>]) -> Option<&'e Edit> {
        let nearest =
            |way: isize| self.neighbours(at, way).find(|&other| self.is_telling(other)).and_then(|other| found[other]);
        let (above, below) = (nearest(-1), nearest(1));
        let added_it = |edit: &&Edit| edit.lines.contains(&self.file.lines[at].hash);
        let is_surrounded = above.zip(below).is_some_and(|(above, below)| above.session == below.session);
        above.filter(added_it).or(below.filter(added_it)).or(above.filter(|_| is_surrounded))
    }

    /// How many long lines of other texts around this one the edit added too.
    fn support(&self, at: usize, edit: &Edit) -> usize {
        let around = self.neighbours(at, -1).chain(self.neighbours(at, 1)).map(|other| &self.file.lines[other]);
        let own = self.file.lines[at].hash;
        around
            .filter(|line| line.length >= MIN_SUPPORTING_LENGTH && line.hash != own && edit.lines.contains(&line.hash))
            .count()
    }

    /// The lines above or below, nearest first, as far as they are of the same commit.
    fn neighbours(&self, at: usize, way: isize) -> impl Iterator<Item = usize> {
        let lines = &self.file.lines;
        let hash = |at: usize| lines.get(at).map(|line| line.commit.map(|commit| &commit.hash));
        let places = std::iter::successors(at.checked_add_signed(way), move |other| other.checked_add_signed(way));
        places.take(REACH).take_while(move |&other| hash(other) == hash(at))
    }

    fn is_in_project(&self, edit: &Edit) -> bool {
        edit.project.as_deref() == self.file.project
    }
}

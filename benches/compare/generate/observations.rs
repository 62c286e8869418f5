//! Stores of observations in the three dialects. Old entries are mostly closed and archived, and
//! one in fifty restates an earlier one.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::skills::Skill;
use super::{RARE_WORD, Shape, Words, has_rare_word, moment, put};

const AREAS: [&str; 10] = ["gates", "review", "tests", "docs", "release", "planning", "hooks", "build", "data", "ui"];

/// What was written, for the benchmarks to check against.
#[derive(Default)]
pub struct Notes {
    pub count: usize,
    /// The paths of the open one-file records.
    pub open: Vec<String>,
    /// The ids of an observation and of the open one that restates it.
    pub restatements: Vec<[String; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Schema,
    Observer,
    Log,
}

#[derive(Clone)]
struct Note<'a> {
    number: usize,
    title: String,
    status: &'static str,
    date: Date,
    resolved: Option<Date>,
    skill: &'a Skill,
    /// The issue, the suggested improvement and the principle.
    paragraphs: [String; 3],
}

pub fn write(root: &Path, words: &mut Words, shape: Shape, skills: &[Skill]) -> Result<Notes> {
    let total = shape.observations;
    let (schema, log) = if shape.every_dialect { (total / 2, total / 100) } else { (0, 0) };
    // A log keeps many entries in one file. Pages to be targets bring the files back up to the records.
    let pages: Vec<String> =
        (0..log.saturating_sub(13).max(3)).map(|page| format!("docs/{}-{page}.md", words.name())).collect();
    for page in &pages {
        put(root, page, &format!("# {}\n\n{}\n", words.title(), words.paragraph(5..15)))?;
    }
    let mut writer = Writer { root, words, skills, pages, notes: Notes { count: total, ..Notes::default() } };
    writer.store("skill-observations", Dialect::Schema, schema)?;
    writer.store(".claude/skill-observations", Dialect::Observer, total - schema - log)?;
    writer.store("tools/skill-observations", Dialect::Log, log)?;
    Ok(writer.notes)
}

struct Writer<'a> {
    root: &'a Path,
    words: &'a mut Words,
    skills: &'a [Skill],
    pages: Vec<String>,
    notes: Notes,
}

impl<'a> Writer<'a> {
    fn store(&mut self, store: &str, dialect: Dialect, count: usize) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let today = day(Timestamp::now());
        put(self.root, &format!("{store}/last-review-date.txt"), &format!("{}\n", today - 7.days()))?;
        let mut log = String::from("# Skill Observation Log\n");
        for note in self.drafts(dialect, count, today) {
            if dialect == Dialect::Log {
                log += &self.entry(&note)?;
                continue;
            }
            let folder =
                if note.resolved.is_some_and(|resolved| resolved < today - 14.days()) { "archive/" } else { "" };
            let path = format!("{store}/observation-log/{folder}{:04}-{}.md", note.number, self.words.slug());
            put(self.root, &path, &format!("---\n{}---\n\n{}", self.header(dialect, &note)?, body(&note)))?;
            if note.status == "open" {
                self.notes.open.push(path);
            }
        }
        if dialect == Dialect::Log { put(self.root, &format!("{store}/log.md"), &log) } else { Ok(()) }
    }

    fn drafts(&mut self, dialect: Dialect, count: usize, today: Date) -> Vec<Note<'a>> {
        let mut notes: Vec<Note> = Vec::new();
        for index in 0..count {
            let mut note = self.draft(dialect, index + 1, day(moment(index, count)), today);
            let earlier = (index % 50 == 49).then(|| &notes[self.words.random.usize(..index)]);
            if let Some(earlier) = earlier.filter(|earlier| ["open", "actioned", "declined"].contains(&earlier.status))
            {
                note.title = self.words.reworded(&earlier.title);
                note.paragraphs = earlier.paragraphs.each_ref().map(|text| self.words.reworded(text));
                (note.skill, note.status, note.resolved) = (earlier.skill, "open", None);
                self.notes.restatements.push([earlier.number, note.number].map(|number| format!("{number:04}")));
            }
            notes.push(note);
        }
        for note in notes.iter_mut().filter(|note| dialect != Dialect::Log && has_rare_word(note.number, count)) {
            note.paragraphs[0] += &format!(" The {RARE_WORD} again.");
        }
        notes
    }

    fn draft(&mut self, dialect: Dialect, number: usize, date: Date, today: Date) -> Note<'a> {
        let words = &mut *self.words;
        let closed_on = date + words.random.i64(0..30).days();
        let status = match words.random.usize(..100) {
            _ if closed_on > today => "open",
            0..55 => "actioned",
            55..68 => "declined",
            68..73 if dialect != Dialect::Log => "superseded",
            73..76 if dialect != Dialect::Log => "parked",
            _ => "open",
        };
        Note {
            number,
            title: words.title(),
            status,
            date,
            resolved: (!["open", "parked"].contains(&status)).then_some(closed_on),
            skill: words.zipf(self.skills),
            paragraphs: [words.paragraph(3..12), words.paragraph(2..8), words.paragraph(1..3)],
        }
    }

    fn header(&mut self, dialect: Dialect, note: &Note) -> Result<String> {
        let Note { number, title, status, date, skill, .. } = note;
        let words = &mut *self.words;
        let page = words.zipf(&self.pages);
        let (mut header, quote) = if dialect == Dialect::Schema {
            let area = words.zipf(&AREAS);
            (format!("id: \"{number:04}\"\ntarget:\n  - {}\n  - {page}\narea: {area}\n", skill.path), "\"")
        } else {
            let (kind, area) = (words.zipf(&["open-source", "internal"]), words.slug());
            (format!("id: {number}\ntype: {kind}\nskill: [{}]\ntarget_file: [{page}]\narea: {area}\n", skill.name), "")
        };
        writeln!(header, "title: \"{title}\"\nstatus: {status}\ndate: {quote}{date}{quote}")?;
        writeln!(
            header,
            "siblings_checked: \"{}\"",
            words.zipf(&["none", "the .codex copy is the same", "the .codex copy differs"])
        )?;
        writeln!(header, "session_context: \"{}\"", words.phrase(6..16))?;
        if words.one_in(20) {
            writeln!(header, "proposes_skill: [{}-helper]", words.name())?;
        }
        if *status == "parked" {
            writeln!(header, "parked_until: release {}.0 ships", words.random.usize(2..9))?;
        }
        if let Some(resolved) = note.resolved {
            writeln!(header, "resolved: {quote}{resolved}{quote}\nresolution: \"{}\"", words.phrase(5..14))?;
        }
        Ok(header)
    }

    fn entry(&mut self, note: &Note) -> Result<String> {
        let Note { number, title, date, skill, .. } = note;
        let mut entry = format!("\n### Observation {number}: {title}\n\n**Status:** {}", note.status.to_uppercase());
        if let Some(resolved) = note.resolved {
            write!(entry, " ({resolved}) — {}", self.words.phrase(5..14))?;
        }
        writeln!(entry, "\n**Date:** {date}\n**Session context:** {}", self.words.phrase(6..16))?;
        writeln!(
            entry,
            "**Skill:** {}\n**Type:** open-source\n**Phase/Area:** {}\n",
            skill.name,
            self.words.zipf(&AREAS)
        )?;
        Ok(entry + &body(note))
    }
}

fn body(note: &Note) -> String {
    let [issue, improvement, principle] = &note.paragraphs;
    format!("**Issue:** {issue}\n\n**Suggested improvement:** {improvement}\n\n**Principle:** {principle}\n")
}

fn day(time: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(time).date()
}

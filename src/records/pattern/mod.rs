//! Pattern logs as rows: one for each record.

pub mod files;
pub mod show;

use anyhow::Result;
use rusqlite::{Connection, params};

use crate::cache::batch::{Batch, row};
use crate::cache::kind::{IndexedText, LineReader, Part, Reader, RecordKind, Source};
use crate::formats::jsonl::{self, Time};
use crate::formats::pattern::{self, Pattern};
use crate::formats::skill_key;
use crate::records::Class;
use crate::workspace::Entry;
pub use files::{LOOKS_FOR, is_usual_folder};

pub struct Patterns;

impl RecordKind for Patterns {
    fn reader(&self, _: &Entry) -> Reader {
        Reader::Lines(reader)
    }

    fn forget(&self) -> Vec<&'static str> {
        vec!["DELETE FROM _patterns WHERE file = ?1 AND line >= ?2"]
    }

    fn indexed_texts(&self, connection: &Connection, part: Part, each: IndexedText<'_>) -> Result<()> {
        let mut select = connection.prepare_cached(include_str!("sql/indexed_texts.sql"))?;
        let mut rows = select.query(params![part.file, part.from_line])?;
        while let Some(row) = rows.next()? {
            each(row.get(0)?, &[], &[&pattern::search_text(row.get_ref(1)?.as_str()?)])?;
        }
        Ok(())
    }
}

fn reader<'a>(source: &'a Source<'a>, _state: Option<&str>) -> Box<dyn LineReader + 'a> {
    Box::new(LogReader { source, file_category: pattern::file_category(source.entry.name()) })
}

struct LogReader<'a> {
    source: &'a Source<'a>,
    file_category: &'a str,
}

impl LineReader for LogReader<'_> {
    fn line(&mut self, number: u32, bytes: &[u8], terminated: bool, batch: &mut Batch) {
        let (mut problems, mut nth) = (Vec::new(), 0);
        let damage = jsonl::read_line(number, bytes, terminated, |record| {
            nth += 1;
            self.store(&pattern::parse(record, self.file_category, number, &mut problems), number, nth, batch);
            problems.drain(..).for_each(|problem| batch.problem(&problem));
        });
        damage.into_iter().for_each(|problem| batch.problem(&problem.in_file(&self.source.entry.path)));
    }
}

impl LogReader<'_> {
    fn store(&self, pattern: &Pattern<'_>, line: u32, nth: u32, batch: &mut Batch) {
        let data = jsonl::replace_surrogates(pattern.data.raw());
        let id = batch.document(Class::Pattern.into(), &pattern::search_text(&data));
        let [kind, skill] = match &*pattern.category {
            "feedback" => pattern.data.pick(["type", "skillName"]).map(jsonl::Json::name),
            _ => [None, None],
        };
        let path = &self.source.entry.path;
        let stem = path.strip_prefix(".planning/patterns/").and_then(|name| name.strip_suffix(".jsonl"));
        let has_usual_ref = nth == 1 && stem == Some(&pattern.category);
        row!(
            batch,
            include_str!("sql/insert_pattern.sql"),
            id,
            self.source.file,
            line,
            &(!has_usual_ref).then(|| jsonl::reference(path, line, nth)),
            &*pattern.category,
            &pattern.time.map(Time::text),
            pattern.session_id.as_deref(),
            pattern.intact,
            kind.as_deref(),
            &skill.and_then(|skill| skill_key(&skill)),
            &*data,
        );
    }
}

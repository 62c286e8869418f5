//! How well search ranks: the mean reciprocal rank of the first right answer in the top ten
//! (MRR@10), beside plain FTS5 BM25 on the same records. `tests/ranking.rs` runs it too, so it uses
//! nothing else of the benchmarks.

mod fixture;

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rusqlite::Connection;
use serde::Deserialize;

use fixture::Record;

pub const TARGET: f64 = 0.9;

/// For each sort of query, the names of the right records by query.
type Queries = BTreeMap<String, BTreeMap<String, Vec<String>>>;

pub struct Ranking {
    answers: Vec<Answer>,
}

struct Answer {
    sort: String,
    query: String,
    /// Reciprocal ranks, 0 when no right record is in the top ten.
    ours: f64,
    plain: f64,
    /// What `obs` put first.
    first: Option<String>,
}

impl Ranking {
    pub fn measure(binary: &Path) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let records = fixture::write(&scratch.path().join("workspace"))?;
        let plain = plain_index(&records)?;
        let mut answers = Vec::new();
        for (sort, queries) in toml::from_str::<Queries>(include_str!("queries.toml"))? {
            for (query, right) in queries {
                let is_known = |name| records.iter().any(|record| &record.name == name);
                ensure!(right.iter().all(is_known), "an answer to `{query}` is no record");
                let found = search(binary, scratch.path(), &records, &query)?;
                let (ours, plain) =
                    (reciprocal_rank(&found, &right), reciprocal_rank(&plain_search(&plain, &query)?, &right));
                answers.push(Answer { sort: sort.clone(), query, ours, plain, first: found.into_iter().next() });
            }
        }
        Ok(Self { answers })
    }

    pub fn score(&self) -> f64 {
        mean(&self.answers, |answer| answer.ours)
    }
}

impl fmt::Display for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "## Ranking: MRR@10 on model-labelled queries\n")?;
        writeln!(out, "| Queries | Count | obs | Plain FTS5 BM25 |\n|---|---|---|---|")?;
        let sorts = self.answers.chunk_by(|a, b| a.sort == b.sort).map(|answers| (answers[0].sort.as_str(), answers));
        for (sort, answers) in sorts.chain([("**all**", &self.answers[..])]) {
            let (ours, plain) = (mean(answers, |answer| answer.ours), mean(answers, |answer| answer.plain));
            writeln!(out, "| {sort} | {} | {ours:.3} | {plain:.3} |", answers.len())?;
        }
        writeln!(out, "\nTarget {TARGET}: {}.\n", if self.score() >= TARGET { "met" } else { "**missed**" })?;
        for Answer { query, ours, first, .. } in self.answers.iter().filter(|answer| answer.ours < 1.0) {
            writeln!(out, "- `{query}` scores {ours:.2}; first is {}", first.as_deref().unwrap_or("nothing"))?;
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Hit {
    r#ref: String,
    session_id: Option<String>,
}

/// The names of the top ten.
fn search(binary: &Path, scratch: &Path, records: &[Record], query: &str) -> Result<Vec<String>> {
    let mut command = Command::new(binary);
    command.arg("-C").arg(scratch.join("workspace")).env("OBS_CACHE", scratch.join("cache.db"));
    command.env("XDG_CONFIG_HOME", scratch).args(["search", "--format", "json", "--limit", "10", "--", query]);
    let output = command.output()?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "`{query}`: {}", String::from_utf8_lossy(&output.stderr));
    let name = |hit: Hit| {
        let reference = hit.session_id.map_or(hit.r#ref, |id| format!("session:{id}"));
        records.iter().find(|record| record.reference == reference).map_or(reference, |record| record.name.clone())
    };
    Ok(serde_json::from_slice::<Vec<Hit>>(&output.stdout)?.into_iter().map(name).collect())
}

fn plain_index(records: &[Record]) -> Result<Connection> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch("CREATE VIRTUAL TABLE records USING fts5(name UNINDEXED, text)")?;
    for record in records {
        connection.execute("INSERT INTO records VALUES (?, ?)", [&record.name, &record.text])?;
    }
    Ok(connection)
}

/// Each word is quoted, or most of the queries would be syntax errors. A final `*` stays a prefix.
fn plain_search(index: &Connection, query: &str) -> Result<Vec<String>> {
    let quote = |word: &str| word.strip_suffix('*').map_or(format!("\"{word}\""), |stem| format!("\"{stem}\"*"));
    let words: Vec<String> = query.split_whitespace().map(quote).collect();
    let mut select = index.prepare("SELECT name FROM records(?) ORDER BY bm25(records), rowid LIMIT 10")?;
    Ok(select.query_map([words.join(" ")], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

fn reciprocal_rank(found: &[String], right: &[String]) -> f64 {
    found.iter().position(|name| right.contains(name)).map_or(0.0, |index| 1.0 / (index + 1) as f64)
}

fn mean(answers: &[Answer], score: fn(&Answer) -> f64) -> f64 {
    answers.iter().map(score).sum::<f64>() / answers.len() as f64
}

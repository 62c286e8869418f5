//! `kill -9` at seeded points of builds, syncs and writes. After each kill, every file has to be as
//! it was or as the finished command leaves it, and the next run has to equal a rebuilt cache.

mod files;
mod keeping;
mod scenarios;

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use rusqlite::Connection;
use rusqlite::types::Value;

use crate::generate::{self, COMMON_WORD, Shape};
use crate::measure::Contender;
use crate::obs::Obs;
use crate::{Bench, table};
use files::Files;
use scenarios::Scenario;

const KILLS: usize = 200;

pub fn run(bench: &Bench) -> Result<()> {
    // Its size does not follow `--scale`, which sets the number of kills instead.
    let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join("soak"))?;
    let notes = generate::workspace(&obs.workspace, Shape::LARGE.scaled(0.02))?;
    let pristine = Files::read(&obs.workspace)?;
    let scenarios = scenarios::all(&notes, &pristine)?;
    let kills = generate::scaled(KILLS, bench.scale).div_ceil(scenarios.len());
    let mut random = Rng::with_seed(9);

    let columns = ["Killed during", "Kills", "Files untouched", "Partly or wholly written", "Temporary files left"];
    table::start("Soak", &columns);
    for scenario in &scenarios {
        let tally = soak(&obs, &pristine, scenario, kills, &mut random)
            .with_context(|| format!("{} (see {})", scenario.name, obs.workspace.display()))?;
        tally.print(scenario.name, kills);
    }
    keeping::soak(bench, kills, &mut random)?.print("`keep`", kills);
    let total = kills * (scenarios.len() + 1);
    println!("\n{total} kills: no file was damaged, and every next run finished the work.");
    Ok(())
}

#[derive(Default)]
struct Tally {
    /// Kills that came after a file had changed.
    written: usize,
    left_over: usize,
}

impl Tally {
    fn print(&self, name: &str, kills: usize) {
        let figures = [kills, kills - self.written, self.written, self.left_over].map(|figure| figure.to_string());
        table::row(&[name, &figures[0], &figures[1], &figures[2], &figures[3]]);
    }
}

fn soak(obs: &Obs, pristine: &Files, scenario: &Scenario, kills: usize, random: &mut Rng) -> Result<Tally> {
    let args: Vec<&str> = scenario.args.iter().map(String::as_str).collect();
    let prepare = || {
        pristine.restore(&obs.workspace)?;
        obs.index().run()?;
        (scenario.prepare)(obs, pristine)
    };
    prepare()?;
    let before = Files::read(&obs.workspace)?;
    let mut span = Contender::new(obs.command(&args)).run()?.time;
    let finished = Files::read(&obs.workspace)?;

    let mut tally = Tally::default();
    for _ in 0..kills {
        let delay = loop {
            prepare()?;
            let delay = span.mul_f64(random.f64());
            if kill_after(obs, &args, delay)? {
                break delay;
            }
            // It had ended already, which is no kill. The one timed run may have been a slow one.
            span = span.mul_f64(0.95);
        };
        let after = Files::read(&obs.workspace)?;
        let verified = after.verify(&before, &finished).and_then(|left_over| verify_cache(obs).map(|()| left_over));
        tally.left_over += verified.with_context(|| format!("killed after {delay:?}"))?;
        tally.written += usize::from(after != before);
        // Whatever the killed command held or left behind must not stand in the way of the next.
        if after.has_same_records(&before) {
            Contender::new(obs.command(&args)).run().context("running it again after the kill")?;
        }
    }
    Ok(tally)
}

/// Returns whether the command was still running.
fn kill_after(obs: &Obs, args: &[&str], delay: Duration) -> Result<bool> {
    let mut child = obs.command(args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    std::thread::sleep(delay);
    child.kill()?;
    Ok(child.wait()?.code().is_none())
}

fn verify_cache(obs: &Obs) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let answers = |cache: &Path| -> Result<_> {
        let mut search = obs.command(&["search", COMMON_WORD, "--limit", "100000", "--format", "jsonl"]);
        search.env("OBS_CACHE", cache);
        Ok((Contender::new(search).run()?.output, public_rows(cache)?))
    };
    let ((hits, rows), (rebuilt_hits, rebuilt_rows)) =
        (answers(&obs.cache())?, answers(&scratch.path().join("new.db"))?);
    let difference = rows.iter().zip(&rebuilt_rows).find(|(ours, rebuilt)| ours != rebuilt);
    ensure!(rows == rebuilt_rows, "the cache differs from a rebuilt one, first at {difference:?}");
    ensure!(hits == rebuilt_hits, "a search differs from one on a rebuilt cache");
    Ok(())
}

/// Every row of every public table, sorted, from a cache that passes SQLite's own check.
fn public_rows(cache: &Path) -> Result<Vec<String>> {
    let connection = Connection::open(cache)?;
    let integrity: String = connection.query_row("PRAGMA integrity_check", [], |row| row.get(0))?;
    ensure!(integrity == "ok", "the cache is damaged: {integrity}");
    let mut tables = connection.prepare(
        "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'",
    )?;
    let mut rows = Vec::new();
    for table in tables.query_map([], |row| row.get::<_, String>(0))? {
        let table = table?;
        let mut select = connection.prepare(&format!("SELECT * FROM {table}"))?;
        let width = select.column_count();
        for cells in
            select.query_map([], |row| (0..width).map(|index| row.get(index)).collect::<Result<Vec<Value>, _>>())?
        {
            rows.push(format!("{table}: {:?}", cells?));
        }
    }
    rows.sort();
    Ok(rows)
}

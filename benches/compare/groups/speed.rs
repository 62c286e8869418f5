//! Search, SQL, builds and syncs on the large workspace, each beside the tool that a person would
//! use in its place. Every `obs` but the `--no-sync` lookup checks the files for changes first.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::generate::{self, COMMON_WORD, Notes, RARE_WORD, Shape};
use crate::measure::{self, Contender, QUICK, Run, SLOW, Size, agree, race};
use crate::obs::{Obs, column, rows};
use crate::peers::{Databases, Ripgrep};
use crate::{Bench, baselines, table};

pub fn run(bench: &Bench) -> Result<()> {
    let (ripgrep, databases) = (Ripgrep::install(&bench.folder)?, Databases::install(&bench.folder)?);
    let (usual, _) = bench.workspace("usual", Shape::USUAL)?;
    let (large, notes) = bench.workspace("large", Shape::LARGE)?;
    let sources = Size::of(&large.workspace)?;

    table::start_targets(&format!("The large workspace: {sources}"));
    table::memory(large.build_memory()?, 200.0);
    table::cache_size("Cache size", Size::of(&large.cache_folder())?, sources, 2.5);
    short_lines(bench)?;
    builds(&large, &usual, &databases)?;
    measure::wait_for_disk()?;
    searches(&large, &ripgrep)?;
    sessions_per_skill(&large, &databases)?;
    lookup(&large, &databases)?;
    let idle = idle_sync(&large, sources)?;
    edit(&large, &notes, &idle)?;
    append(&large, &idle)?;
    println!("\nPeers: {}, {}.", ripgrep.version()?, databases.versions()?);
    Ok(())
}

/// A pattern costs a row and its index entries however short its line is.
fn short_lines(bench: &Bench) -> Result<()> {
    let (obs, _) = bench.workspace("short-lines", Shape::LARGE.without_checksums())?;
    obs.index().run()?;
    let [cache, sources] = [Size::of(&obs.cache_folder())?, Size::of(&obs.workspace)?];
    table::cache_size("The same, with no checksums in the pattern logs", cache, sources, 2.5);
    Ok(())
}

fn builds(large: &Obs, usual: &Obs, databases: &Databases) -> Result<()> {
    let folder = large.beside("sqlite-utils");
    let loaded = folder.join("loaded.db");
    let load = databases.sqlite_utils(&large.workspace, &loaded).after(|| measure::empty_folder(&folder));
    let [ours, theirs, tenth] = race(SLOW, [large.cold_build(), load, usual.cold_build()])?;
    for table in ["observations", "traces", "skills", "patterns"] {
        let count = format!("SELECT count(*) AS records FROM {table}");
        agree(table, large.rows(&["query", &count])?, rows(&databases.sqlite3(&loaded, &count).run()?.output)?)?;
    }
    table::ratio("Cold build", &ours, "sqlite-utils", &theirs, 0.5);
    table::ratio("Ten times the data", &ours, "the usual workspace", &tenth, 12.0);
    Ok(())
}

fn searches(obs: &Obs, ripgrep: &Ripgrep) -> Result<()> {
    let search = |word| race(QUICK, [obs.json(&["search", word]), ripgrep.search(&obs.workspace, word)]);

    let [ours, theirs] = search(RARE_WORD)?;
    let found = column(&rows(&ours.output)?, "path")?;
    agree("the number of hits", found.len(), theirs.output.lines().count())?;
    agree("the files with the rare word", BTreeSet::from_iter(found), Ripgrep::paths(&theirs.output))?;
    table::ratio("Search for a rare word", &ours, "`rg -i --hidden`", &theirs, 0.5);

    let [ours, theirs] = search(COMMON_WORD)?;
    let (found, matching) = (column(&rows(&ours.output)?, "path")?, Ripgrep::paths(&theirs.output));
    ensure!(found.len() == 20 && found.iter().all(|path| matching.contains(path)), "wrong hits: {found:?}");
    table::ratio("Search for a common word, top 20 ranked", &ours, "`rg -i --hidden`", &theirs, 1.0);
    Ok(())
}

fn sessions_per_skill(obs: &Obs, databases: &Databases) -> Result<()> {
    let on_cache =
        "SELECT skill, count(*) AS sessions FROM session_skills GROUP BY skill ORDER BY sessions DESC, skill";
    // Naming the two fields spares DuckDB from sampling the file and from building the others.
    let on_files = "
        SELECT skill, count(DISTINCT id) AS sessions
        FROM (SELECT data.sessionId AS id, unnest(data.activeSkills) AS skill
              FROM read_ndjson('.planning/patterns/sessions.jsonl',
                               columns = {data: 'STRUCT(sessionId VARCHAR, activeSkills VARCHAR[])'}))
        GROUP BY skill ORDER BY sessions DESC, skill";
    let [ours, theirs] = race(QUICK, [obs.json(&["query", on_cache]), databases.duckdb(&obs.workspace, on_files)])?;
    agree("sessions per skill", rows(&ours.output)?, rows(&theirs.output)?)?;
    table::ratio("Sessions per skill, by SQL", &ours, "DuckDB on the JSONL", &theirs, 0.5);
    Ok(())
}

fn lookup(obs: &Obs, databases: &Databases) -> Result<()> {
    let sql = "SELECT ref, title, status FROM observations WHERE id = '0007' ORDER BY ref";
    let [ours, theirs] = race(QUICK, [obs.json(&["--no-sync", "query", sql]), databases.sqlite3(&obs.cache(), sql)])?;
    agree("the lookup", rows(&ours.output)?, rows(&theirs.output)?)?;
    table::ratio("Lookup by id with `--no-sync`", &ours, "`sqlite3`", &theirs, 2.0);
    Ok(())
}

fn idle_sync(obs: &Obs, sources: Size) -> Result<Run> {
    let [ours, theirs] = race(QUICK, [obs.index(), Contender::new(baselines::stat_walk(&obs.workspace)?)])?;
    agree("the number of files", sources.files, theirs.output.trim().parse()?)?;
    table::ratio("Idle sync", &ours, "a parallel `stat` walk", &theirs, 1.3);
    Ok(ours)
}

fn edit(obs: &Obs, notes: &Notes, idle: &Run) -> Result<()> {
    let path = &notes.open[notes.open.len() / 2];
    let sql = format!("SELECT body LIKE '%Seen {QUICK} times.%' AS fresh FROM observations WHERE ref = '{path}'");
    let mut times = 0;
    let change = || {
        times += 1;
        generate::append(&obs.workspace.join(path), &format!("\nSeen {times} times.\n"))
    };
    let [ours] = race(QUICK, [obs.json(&["query", &sql]).after(change)])?;
    agree("the edited note", rows(&ours.output)?, vec![json!({"fresh": 1})])?;
    table::ratio("One edited note, then a query", &ours, "the idle sync", idle, 3.0);
    Ok(())
}

/// `sessions.jsonl` is the largest of the pattern files.
fn append(obs: &Obs, idle: &Run) -> Result<()> {
    let sql = format!("SELECT count(*) AS fresh FROM sessions WHERE session_id = 'appended-{QUICK}'");
    let mut lines = 0;
    let change = || {
        lines += 1;
        generate::append_session(&obs.workspace, &format!("appended-{lines}"))
    };
    let [ours] = race(QUICK, [obs.json(&["query", &sql]).after(change)])?;
    agree("the appended session", rows(&ours.output)?, vec![json!({"fresh": 1})])?;
    table::ratio("One line appended to the largest JSONL, then a query", &ours, "the idle sync", idle, 3.0);
    Ok(())
}

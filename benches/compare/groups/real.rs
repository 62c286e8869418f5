//! Real Claude Code sessions, grown to a gigabyte.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::agentsview::Agentsview;
use crate::generate::{self, grow};
use crate::measure::{self, Contender, QUICK, Size, agree, race};
use crate::obs::{Obs, column, rows};
use crate::peers::Ripgrep;
use crate::{Bench, groups, table};

/// Few sessions have the first, so ripgrep reads nearly all. Most have the last, where it stops early.
const WORDS: [&str; 3] = ["goroutine", "rebase", "error"];
pub const QUESTION: &str = "why did the tests fail after we changed how the session state is saved";

pub fn run(bench: &Bench, sessions: &Path) -> Result<()> {
    let ripgrep = Ripgrep::install(&bench.folder)?;
    let (obs, title) = grown(bench, sessions)?;
    let agentsview = Agentsview::install(&bench.folder, obs.beside("agentsview"), obs.transcripts())?;
    let sources = Size::of(&obs.transcripts())?;

    table::start_targets(&title);
    table::memory(obs.build_memory()?, 200.0);
    table::cache_size("Cache size", Size::of(&obs.cache_folder())?, sources, 1.25);
    // The peer takes minutes, so there is one round.
    let [ours, theirs] = race(1, [obs.cold_build(), agentsview.first_sync()])?;
    table::ratio("First build", &ours, "`agentsview sync`", &theirs, 0.15);
    cost(&obs, &agentsview)?;
    agentsview.stop();
    measure::wait_for_disk()?;
    search(&obs, &ripgrep)?;
    append(&obs)?;
    keep(&obs)?;
    groups::reports::each(&obs)?;
    busiest_week_and_pages(&obs)?;
    println!("\nPeers: {}, {}.", ripgrep.version()?, agentsview.version()?);
    Ok(())
}

/// A workspace with a gigabyte of the sessions as its source, and a title that describes it.
pub fn grown(bench: &Bench, sessions: &Path) -> Result<(Obs, String)> {
    let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join("real"))?;
    let copies = grow::sessions(sessions, &obs.transcripts(), (1e9 * bench.scale) as u64)?;
    obs.json(&["source", "add", "transcript", &obs.transcripts().to_string_lossy()]).run()?;
    measure::wait_for_disk()?;
    let title = format!("Real sessions, {copies} times over: {}", Size::of(&obs.transcripts())?);
    Ok((obs, title))
}

/// The ISO week in which most sessions started, and how many did. With no dates, the review of old sessions is empty.
pub fn busiest_week(obs: &Obs) -> Result<(String, u64)> {
    let sql =
        "SELECT strftime('%G-W%V', started_at) AS week, count(*) AS n FROM sessions GROUP BY 1 ORDER BY 2 DESC LIMIT 1";
    let busiest = obs.rows(&["query", sql])?.pop().context("no session was read")?;
    Ok((busiest["week"].as_str().unwrap_or_default().to_owned(), busiest["n"].as_u64().unwrap_or_default()))
}

/// The two count forks and sub-agents differently, so their totals are printed and not compared.
fn cost(obs: &Obs, agentsview: &Agentsview) -> Result<()> {
    let [ours, theirs] = race(7, [obs.json(&["cost"]), agentsview.daily_cost()])?;
    let [our_report, their_report] = [&ours, &theirs].map(|run| serde_json::from_str::<Value>(&run.output));
    eprintln!("totals: {} and {}", our_report?["sections"][0]["rows"][0], their_report?["totals"]);
    table::ratio("`cost`, all time", &ours, "`agentsview usage daily`", &theirs, 0.1);
    Ok(())
}

fn search(obs: &Obs, ripgrep: &Ripgrep) -> Result<()> {
    for word in WORDS {
        let [ours, theirs] = race(QUICK, [obs.json(&["search", word]), ripgrep.list(&obs.transcripts(), word)])?;
        let folder = obs.transcripts().canonicalize()?;
        let theirs_found: BTreeSet<_> = theirs.output.lines().map(|path| folder.join(path)).collect();
        let found = column(&rows(&ours.output)?, "path")?;
        ensure!(found.iter().all(|path| theirs_found.contains(Path::new(path))), "ripgrep lacks a hit for `{word}`");
        table::ratio(&format!("`search {word}`, in {} files", theirs_found.len()), &ours, "`rg -il`", &theirs, 0.3);
    }
    let [ours, theirs] = race(QUICK, [obs.json(&["recall", QUESTION]), ripgrep.list(&obs.transcripts(), WORDS[0])])?;
    agree("the number of hits", rows(&ours.output)?.len(), 10)?;
    table::ratio("`recall`, a question of 14 words", &ours, &format!("`rg -il {}`", WORDS[0]), &theirs, 0.8);
    Ok(())
}

fn append(obs: &Obs) -> Result<()> {
    let largest = "SELECT session_id, path FROM sessions JOIN files USING (path) ORDER BY size DESC, path LIMIT 1";
    let largest = obs.rows(&["query", largest])?.pop().context("no session was read")?;
    let (id, path) = (&largest["session_id"], Path::new(largest["path"].as_str().unwrap_or_default()));
    let sql =
        format!("SELECT user_messages AS n FROM sessions WHERE session_id = '{}'", id.as_str().unwrap_or_default());
    let before = obs.rows(&["query", &sql])?[0]["n"].as_u64().unwrap_or_default();
    let add_prompt = || {
        let message = json!({"role": "user", "content": "and one more thing"});
        let (uuid, time) = (uuid::Uuid::new_v4().to_string(), jiff::Timestamp::now().to_string());
        let line = json!({"type": "user", "sessionId": id, "uuid": uuid, "timestamp": time, "message": message});
        generate::append(path, &format!("{line}\n"))
    };
    let [ours, idle] = race(QUICK, [obs.json(&["query", &sql]).after(add_prompt), obs.index()])?;
    agree("the appended prompts", rows(&ours.output)?, vec![json!({"n": before + QUICK as u64})])?;
    let task = format!("A query after one line is appended to {} MB", fs::metadata(path)?.len() / 1_000_000);
    table::ratio(&task, &ours, "the idle sync", &idle, 2.0);
    Ok(())
}

fn busiest_week_and_pages(obs: &Obs) -> Result<()> {
    let (week, sessions) = busiest_week(obs)?;
    let longest = obs.rows(&["query", "SELECT session_id FROM sessions ORDER BY tool_calls DESC LIMIT 1"])?;
    let longest = column(&longest, "session_id")?.concat();
    let [ours, idle] = race(7, [Contender::new(obs.command(&["weekly", "--week", &week])), obs.index()])?;
    table::ratio(&format!("`weekly`, a week of {sessions} sessions"), &ours, "the idle sync", &idle, 8.0);
    let fixed = ["/", "/search?q=flaky+tests", "/sessions", "/observations", "/reports/cost", "/sql"].map(String::from);
    groups::pages::each(obs, &[&fixed[..], &[format!("/?week={week}"), format!("/sessions/{longest}")]].concat())
}

fn keep(obs: &Obs) -> Result<()> {
    let first = Contender::new(obs.command(&["keep"])).run()?;
    let size = Size::of(&obs.beside("data"))?;
    table::row(&[
        "The first `keep`",
        &table::time(first.time),
        &format!("its copies: {:.0} MB", size.megabytes),
        "",
        "",
        "",
    ]);
    let again = obs.json(&["keep"]).run()?;
    agree("the files that were copied again", &rows(&again.output)?[0]["copied"], &json!(0))?;
    table::row(&["`keep` with nothing new, which verifies every copy", &table::time(again.time), "", "", "", ""]);
    Ok(fs::remove_dir_all(obs.beside("data"))?)
}

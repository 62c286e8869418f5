//! A gigabyte of Claude Code and Codex sessions. The FTS5 baseline is handed the text ready
//! extracted, each tool output once, while `obs` has to read it out of the JSON.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::json;

use crate::generate::{RARE_WORD, Sessions};
use crate::measure::{self, Contender, QUICK, SLOW, Size, agree, race};
use crate::obs::{Obs, column, rows};
use crate::peers::Ripgrep;
use crate::{Bench, baselines, table};

pub fn run(bench: &Bench) -> Result<()> {
    let ripgrep = Ripgrep::install(&bench.folder)?;
    let (obs, sessions) = bench.transcripts()?;
    let sources = Size::of(&obs.transcripts())?;

    table::start_targets(&format!("{} sessions: {sources}", sessions.count));
    table::memory(obs.build_memory()?, 300.0);
    table::cache_size("Cache size", Size::of(&obs.cache_folder())?, sources, 1.25);
    build(&obs, &sessions)?;
    measure::wait_for_disk()?;
    search(&obs, &ripgrep)?;
    recall(&obs, &ripgrep)?;
    export(&obs)?;
    append(&obs, &sessions)?;
    println!("\nPeers: {}, FTS5 of SQLite {}.", ripgrep.version()?, rusqlite::version());
    Ok(())
}

fn build(obs: &Obs, sessions: &Sessions) -> Result<()> {
    let folder = obs.beside("fts5");
    let fts5 = Contender::new(baselines::fts5(&obs.beside("text"), &folder.join("texts.db"))?);
    let [ours, theirs] = race(SLOW, [obs.cold_build(), fts5.after(|| measure::empty_folder(&folder))])?;
    measure::empty_folder(&folder)?;
    let totals = "SELECT count(*) AS sessions, sum(tool_calls) AS calls, sum(output_tokens) AS tokens FROM sessions";
    let written = json!({"sessions": sessions.count, "calls": sessions.tool_calls, "tokens": sessions.output_tokens});
    agree("the totals", obs.rows(&["query", totals])?, vec![written])?;
    table::ratio("Cold build", &ours, "FTS5 alone", &theirs, 1.5);
    Ok(())
}

fn search(obs: &Obs, ripgrep: &Ripgrep) -> Result<()> {
    let [ours, theirs] =
        race(QUICK, [obs.json(&["search", RARE_WORD]), ripgrep.search(&obs.transcripts(), RARE_WORD)])?;
    let folder = format!("{}/", obs.transcripts().canonicalize()?.display());
    let found = BTreeSet::from_iter(column(&rows(&ours.output)?, "path")?.iter().map(|path| path.replace(&folder, "")));
    agree("the sessions with the rare word", found, Ripgrep::paths(&theirs.output))?;
    table::ratio("Search for a rare word", &ours, "`rg -i`", &theirs, 0.1);
    Ok(())
}

fn export(obs: &Obs) -> Result<()> {
    let export = |flag| Contender::new(obs.command(&["query", "SELECT * FROM messages", "--format=jsonl", flag]));
    let [masked, unmasked] = race(SLOW, [export("--redact"), export("--no-redact")])?;
    agree("the number of messages", masked.output.lines().count(), unmasked.output.lines().count())?;
    table::ratio("Every message as JSONL, masked", &masked, "`--no-redact`", &unmasked, 1.5);
    Ok(())
}

/// A question of 14 words. All but the rare one are among the commonest of the generated text.
fn recall(obs: &Obs, ripgrep: &Ripgrep) -> Result<()> {
    let question = format!("why did the {RARE_WORD} migration fail after we changed the database schema last time");
    let [ours, theirs] = race(QUICK, [obs.json(&["recall", &question]), ripgrep.list(&obs.transcripts(), RARE_WORD)])?;
    agree("the number of hits", rows(&ours.output)?.len(), 10)?;
    table::ratio("Recall for a question of 14 words", &ours, "`rg -il` for one word", &theirs, 0.8);
    Ok(())
}

/// Held to the same figure as a line appended to a pattern file.
fn append(obs: &Obs, sessions: &Sessions) -> Result<()> {
    let [idle] = race(QUICK, [obs.index()])?;
    let sql = format!("SELECT user_messages AS prompts FROM sessions WHERE session_id = '{}'", sessions.longest.id);
    let before = obs.rows(&["query", &sql])?[0]["prompts"].as_u64().unwrap_or_default();
    let mut prompts = 0;
    let change = || {
        prompts += 1;
        sessions.longest.append_prompt(prompts)
    };
    let [ours] = race(QUICK, [obs.json(&["query", &sql]).after(change)])?;
    agree("the appended prompts", rows(&ours.output)?, vec![json!({"prompts": before + prompts})])?;
    table::ratio("One line appended to the longest session, then a query", &ours, "the idle sync", &idle, 3.0);
    Ok(())
}

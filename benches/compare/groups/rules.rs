//! Rules on real sessions: the hook beside a bare start, and the replay beside the weekly review.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::json;

use super::real;
use crate::measure::{Contender, QUICK, agree, race};
use crate::obs::{Obs, rows};
use crate::{Bench, table};

const RULES: &str = include_str!("rules.toml");
const SESSION_BYTES: u64 = 5_000_000;

pub fn run(bench: &Bench, sessions: &Path) -> Result<()> {
    let (obs, title) = real::grown(bench, sessions)?;
    table::start_targets(&format!("Rules. {title}"));
    // The review is timed before the workspace has rules, since it would replay them too.
    let (week, draft) = (real::busiest_week(&obs)?.0, obs.beside("rules.toml"));
    fs::write(&draft, RULES)?;
    let replay = obs.json(&["rules", "--rules", &draft.to_string_lossy(), "--section=rules"]);
    let [ours, weekly] = race(7, [replay, Contender::new(obs.command(&["weekly", "--week", &week]))])?;
    agree("the number of rules", rows(&ours.output)?.len(), 10)?;
    table::ratio("Ten rules, over all time", &ours, "`weekly` for the busiest week", &weekly, 2.0);

    fs::create_dir_all(obs.workspace.join(".obs"))?;
    fs::write(obs.workspace.join(".obs/rules.toml"), RULES)?;
    let [ours, idle] = race(7, [Contender::new(obs.command(&["weekly", "--week", &week])), obs.index()])?;
    table::ratio("`weekly` for that week, with the ten rules", &ours, "the idle sync", &idle, 8.0);
    hook(&obs)
}

fn hook(obs: &Obs) -> Result<()> {
    let nearest = format!(
        "SELECT path, cwd FROM sessions JOIN files USING (path) WHERE cwd NOTNULL
         ORDER BY abs(size - {SESSION_BYTES}), path LIMIT 1"
    );
    let session = obs.rows(&["query", &nearest])?.pop().context("no session was read")?;
    let [path, cwd] = ["path", "cwd"].map(|column| session[column].as_str().unwrap_or_default());
    // The hook judges only what happens in the session's own project, so the session is moved to the workspace.
    let transcript = obs.beside("hooked.jsonl");
    fs::write(&transcript, fs::read_to_string(path)?.replace(cwd, &obs.workspace.to_string_lossy()))?;
    let megabytes = fs::metadata(&transcript)?.len() as f64 / 1e6;
    crate::measure::wait_for_disk()?;

    for (task, command, target) in [
        ("The hook, on a call that triggers no rule".to_owned(), "ls -l", 2.0),
        (format!("On a commit, in a session of {megabytes:.1} MB"), "gofmt -w . && git commit -m Berths", 10.0),
    ] {
        let event = json!({
            "hook_event_name": "PreToolUse", "session_id": "s", "transcript_path": transcript, "cwd": obs.workspace,
            "tool_name": "Bash", "tool_use_id": "next", "tool_input": {"command": command},
        });
        fs::write(obs.beside("event.json"), event.to_string())?;
        let hook = Contender::new(obs.command(&["hook"])).reading(obs.beside("event.json"));
        let [ours, start] = race(QUICK, [hook, Contender::new(obs.command(&["--version"]))])?;
        agree("what the hook says", ours.output.as_str(), "")?;
        table::ratio(&task, &ours, "`obs --version`", &start, target);
    }
    Ok(())
}

//! This build beside an earlier one, on real sessions.

use std::path::Path;

use anyhow::Result;

use super::real::{self, QUESTION};
use crate::measure::{self, Contender, QUICK, SLOW, race};
use crate::{Bench, table};

pub fn run(bench: &Bench, sessions: &Path, earlier: &Path) -> Result<()> {
    let (obs, title) = real::grown(bench, sessions)?;
    let earlier = obs.with_program(&earlier.canonicalize()?)?;
    table::start_targets(&format!("Against an earlier build. {title}"));
    table::memory(obs.build_memory()?, 200.0);
    let [ours, theirs] = race(SLOW, [obs.cold_build(), earlier.cold_build()])?;
    table::ratio("The first build", &ours, "earlier", &theirs, 1.0);
    measure::wait_for_disk()?;

    let week = real::busiest_week(&obs)?.0;
    let tasks: [(&str, &[&str], usize, f64); 6] = [
        ("A query with nothing changed", &["query", "SELECT 1"], QUICK, 0.7),
        ("`search`", &["search", "rebase"], QUICK, 0.85),
        ("`recall`", &["recall", QUESTION], QUICK, 0.85),
        ("`cost`", &["cost"], QUICK, 0.85),
        ("`weekly`, the busiest week", &["weekly", "--week", &week], QUICK, 1.0),
        ("Every message as JSONL", &["query", "SELECT * FROM messages", "--format=jsonl"], SLOW, 1.5),
    ];
    for (task, arguments, rounds, target) in tasks {
        let [ours, theirs] = race(rounds, [&obs, &earlier].map(|build| Contender::new(build.command(arguments))))?;
        table::ratio(task, &ours, "earlier", &theirs, target);
    }
    Ok(())
}

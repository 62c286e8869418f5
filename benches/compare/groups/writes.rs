//! `obs set` on a long log. Reading and writing the log once for each id would take a hundred times as long.

use std::fs;

use anyhow::Result;

use crate::measure::{QUICK, agree, race};
use crate::obs::{Obs, rows};
use crate::{Bench, table};

pub fn run(bench: &Bench) -> Result<()> {
    let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join("log"))?;
    let store = obs.workspace.join("skill-observations");
    fs::create_dir(&store)?;
    let entry =
        |id| format!("### Observation {id}: Entry\n\n**Status:** OPEN\n**Skill:** lint\n\n**Issue:** Words.\n\n");
    let log: String = (1..=5_000).map(entry).collect();
    let set =
        |ids| obs.json(&["set", ids, "--status", "actioned"]).after(|| Ok(fs::write(store.join("log.md"), &log)?));
    let [hundred, one] = race(QUICK, [set("2001-2100"), set("2001")])?;
    agree("the entries changed", rows(&hundred.output)?.len(), 100)?;
    table::start_targets("A log of 5,000 entries");
    table::ratio("`set` with 100 ids", &hundred, "one id", &one, 2.0);
    Ok(())
}

//! Every built-in report on the large workspace, against the idle sync that it starts with.

use anyhow::Result;

use crate::generate::Shape;
use crate::measure::{self, Contender, Size, race};
use crate::obs::{Obs, column};
use crate::{Bench, table};

const ROUNDS: usize = 7;

pub fn run(bench: &Bench) -> Result<()> {
    let (obs, _) = bench.workspace("large", Shape::LARGE)?;
    obs.index().run()?;
    measure::wait_for_disk()?;
    table::start_targets(&format!("Reports: {}", Size::of(&obs.workspace)?));
    each(&obs)
}

pub fn each(obs: &Obs) -> Result<()> {
    for name in column(&obs.rows(&["query", "--list"])?, "name")? {
        let [report, idle] = race(ROUNDS, [Contender::new(obs.command(&["query", &name])), obs.index()])?;
        table::ratio(&format!("`{name}`"), &report, "the idle sync", &idle, 8.0);
    }
    Ok(())
}

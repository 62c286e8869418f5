//! What is tested of observations only when `check` runs, and never stored.

use crate::cache::Snapshot;
use crate::formats::Problem;

pub fn live_problems(
    _snapshot: &Snapshot,
    _strict: bool,
    _wanted: &dyn Fn(&str) -> bool,
) -> anyhow::Result<Vec<(String, Problem)>> {
    Ok(Vec::new())
}

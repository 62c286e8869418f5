//! Not written yet.
use super::{Context, Outcome};
#[derive(clap::Args)]
pub struct Args {}
pub fn run(_args: Args, _context: &Context) -> anyhow::Result<Outcome> {
    unimplemented!()
}

//! Not written yet.
use super::{Context, Outcome};
#[derive(clap::Args)]
pub struct FindingArgs {}
#[derive(clap::Args)]
pub struct DiscoveryArgs {}
pub fn finding(_args: FindingArgs, _context: &Context) -> anyhow::Result<Outcome> {
    unimplemented!()
}
pub fn discovery(_args: DiscoveryArgs, _context: &Context) -> anyhow::Result<Outcome> {
    unimplemented!()
}

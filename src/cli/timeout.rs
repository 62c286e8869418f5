//! The time limit of a server's SQL.

use std::time::Duration;

#[derive(clap::Args)]
pub struct Timeout {
    /// Stop a query or report that runs for longer than this, not counting the sync
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

impl Timeout {
    pub fn duration(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

//! Not written yet.

use crate::cache::Snapshot;

#[derive(serde::Serialize)]
pub struct View {}

impl std::fmt::Display for View {
    fn fmt(&self, _: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Ok(())
    }
}

pub fn find(_snapshot: &Snapshot, _reference: &str) -> anyhow::Result<Vec<View>> {
    Ok(Vec::new())
}

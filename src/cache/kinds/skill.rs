//! Not written yet.
use super::*;
pub const FORGET: &[&str] = &[];
pub fn read(_source: &Source<'_>, _bytes: &[u8], _batch: &mut Batch) -> Verdict {
    Verdict::Records
}

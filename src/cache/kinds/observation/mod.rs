//! Not written yet.
use super::*;
pub const FORGET: &[&str] = &[];
pub fn read(_source: &Source<'_>, _bytes: &[u8], _batch: &mut Batch) -> Verdict {
    Verdict::Records
}
struct Nothing;
impl Derived for Nothing {
    fn note(&mut self, _: &Connection, _: Part) -> Result<()> {
        Ok(())
    }
    fn refresh(&mut self, _: &Connection) -> Result<()> {
        Ok(())
    }
    fn build(&mut self, _: &Connection) -> Result<()> {
        Ok(())
    }
}
pub fn derived() -> Box<dyn Derived> {
    Box::new(Nothing)
}
/// The files that have to be read again with a context, now that their neighbours are known. It runs
/// after a sync that changed an observation file, before anything is derived; `_files` is current.
pub fn reconsider(_connection: &Connection) -> Result<Vec<(FileId, i64)>> {
    Ok(Vec::new())
}

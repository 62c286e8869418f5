//! Not written yet.
use super::*;
pub const FORGET: &[&str] = &[];
struct Nothing;
impl LineReader for Nothing {
    fn line(&mut self, _: u32, _: &[u8], _: bool, _: &mut Batch) {}
}
pub fn reader<'a>(_source: &'a Source<'a>, _state: Option<&str>) -> Box<dyn LineReader + 'a> {
    Box::new(Nothing)
}
pub fn indexed_texts(_connection: &Connection, _part: Part, _each: IndexedText<'_>) -> Result<()> {
    Ok(())
}

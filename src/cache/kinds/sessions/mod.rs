//! Not written yet.
use super::*;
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

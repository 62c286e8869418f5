//! The one analysis that indexed text and queries share.

mod nearest;

pub use nearest::nearest;

#[derive(Default)]
pub struct Analysis {
    pub words: Vec<u8>,
    pub joints: Vec<u8>,
}
impl Analysis {
    pub fn add(&mut self, _text: &str) -> usize {
        0
    }
}
pub fn term_counts(_title: &str, _body: &str) -> Vec<u8> {
    Vec::new()
}

//! Telling a reader how many secrets were masked in what they see.

/// The start of a mask, which also counts one that a narrow column has cut.
const MASK_START: &[u8] = b"[masked";

/// An answer can hold secrets that its rendering leaves out, as a hidden column does, and can show one many times.
#[derive(Clone, Copy, Debug, Default)]
pub struct MaskCount {
    /// The different secrets that were masked in the answer.
    pub secrets: usize,
    /// The masks in what was made of it.
    pub shown: usize,
}

impl MaskCount {
    pub fn see(&mut self, rendered: &[u8]) {
        self.shown += memchr::memmem::find_iter(rendered, MASK_START).count();
    }

    /// `flag` is the way to turn masking off. There is nothing to say if no secret would have been seen.
    pub fn notice(self, flag: &str) -> Option<String> {
        match self.secrets.min(self.shown) {
            0 => None,
            1 => Some(format!("{}; {flag} shows it", secrets_masked(1))),
            count => Some(format!("{}; {flag} shows them", secrets_masked(count))),
        }
    }
}

pub fn secrets_masked(count: usize) -> String {
    match count {
        0 => "No secrets were masked".into(),
        1 => "1 secret was masked".into(),
        _ => format!("{count} secrets were masked"),
    }
}

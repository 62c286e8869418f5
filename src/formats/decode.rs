//! Bytes to text and back. Text is UTF-8 unless a byte-order mark says that it is UTF-16. No other
//! encoding is guessed at: a wrong guess reads as nonsense, and a writer would then save that.

use std::borrow::Cow;

use anyhow::{Result, anyhow};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Problem, shell_word};

/// The code of the problem with bytes that are not text.
pub const ENCODING: &str = "encoding";

/// A file's text, without its byte-order mark and with its line endings as they are.
#[derive(Debug)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    pub bom: bool,
    /// Set when some bytes were not text. They stand in `text` as U+FFFD, so it must not be saved.
    pub problem: Option<Problem>,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let problem = is_malformed.then(|| {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        let line = before.matches('\n').count() as u32 + 1;
        let message = format!("some bytes are not valid {}", encoding.name());
        Problem::warning(line, ENCODING, message).hint("retype the damaged characters")
    });
    Decoded { text, encoding, bom: Encoding::for_bom(bytes).is_some(), problem }
}

/// Whether these first bytes of a file are a byte-order mark of UTF-16.
pub fn has_utf16_bom(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

impl Decoded<'_> {
    /// Refuses the file at `path` unless all of it is text, and says how to convert it.
    pub fn ensure_valid(&self, path: &str) -> Result<()> {
        self.problem.as_ref().map_or(Ok(()), |problem| Err(refusal(problem, path)))
    }

    /// `text` in this file's encoding, with its mark. `None` for a file that did not decode, whose
    /// other bytes would be lost.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let marked = if self.bom { format!("\u{feff}{text}") } else { text.to_owned() };
        // `encoding_rs` reads UTF-16 but does not write it.
        match self.encoding {
            _ if self.problem.is_some() => None,
            encoding if encoding == UTF_16LE => Some(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            encoding if encoding == UTF_16BE => Some(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            _ => Some(marked.into_bytes()),
        }
    }
}

/// The error of a command that cannot use the file at `path`, which has this `encoding` problem.
pub fn refusal(problem: &Problem, path: &str) -> anyhow::Error {
    anyhow!("{path}:{}: {}; {}", problem.line, problem.message, conversion_hint(path))
}

/// How to make the file at `path` UTF-8. The command replaces it only once all of it is converted and
/// the original has a second name, and overwrites nothing else. So neither a wrong encoding nor a
/// second run loses anything.
pub(super) fn conversion_hint(path: &str) -> String {
    let file = shell_word(&if path.starts_with('-') { format!("./{path}") } else { path.to_owned() });
    let convert = r#"iconv -f WINDOWS-1252 -t UTF-8 "$f" >"$f.new" && ln "$f" "$f.orig" && mv "$f.new" "$f""#;
    format!(
        "retype the damaged characters or, if the whole file is in another encoding, name that after -f \
         and run this in the workspace's root: (f={file}; set -C; {convert})"
    )
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn each_encoding_reads_the_same_and_writes_back_unchanged() {
        let text = "--\ncafé";
        let marked = format!("\u{feff}{text}");
        let files: [Vec<u8>; 4] = [
            text.into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in files {
            let decoded = decode(&bytes);
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.encode(text).as_ref(), Some(&bytes));
        }
    }

    #[test]
    fn bytes_that_are_not_text_are_marked_and_never_written_back() {
        let cases: [(&[u8], &str); 3] = [
            (b"caf\xc3\xa9\n\xff", "café\n\u{fffd}"),
            (b"a\n\xcf\xf0\xe8", "a\n\u{fffd}\u{fffd}\u{fffd}"),
            (b"\xff\xfea\0\n\0\x00\xd8", "a\n\u{fffd}"),
        ];
        for (bytes, text) in cases {
            let decoded = decode(bytes);
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.encode(text), None);
            assert_eq!(decoded.problem.map(|problem| problem.line), Some(2));
        }
    }
}

//! Bytes to text and back, in the encodings in which editors save these files.

use std::borrow::Cow;

use super::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

/// A file's text, without its byte-order mark and with its line endings as they are.
#[derive(Debug)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: Encoding,
    pub bom: bool,
    /// Set when the encoding was guessed or some bytes were not text.
    pub problem: Option<Problem>,
}

/// The UTF-16 encoding of a file that starts with these bytes, if it has one.
pub fn sniff_utf16(start: &[u8]) -> Option<Encoding> {
    match start {
        [0xff, 0xfe, ..] => Some(Encoding::Utf16Le),
        [0xfe, 0xff, ..] => Some(Encoding::Utf16Be),
        // With no mark, these files still open with ASCII: `---`, `# ` or `{"`.
        [1..=127, 0, 1..=127, 0, ..] => Some(Encoding::Utf16Le),
        [0, 1..=127, 0, 1..=127, ..] => Some(Encoding::Utf16Be),
        _ => None,
    }
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    if let Some(encoding) = sniff_utf16(bytes) {
        let codec = if encoding == Encoding::Utf16Le { encoding_rs::UTF_16LE } else { encoding_rs::UTF_16BE };
        let (text, damaged) = codec.decode_with_bom_removal(bytes);
        let problem = damaged.then(|| replaced(&text, "UTF-16"));
        return Decoded { text, encoding, bom: bytes[0] >= 0xfe, problem };
    }
    let rest = bytes.strip_prefix(b"\xef\xbb\xbf");
    let (bytes, bom) = (rest.unwrap_or(bytes), rest.is_some());
    let error = match std::str::from_utf8(bytes) {
        Ok(text) => return Decoded { text: text.into(), encoding: Encoding::Utf8, bom, problem: None },
        Err(error) => error,
    };
    // One good multi-byte sequence is all but impossible in Windows-1252: this is damaged UTF-8.
    if bom || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) {
        let text = String::from_utf8_lossy(bytes);
        let problem = Some(replaced(&text, "UTF-8"));
        return Decoded { text, encoding: Encoding::Utf8, bom, problem };
    }
    let at = error.valid_up_to();
    let message = format!("byte 0x{:02X} is not UTF-8, so the text was read as Windows-1252", bytes[at]);
    Decoded {
        text: encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0,
        encoding: Encoding::Windows1252,
        bom,
        problem: Some(Problem::warning(line_after(&bytes[..at]), "encoding", message).hint("save the file as UTF-8")),
    }
}

impl Decoded<'_> {
    /// `text` in this file's encoding, with its mark. `None` when the encoding cannot hold it.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let marked = if self.bom { Cow::Owned(format!("\u{feff}{text}")) } else { Cow::Borrowed(text) };
        match self.encoding {
            Encoding::Utf8 => Some(marked.into_owned().into_bytes()),
            Encoding::Utf16Le => Some(marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Encoding::Utf16Be => Some(marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Encoding::Windows1252 => {
                let (bytes, _, lossy) = encoding_rs::WINDOWS_1252.encode(text);
                (!lossy).then(|| bytes.into_owned())
            }
        }
    }
}

fn replaced(text: &str, encoding: &str) -> Problem {
    let before = text.split('\u{fffd}').next().unwrap_or_default();
    let message = format!("some bytes are not valid {encoding}, and were read as U+FFFD");
    Problem::warning(line_after(before.as_bytes()), "encoding", message).hint("retype the damaged characters")
}

fn line_after(before: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', before).count() as u32 + 1
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn each_encoding_reads_the_same_and_writes_back_unchanged() {
        let text = "--\ncafé";
        let files: [Vec<u8>; 5] = [
            text.into(),
            format!("\u{feff}{text}").into(),
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            b"--\ncaf\xe9".into(),
        ];
        for bytes in files {
            let decoded = decode(&bytes);
            assert_eq!(decoded.text, text);
            assert_eq!(decoded.encode(text).as_ref(), Some(&bytes));
        }
    }

    #[test]
    fn one_bad_byte_does_not_garble_a_utf8_file() {
        let decoded = decode(b"caf\xc3\xa9\n\xff");
        assert_eq!(decoded.text, "café\n\u{fffd}");
        assert_eq!(decoded.problem.map(|problem| problem.line), Some(2));
    }
}

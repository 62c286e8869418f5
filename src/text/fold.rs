//! Characters beyond ASCII: which make words, and their plain forms.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A character of a script that puts no spaces between words, or, in Korean, none before endings.
pub fn stands_alone(c: char) -> bool {
    let block = matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' // Myanmar, Khmer
        | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' // Hangul
        | '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han, kana
        | '\u{ff66}'..='\u{ffdc}'); // half-width kana and Hangul
    block && c.is_alphanumeric()
}

/// Whether a character belongs to the one before it, as those of a decomposed syllable do.
pub fn clings(c: char) -> bool {
    is_combining_mark(c) || matches!(c, '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}')
}

pub fn is_letter(c: char) -> bool {
    // U+02BC is an apostrophe that Unicode counts as a letter.
    c.is_alphanumeric() && !stands_alone(c) && c != '\u{2bc}'
}

/// The ASCII mark that a character stands for when it joins two words.
pub fn joiner(c: char) -> Option<u8> {
    match c {
        '-' | '_' | '.' | '/' | ':' | '@' | '\'' | '#' | '=' => Some(c as u8),
        '\\' => Some(b'/'),
        '\u{2019}' | '\u{2bc}' => Some(b'\''),
        '\u{2010}' | '\u{2011}' => Some(b'-'),
        _ => None,
    }
}

/// Appends a word in lower case and without accents.
pub fn push_word(word: &str, out: &mut Vec<u8>) {
    for c in word.nfkd().flat_map(char::to_lowercase).filter(|&c| is_kept(c)) {
        // Letters whose stroke or ligature Unicode does not decompose.
        let plain = match c {
            'ß' => "ss",
            'æ' => "ae",
            'œ' => "oe",
            'ø' => "o",
            'ł' => "l",
            'đ' => "d",
            'ı' => "i",
            'ς' => "σ",
            _ => {
                push(c, out);
                continue;
            }
        };
        out.extend_from_slice(plain.as_bytes());
    }
}

/// Appends a character that stands alone, composed with those that cling to it.
pub fn push_syllable(syllable: &str, out: &mut Vec<u8>) {
    if syllable.len() == 3 && matches!(syllable.chars().next(), Some('\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}'))
    {
        return out.extend_from_slice(syllable.as_bytes());
    }
    syllable.nfkc().filter(|&c| is_kept(c)).for_each(|c| push(c, out));
}

/// Accents, vowel points and variation selectors are dropped. The marks of Indic scripts are vowels.
fn is_kept(c: char) -> bool {
    if is_combining_mark(c) {
        matches!(c, '\u{0900}'..='\u{1aaf}' | '\u{3099}' | '\u{309a}')
    } else {
        c.is_alphanumeric()
    }
}

fn push(c: char, out: &mut Vec<u8>) {
    out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
}

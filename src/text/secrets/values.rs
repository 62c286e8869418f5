//! What a value looks like: a stand-in, words, an id, or something that was generated or chosen as a secret.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::syntax::is_any_of;

/// Whether a value only stands for a secret: a variable, a template's slot, an example, or a mask.
pub fn is_placeholder(value: &str) -> bool {
    const HINTS: [&str; 10] =
        ["${", "$(", "{{", "...", "xxxx", "****", "your", "placeholder", "redacted", "masked-secret"];
    let lower = value.to_ascii_lowercase();
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_:".contains(c));
        is_name && (name.len() < 3 || !is_random(name))
    });
    let is_slot = [('<', '>'), ('{', '}'), ('[', ']'), ('%', '%')]
        .iter()
        .any(|&(open, close)| value.starts_with(open) && value.ends_with(close));
    is_variable
        || is_slot
        || matches!(value, "%s" | "%v" | "%q")
        || !value.contains(char::is_alphanumeric)
        || HINTS.iter().any(|hint| lower.contains(hint))
}

/// Whether a text changes between digits, capitals and small letters more often than words and names do: at
/// least once in four characters, and twice in all.
pub fn is_random(text: &str) -> bool {
    let changes = |pair: &&[u8]| {
        let (before, after) = (pair[0], pair[1]);
        let are_alphanumeric = before.is_ascii_alphanumeric() && after.is_ascii_alphanumeric();
        are_alphanumeric
            && (before.is_ascii_digit() != after.is_ascii_digit()
                || (before.is_ascii_lowercase() && after.is_ascii_uppercase()))
    };
    text.as_bytes().windows(2).filter(changes).count() * 4 >= text.len().max(8)
}

/// A commit's hash, a digest or a UUID.
pub fn is_id(value: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Whether a value looks like what a program makes as a token: 16 or more random characters of base64 or hex.
pub fn is_generated(value: &str) -> bool {
    let is_token = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-+/=.~%".contains(&byte));
    // By chance, one UUID in twenty has too few changes to count as random.
    let is_long_id = value.len() >= 32 && is_id(value) && value.contains(char::is_alphabetic);
    value.len() >= 16 && is_token && (is_long_id || is_random(value)) && (has_digit(value) || value.ends_with('='))
}

/// Whether a word looks like a password that a person chose, such as `hunter22` or `P@ssword!`.
pub fn is_chosen(value: &str) -> bool {
    const TERMS: [&str; 9] =
        ["argon2", "argon2id", "base64", "oauth2", "pbkdf2", "scram-sha-256", "sha256", "sha512", "sha-256"];
    let has_mark = value.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^']);
    let is_reference = value.contains([' ', '/', ':', '=']) || (value.contains('@') && value.contains('.'));
    let is_mixed = value.contains(char::is_alphabetic) && (has_digit(value) || has_mark);
    let is_colour = value.strip_prefix('#').is_some_and(is_id);
    value.len() >= 6 && is_mixed && !is_colour && !is_reference && !is_any_of(value, &TERMS)
}

/// Such as `OPENAI_API_KEY`, which says where a secret is.
pub fn is_constant_name(value: &str) -> bool {
    value.contains('_') && value.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

/// The text that a value holds in base64.
pub fn decoded(value: &str) -> Option<String> {
    String::from_utf8(STANDARD_NO_PAD.decode(value.trim_end_matches('=')).ok()?).ok()
}

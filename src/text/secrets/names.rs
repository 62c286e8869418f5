//! What a name such as `OPENAI_API_KEY_WORK` says about its value.

use std::ops::Range;

use super::syntax::{head, is_any_of, run, tail};

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// People choose these, so any word may be one.
    Password,
    Credential,
    /// A plain `token`, which may be a parser's.
    Token,
    /// A plain `key`, which is usually a map's, and often a hash or an id.
    Key,
    /// `auth`, which holds a user and a password in Docker's and npm's files, and elsewhere the name of a method.
    Login,
}

/// The words that make a name telling.
pub const WORDS: &[(&str, Meaning)] = &[
    ("password", Meaning::Password),
    ("passwd", Meaning::Password),
    ("passwort", Meaning::Password),
    ("passphrase", Meaning::Password),
    ("passcode", Meaning::Password),
    ("requirepass", Meaning::Password),
    ("masterauth", Meaning::Password),
    ("storepass", Meaning::Password),
    ("keypass", Meaning::Password),
    ("sshpass", Meaning::Password),
    ("pass", Meaning::Password),
    ("pwd", Meaning::Password),
    ("_pw", Meaning::Password),
    ("psk", Meaning::Password),
    ("secret", Meaning::Credential),
    ("credential", Meaning::Credential),
    ("credentials", Meaning::Credential),
    ("dockerconfigjson", Meaning::Credential),
    ("dockercfg", Meaning::Credential),
    ("phpsessid", Meaning::Credential),
    ("jsessionid", Meaning::Credential),
    ("connect.sid", Meaning::Credential),
    ("token", Meaning::Token),
    ("_pat", Meaning::Token),
    ("key", Meaning::Key),
    ("auth", Meaning::Login),
];

/// Before `key` or `token`, these make it a credential.
const QUALIFIERS: &[&str] = &[
    "access",
    "account",
    "api",
    "auth",
    "bearer",
    "bot",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "sign",
];

/// Before `key`, these make it as telling as `token`.
const HOLDERS: &[&str] = &["admin", "app", "client", "consumer", "service", "shared", "subscription"];

/// Before `key` or `token`, these make it no secret.
const HARMLESS: &[&str] = &["cache", "cancel", "continuation", "idempotency", "page", "public", "publishable", "sort"];

/// After the telling word, these say which of several secrets it is, or how it is written.
const VARIANTS: &[&str] = &[
    "admin",
    "b64",
    "backup",
    "base",
    "base64",
    "ci",
    "confirmation",
    "data",
    "dev",
    "development",
    "hex",
    "live",
    "local",
    "new",
    "old",
    "personal",
    "plain",
    "prod",
    "production",
    "qa",
    "root",
    "stage",
    "staging",
    "test",
    "value",
    "work",
];

/// As a name's last word, these say that the value is about a secret, and is none.
const DESCRIPTIONS: &[&str] = &[
    "address",
    "algorithm",
    "arn",
    "at",
    "checksum",
    "count",
    "digest",
    "dir",
    "endpoint",
    "env",
    "field",
    "file",
    "fingerprint",
    "hash",
    "header",
    "id",
    "ids",
    "label",
    "name",
    "path",
    "pattern",
    "prefix",
    "ref",
    "regex",
    "sha",
    "sha256",
    "type",
    "uri",
    "url",
    "uuid",
    "var",
    "version",
];

const MAX_NAME_BYTES: usize = 64;

pub struct Name<'a> {
    pub text: &'a str,
    pub bytes: Range<usize>,
    pub meaning: Meaning,
    /// Unknown words follow the telling one, as in `API_KEY_ACME` and `PASSWORD_POLICY`, so the value has to decide.
    pub is_doubtful: bool,
}

impl<'a> Name<'a> {
    /// The name around one of [`WORDS`], if it may be that of a secret.
    pub fn around(text: &'a str, word: Range<usize>) -> Option<Self> {
        let (spelled, rest) = (&text[word.clone()], &text[word.end..]);
        let in_capitals = spelled.ends_with(|c: char| c.is_ascii_uppercase());
        // `tokens`, `PASSED` and `author` are other words.
        if rest.starts_with(|c: char| c.is_ascii_lowercase() || (in_capitals && c.is_ascii_uppercase())) {
            return None;
        }
        let suffix = run(head(rest, MAX_NAME_BYTES), "_-");
        let before = tail(&text[..word.start], MAX_NAME_BYTES);
        let outside = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-');
        let mut prefix = &before[outside.len()..];
        // In JSON, the `n` of a line break stands right before the first name of a line.
        if outside.ends_with('\\') {
            prefix = prefix.strip_prefix(['n', 't']).unwrap_or(prefix);
        }
        let bytes = word.start - prefix.len()..word.end + suffix.len();
        let last_word = suffix.rsplit(['_', '-']).next().unwrap_or(suffix);
        let last_word = match last_word.rfind(char::is_uppercase) {
            Some(capital) if last_word.contains(char::is_lowercase) => &last_word[capital..],
            _ => last_word,
        };
        if is_any_of(last_word, DESCRIPTIONS) {
            return None;
        }
        let is_variant = |word: &str| is_any_of(word, VARIANTS) || word.trim_matches(char::is_numeric).len() <= 1;
        let is_doubtful = !suffix.split(['_', '-']).all(is_variant);
        let name = &text[bytes.clone()];
        // A name can be written as several words: `API key`, `stripe.api.key`.
        let qualifier = match outside.strip_suffix([' ', '.']) {
            Some(words) if prefix.is_empty() => {
                words.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or(words)
            }
            _ => prefix,
        };
        let qualifier = qualifier.to_ascii_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| qualifier.contains(word));
        let is_abbreviation = spelled.len() <= "pass".len();
        let is_own_word = prefix.is_empty()
            || prefix.ends_with(['_', '-'])
            || spelled.starts_with('_')
            || (prefix.ends_with(char::is_lowercase) && spelled.starts_with('P'));
        let meaning = match WORDS.iter().find(|(word, _)| word.eq_ignore_ascii_case(spelled))?.1 {
            // `bypass` and `pass_rate` are no passwords, and neither is a test's `PASS`.
            Meaning::Password if is_abbreviation && (!is_own_word || is_doubtful || name == "PASS") => return None,
            Meaning::Login if !suffix.is_empty() => return None,
            Meaning::Key | Meaning::Token if has_any(HARMLESS) && !has_any(&["access", "secret"]) => return None,
            Meaning::Key | Meaning::Token if has_any(QUALIFIERS) && !prefix.is_empty() => Meaning::Credential,
            Meaning::Key if has_any(QUALIFIERS) || has_any(HOLDERS) => Meaning::Token,
            meaning => meaning,
        };
        // `first_pass` and `PWD` mean something else. `DB_PASS` and a connection string's `;Pwd=` do not.
        let is_plain = (name.contains('_') && !name.contains(char::is_lowercase)) || outside.ends_with(';');
        let is_doubtful = is_doubtful || (meaning == Meaning::Password && is_abbreviation && !is_plain);
        Some(Self { text: name, bytes, meaning, is_doubtful })
    }

    /// Whether it is written as environment variables are.
    pub fn is_constant(&self) -> bool {
        !self.text.contains(char::is_lowercase)
    }

    pub fn is_flag(&self) -> bool {
        self.text.starts_with("--") || is_any_of(self.text, &["-password", "-storepass", "-keypass"])
    }
}

//! A header's values. Scalars keep their source text, so `0010` is not 8 and `1.10` is not 1.1.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Value {
    /// Nothing, `null` or `~`.
    #[default]
    Null,
    Text(String),
    /// An unquoted scalar that YAML takes for a number or a truth value.
    Literal(String),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    /// An unquoted scalar.
    pub(super) fn unquoted(text: &str) -> Self {
        let digits = text.trim_start_matches(['-', '+']);
        let number = digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok();
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "true" | "True" | "TRUE" | "false" | "False" | "FALSE" => Self::Literal(text.into()),
            _ if number => Self::Literal(text.into()),
            _ => Self::Text(text.into()),
        }
    }

    /// The value as one text, or `None` if it is blank. A list's items are joined, and a map is
    /// spelled out, since prose with `: ` in it turns into one.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        let text = match self {
            Self::Null => return None,
            Self::Text(text) | Self::Literal(text) => Cow::Borrowed(text.as_str()),
            Self::List(_) => self.items().join(", ").into(),
            Self::Map(pairs) => {
                let pair = |(key, value): &(String, Self)| match value.text() {
                    Some(value) => format!("{key}: {value}"),
                    None => key.clone(),
                };
                pairs.iter().map(pair).collect::<Vec<_>>().join(", ").into()
            }
        };
        (!text.trim().is_empty()).then_some(text)
    }

    /// The value as a list without blanks. A scalar is a list of one.
    pub fn items(&self) -> Vec<Cow<'_, str>> {
        match self {
            Self::List(items) => items.iter().filter_map(Self::text).collect(),
            _ => self.text().into_iter().collect(),
        }
    }

    /// A map's value for a key, whatever its case and its hyphens or underscores.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Map(pairs) = self else { return None };
        pairs.iter().find(|(written, _)| same_key(written, key)).map(|(_, value)| value)
    }
}

/// `Parked-Until`, `parkedUntil` and `parked_until` are one key.
pub fn same_key(one: &str, other: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = char> {
        key.chars().filter(|c| !matches!(c, '-' | '_' | ' ' | '\u{a0}')).map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

/// A literal becomes a JSON number or truth value only if that prints as it was written.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Literal(text) => match (text.parse::<bool>(), text.parse::<i64>(), text.parse::<f64>()) {
                (Ok(truth), ..) => serializer.serialize_bool(truth),
                (_, Ok(whole), _) if whole.to_string() == *text => serializer.serialize_i64(whole),
                (.., Ok(real)) if text.contains('.') && real.to_string() == *text => serializer.serialize_f64(real),
                _ => serializer.serialize_str(text),
            },
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(pairs) => serializer.collect_map(pairs.iter().map(|(key, value)| (key, value))),
        }
    }
}

//! SQLite's values as JSON and back, with no loss, for `#[serde(with = "crate::cache::values")]`.
//!
//! NULL, numbers and text are themselves. JSON has no bytes and no infinity, so each of those is an object.

use rusqlite::types::Value;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<T: Values, S: Serializer>(values: &T, serializer: S) -> Result<S::Ok, S::Error> {
    values.to_json().serialize(serializer)
}

pub fn deserialize<'de, T: Values, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::Json::deserialize(deserializer).map(T::from_json)
}

/// A value, a named value, or lists of them.
pub trait Values {
    type Json: Serialize + DeserializeOwned;

    fn to_json(&self) -> Self::Json;
    fn from_json(json: Self::Json) -> Self;
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub enum JsonValue {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob {
        #[serde(with = "as_base64")]
        base64: Vec<u8>,
    },
    Infinite {
        is_negative_infinity: bool,
    },
}

impl Values for Value {
    type Json = JsonValue;

    fn to_json(&self) -> JsonValue {
        match self {
            Self::Null => JsonValue::Null,
            Self::Integer(number) => JsonValue::Integer(*number),
            Self::Real(number) if number.is_infinite() => JsonValue::Infinite { is_negative_infinity: *number < 0.0 },
            Self::Real(number) => JsonValue::Real(*number),
            Self::Text(text) => JsonValue::Text(text.clone()),
            Self::Blob(bytes) => JsonValue::Blob { base64: bytes.clone() },
        }
    }

    fn from_json(json: JsonValue) -> Self {
        match json {
            JsonValue::Null => Self::Null,
            JsonValue::Integer(number) => Self::Integer(number),
            JsonValue::Real(number) => Self::Real(number),
            JsonValue::Text(text) => Self::Text(text),
            JsonValue::Blob { base64: bytes } => Self::Blob(bytes),
            JsonValue::Infinite { is_negative_infinity: true } => Self::Real(f64::NEG_INFINITY),
            JsonValue::Infinite { is_negative_infinity: false } => Self::Real(f64::INFINITY),
        }
    }
}

impl<T: Values> Values for Vec<T> {
    type Json = Vec<T::Json>;

    fn to_json(&self) -> Self::Json {
        self.iter().map(T::to_json).collect()
    }

    fn from_json(json: Self::Json) -> Self {
        json.into_iter().map(T::from_json).collect()
    }
}

impl Values for (String, Value) {
    type Json = (String, JsonValue);

    fn to_json(&self) -> Self::Json {
        (self.0.clone(), self.1.to_json())
    }

    fn from_json((name, value): Self::Json) -> Self {
        (name, Value::from_json(value))
    }
}

mod as_base64 {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

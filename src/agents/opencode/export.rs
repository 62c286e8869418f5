//! Writing a session as one document, `{"info": …, "messages": […]}`. A message of 1.x is `{"info": …, "parts":
//! […]}`, and one of 2.x is its own object with its `id` and `type`. OpenCode's JSON is passed on as it is written.

use serde_json::json;

use crate::formats::jsonl::Json;

/// The key under which the text of a row or a file is kept if it is no JSON object.
pub const DAMAGED: &str = "damaged";

pub fn document(info: &str, messages: &[String]) -> String {
    format!("{{\"info\":{info},\"messages\":[\n{}\n]}}\n", messages.join(",\n"))
}

pub fn message(info: &str, parts: &[String]) -> String {
    format!("{{\"info\":{info},\"parts\":{}}}", array(parts))
}

pub fn array(items: &[String]) -> String {
    format!("[{}]", items.join(","))
}

/// The object in `data`, with those of these members that it lacks.
pub fn object(members: &[(&str, &str)], data: &str) -> String {
    let Some(data) = Json::parse(data).ok().filter(|data| data.is_object()) else {
        return object(members, &json!({DAMAGED: data}).to_string());
    };
    let missing = members.iter().filter(|(key, _)| !data.get(key).exists());
    let mut all: Vec<String> = missing.map(|(key, value)| format!("{}:{}", json!(key), json!(value))).collect();
    let inside = data.raw()[1..data.raw().len() - 1].trim_ascii();
    all.extend((!inside.is_empty()).then(|| inside.to_owned()));
    format!("{{{}}}", all.join(","))
}

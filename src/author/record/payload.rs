//! What gsd-skill-creator's own readers need of a record, beyond what a user has to give.

use serde_json::{Value, json};

use crate::formats::jsonl::Json;

/// Whether the record is written with no envelope. `FeedbackStore` sees a person's feedback only so.
pub fn is_flat(category: &str, payload: Json<'_>) -> bool {
    category == "feedback" && !payload.get("operationId").exists()
}

/// The payload with a value for each missing field without which its reader would drop it or throw.
/// A field that was `null` stands twice, and the later value counts.
pub fn with_defaults(category: &str, payload: Json<'_>, now: jiff::Timestamp) -> String {
    // To the millisecond, as JavaScript's `toISOString` has it.
    let now = json!(format!("{now:.3}"));
    let defaults: Vec<(&str, Value)> = match category {
        "events" => vec![("emitted_at", now)],
        "lineage" => vec![("inputs", json!([])), ("outputs", json!([]))],
        _ if is_flat(category, payload) => vec![("id", json!(uuid::Uuid::new_v4().to_string())), ("timestamp", now)],
        _ => Vec::new(),
    };
    let missing = defaults.iter().filter(|(key, _)| !payload.get(key).exists());
    let members: String = missing.map(|(key, value)| format!(r#","{key}":{value}"#)).collect();
    // Each of these categories has required fields, so there is always a member before the comma.
    let mut object = payload.raw().to_owned();
    object.insert_str(object.len() - "}".len(), &members);
    object
}

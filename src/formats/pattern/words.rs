//! A payload as text: what search indexes, and the line that stands for it in a list of hits.

use crate::formats::jsonl::Json;

/// The strings and numbers of some JSON, one a line. Keys are left out, because every record has
/// them, and so are times in milliseconds, which would each be a word of their own in the index.
pub fn search_text(data: &str) -> String {
    let mut text = String::with_capacity(data.len());
    let mut tokens = Json::checked(data).tokens();
    while let Some(token) = tokens.next() {
        let value = match token.raw().as_bytes() {
            [b'"', ..] if !tokens.after_key() => token.text().unwrap_or_default(),
            digits @ [b'1' | b'2', ..] if digits.len() == 13 && digits.iter().all(u8::is_ascii_digit) => continue,
            [b'-' | b'0'..=b'9', ..] => token.raw().into(),
            _ => continue,
        };
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(&value);
    }
    text
}

/// One short line that says what a record is.
pub fn title(category: &str, data: &str) -> String {
    const MAX_LENGTH: usize = 100;
    /// The first of these that a payload has any of is used.
    const TELLING: [&[&str]; 7] = [
        &["command", "args"],
        &["decision"],
        &["event_name"],
        &["workflow_name", "step_id"],
        &["type", "skillName", "skill", "message", "observation"],
        &["summary", "name", "label", "event", "kind", "candidateToolName", "operationId", "artifactId"],
        &["sessionId", "session_id"],
    ];
    let payload = Json::checked(data);
    let values = |keys: &[&str]| keys.iter().map(|key| search_text(payload.get(key).raw()) + " ").collect::<String>();
    let telling = TELLING.into_iter().map(values).find(|text| !text.trim().is_empty());
    let text = telling.unwrap_or_else(|| search_text(data));
    let words = text.split_whitespace().take(MAX_LENGTH).collect::<Vec<_>>().join(" ");
    let mut title = if words.is_empty() { category.to_owned() } else { format!("{category}: {words}") };
    if let Some((cut, _)) = title.char_indices().nth(MAX_LENGTH) {
        title.replace_range(cut.., "…");
    }
    title
}

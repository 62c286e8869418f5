//! Replaying a session's log. Its first line holds the whole object, and each later one sets, extends or deletes the
//! value at a path. Only the values on such paths are taken apart; all others stay the text that they were.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::agents::formats::read_lines;
use crate::formats::jsonl::Json;

/// The values of `kind`.
const INITIAL: i64 = 0;
const SET: i64 = 1;
const PUSH: i64 = 2;
const DELETE: i64 = 3;

/// Far longer than any path that VS Code writes. It bounds the depth of the tree.
const MAX_PATH: usize = 32;

enum Node<'a> {
    Text(Json<'a>),
    Object(BTreeMap<Cow<'a, str>, Node<'a>>),
    Array(Vec<Node<'a>>),
}

/// The object that a log starts with, if the text is a log.
pub fn first_state(text: &str) -> Option<Json<'_>> {
    let first = text.trim_start().lines().next().filter(|line| line.contains("\"kind\""))?;
    let [kind, value] = Json::parse(first).ok()?.pick(["kind", "v"]);
    if kind.count() == Some(INITIAL) { Some(value) } else { None }
}

/// The object as JSON, and an error if some lines could not be applied.
pub fn replay(log: &str) -> (Cow<'_, str>, Result<(), String>) {
    let mut root = Node::Text(Json::default());
    let damage = read_lines(log, |line| root.apply(line));
    let mut json = String::new();
    root.write(&mut json);
    (json.into(), damage)
}

impl<'a> Node<'a> {
    fn apply(&mut self, line: Json<'a>) -> Option<()> {
        let [kind, path, value, length] = line.pick(["kind", "k", "v", "i"]);
        let kind = kind.count().filter(|kind| (INITIAL..=DELETE).contains(kind))?;
        if path.items().count() > MAX_PATH || (kind != INITIAL && !path.is_array()) {
            return None;
        }
        let target = path.items().try_fold(self, Self::child)?;
        match kind {
            INITIAL | SET => *target = Self::Text(value),
            PUSH => {
                let items = target.items()?;
                items.truncate(length.count().map_or(usize::MAX, |length| length as usize));
                items.extend(value.items().map(Self::Text));
            }
            _ => *target = Self::Text(Json::default()),
        }
        Some(())
    }

    /// The member or item under a key, which is made if it is missing.
    fn child(&mut self, key: Json<'a>) -> Option<&mut Self> {
        let missing = Self::Text(Json::default());
        if let Some(name) = key.text() {
            return Some(self.members()?.entry(name).or_insert(missing));
        }
        let (items, index) = (self.items()?, key.count()? as usize);
        if index == items.len() {
            items.push(missing);
        }
        items.get_mut(index)
    }

    fn members(&mut self) -> Option<&mut BTreeMap<Cow<'a, str>, Self>> {
        if let Self::Text(json) = *self
            && (json.is_object() || !json.exists())
        {
            *self = Self::Object(json.members().map(|(key, value)| (key, Self::Text(value))).collect());
        }
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    fn items(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Text(json) = *self
            && (json.is_array() || !json.exists())
        {
            *self = Self::Array(json.items().map(Self::Text).collect());
        }
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Text(json) => out.push_str(if json.exists() { json.raw() } else { "null" }),
            Self::Object(members) => {
                out.push('{');
                for (at, (key, value)) in members.iter().enumerate() {
                    out.extend([if at > 0 { "," } else { "" }, &serde_json::json!(key).to_string(), ":"]);
                    value.write(out);
                }
                out.push('}');
            }
            Self::Array(items) => {
                out.push('[');
                for (at, item) in items.iter().enumerate() {
                    out.push_str(if at > 0 { "," } else { "" });
                    item.write(out);
                }
                out.push(']');
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::replay;

    #[test]
    fn each_kind_of_line_changes_the_object() {
        for (line, expected) in [
            (r#"{"kind":1,"k":["a",1,"b"],"v":5}"#, Some(r#"{"a":[1,{"b":5}]}"#)),
            (r#"{"kind":1,"k":["c","d"],"v":5}"#, Some(r#"{"a":[1,{"b":2}],"c":{"d":5}}"#)),
            (r#"{"kind":2,"k":["a"],"v":[3]}"#, Some(r#"{"a":[1,{"b":2},3]}"#)),
            (r#"{"kind":2,"k":["a"],"i":1,"v":[3]}"#, Some(r#"{"a":[1,3]}"#)),
            (r#"{"kind":2,"k":["a"],"i":0}"#, Some(r#"{"a":[]}"#)),
            (r#"{"kind":3,"k":["a",1,"b"]}"#, Some(r#"{"a":[1,{"b":null}]}"#)),
            (r#"{"kind":1,"k":["a",4000000000],"v":5}"#, None),
            (r#"{"kind":9,"k":["a"]}"#, None),
        ] {
            let first = r#"{"a":[1,{"b":2}]}"#;
            let log = format!("{{\"kind\":0,\"v\":{first}}}\n{line}\n");
            let (object, damage) = replay(&log);
            assert_eq!((&*object, damage.is_ok()), (expected.unwrap_or(first), expected.is_some()), "{line}");
        }
    }
}

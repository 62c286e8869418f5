//! Telling a record that was edited in a later version of a transcript, as a scrubbed secret is, from one that was
//! lost, as a rewound turn is.
//!
//! This works on the text, before any agent's parser sees it. Some agents give records no ids, so their parsers know
//! a message by all the text before it, and would take everything after an edit for new.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use crate::formats::jsonl::Json;

/// The members that say what type of record something is.
const TYPE_KEYS: [&str; 2] = ["type", "role"];
/// The members that say which record it is. An edit leaves them alone.
const ID_KEYS: [&str; 7] = ["uuid", "id", "requestId", "sessionId", "timestamp", "created_at", "ts"];
/// The members in which a record may have those keys once more.
const WRAPPER_KEYS: [&str; 2] = ["info", "payload"];
/// The members of a document that list its records.
const LIST_KEYS: [&str; 2] = ["messages", "requests"];

/// The old text with each record in the newest form that it has, or `None` if the newer texts have all of its records.
/// `newer` starts with the newest. Every record stays on its line, or at its place in the document's list.
pub fn with_newest_forms(old: &str, newer: &[impl AsRef<str>], is_jsonl: bool) -> Option<String> {
    let old = Records::of(old, is_jsonl);
    let mut forms: Vec<Option<&str>> = vec![None; old.records.len()];
    let mut frame = None;
    for new in newer.iter().map(|text| Records::of(text.as_ref(), is_jsonl)) {
        if new.frame.is_some() != old.frame.is_some() {
            continue;
        }
        for (form, counterpart) in forms.iter_mut().zip(counterparts(&old.records, &new.records)) {
            if let Some(index) = counterpart {
                form.get_or_insert(new.records[index]);
                frame = frame.or(new.frame);
            }
        }
    }
    let is_lost = |(record, form): (&&str, &Option<&str>)| form.is_none() && !record.trim().is_empty();
    if !old.records.iter().zip(&forms).any(is_lost) {
        return None;
    }
    let records: Vec<&str> = old.records.iter().zip(forms).map(|(record, form)| form.unwrap_or(record)).collect();
    Some(match frame.or(old.frame) {
        Some((before, after)) => [before, &records.join(","), after].concat(),
        None => records.join("\n"),
    })
}

/// A text as a list of records: the messages of a JSON document, or else its lines.
struct Records<'a> {
    records: Vec<&'a str>,
    /// The text of a document before and after its messages, which holds such things as its title.
    frame: Option<(&'a str, &'a str)>,
}

impl<'a> Records<'a> {
    fn of(text: &'a str, is_jsonl: bool) -> Self {
        let document = if is_jsonl { Json::default() } else { Json::parse(text).unwrap_or_default() };
        match document.pick(LIST_KEYS).into_iter().chain([document]).find(|list| list.is_array()) {
            Some(list) => {
                let Range { start, end } = range_in(text, list.raw());
                Self {
                    records: list.items().map(Json::raw).collect(),
                    frame: Some((&text[..=start], &text[end - 1..])),
                }
            }
            None => Self { records: text.split('\n').collect(), frame: None },
        }
    }
}

/// Where a slice of a text lies in it.
fn range_in(text: &str, slice: &str) -> Range<usize> {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    start..start + slice.len()
}

/// For each old record, the index of the new one that is the same or is an edit of it.
fn counterparts(old: &[&str], new: &[&str]) -> Vec<Option<usize>> {
    let in_old: HashSet<&str> = old.iter().copied().collect();
    let mut by_text: HashMap<&str, VecDeque<usize>> = HashMap::default();
    new.iter().enumerate().for_each(|(index, record)| by_text.entry(record).or_default().push_back(index));
    // Few versions need this, and it takes parsing every added record.
    let mut by_label: Option<HashMap<Label<'_>, VecDeque<usize>>> = None;
    let index_labels = || {
        let mut by_label: HashMap<_, VecDeque<_>> = HashMap::default();
        for (index, record) in new.iter().enumerate().filter(|(_, record)| !in_old.contains(*record)) {
            by_label.entry(Label::of(record)).or_default().push_back(index);
        }
        by_label
    };

    let (mut is_taken, mut found) = (vec![false; new.len()], Vec::<Option<usize>>::new());
    let mut next = 0;
    for (index, record) in old.iter().enumerate() {
        let is_in_step = found.last().is_none_or(Option::is_some);
        let is_enclosed =
            is_in_step && old.get(index + 1).is_some_and(|it| !it.is_empty() && new.get(next + 1) == Some(it));
        let is_next = new.get(next).is_some_and(|candidate| {
            let may_be_edit = !in_old.contains(candidate);
            !is_taken[next] && (candidate == record || may_be_edit && is_edit(record, candidate, is_enclosed))
        });
        let first_free = |queue: Option<&mut VecDeque<usize>>| {
            let queue = queue?;
            std::iter::from_fn(|| queue.pop_front()).find(|&index| !is_taken[index])
        };
        let counterpart = if is_next {
            Some(next)
        } else if let Some(same) = first_free(by_text.get_mut(record)) {
            Some(same)
        } else {
            let label = Label::of(record);
            if label.has_id() { first_free(by_label.get_or_insert_with(index_labels).get_mut(&label)) } else { None }
        };
        if let Some(taken) = counterpart {
            (is_taken[taken], next) = (true, taken + 1);
        }
        found.push(counterpart);
    }
    found
}

/// Whether a record that stands where an old one stood is a later form of it. Without an id it has to keep half of
/// its words, or be enclosed by the same records as before.
fn is_edit(old: &str, new: &str, is_enclosed: bool) -> bool {
    // The last line of a copy may have been half written.
    if !old.is_empty() && new.starts_with(old) {
        return true;
    }
    let label = Label::of(old);
    label == Label::of(new) && (label.has_id() || is_enclosed || shares_half_of_its_words(old, new))
}

fn shares_half_of_its_words(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|record| {
        let said = serde_json::from_str(record).unwrap_or_else(|_| serde_json::Value::from(record));
        let mut words = HashSet::default();
        add_words(&said, &mut words);
        words
    });
    2 * old.intersection(&new).count() >= old.len().max(new.len())
}

/// The words of a value's texts, without those that every record has: its type, and tags such as `<user_query>`.
fn add_words(value: &serde_json::Value, words: &mut HashSet<String>) {
    use serde_json::Value;
    match value {
        Value::String(text) => {
            words.extend(text.split_whitespace().filter(|word| !word.starts_with('<')).map(str::to_owned));
        }
        Value::Array(items) => items.iter().for_each(|item| add_words(item, words)),
        Value::Object(members) => {
            let said = members.iter().filter(|(key, _)| !TYPE_KEYS.contains(&key.as_str()));
            said.for_each(|(_, member)| add_words(member, words));
        }
        _ => {}
    }
}

/// What a record says of its type and of its identity.
#[derive(PartialEq, Eq, Hash)]
struct Label<'a> {
    types: Vec<&'a str>,
    ids: Vec<&'a str>,
}

impl<'a> Label<'a> {
    fn of(record: &'a str) -> Self {
        let record = Json::parse(record).unwrap_or_default();
        let objects = || [record].into_iter().chain(record.pick(WRAPPER_KEYS));
        Self {
            types: objects().flat_map(|object| object.pick(TYPE_KEYS)).map(Json::raw).collect(),
            ids: objects().flat_map(|object| object.pick(ID_KEYS)).map(Json::raw).collect(),
        }
    }

    fn has_id(&self) -> bool {
        self.ids.iter().any(|id| !id.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Records are written `ID:TEXT`, or `TEXT` for one without an id, and are separated by `|`.
    fn jsonl(records: &str) -> String {
        let line = |record: &str| match record.split_once(':') {
            Some((id, text)) => format!("{{\"uuid\":\"{id}\",\"text\":\"{text}\"}}\n"),
            None => format!("{{\"role\":\"user\",\"text\":\"{record}\"}}\n"),
        };
        records.split('|').map(line).collect()
    }

    #[test]
    fn an_edited_record_takes_its_newest_form_and_a_lost_one_stays() {
        for (old, newer, read) in [
            ("1:a|2:b", &["1:a|2:b|3:c"][..], None),
            ("1:secret|2:b", &["1:gone|2:b"], None),
            ("1:a|2:secret", &["0:new|2:gone|1:a"], None),
            ("1:a|2:b", &["1:a|3:b"], Some("1:a|2:b")),
            ("1:secret|2:b", &["1:gone"], Some("1:gone|2:b")),
            ("1:secret|2:b|3:c", &["1:newest", "1:newer|2:b"], Some("1:newest|2:b|3:c")),
            ("1:a|2:b", &["1:a", "2:b"], None),
            ("hello|my word is secret", &["hello|my word is gone|thanks"], None),
            ("secret|thanks", &["gone|thanks"], None),
            ("go on|so|go on|so", &["go on!|so|go on|so"], None),
            ("one|two|three", &["one|four"], Some("one|two|three")),
            ("go on|go on", &["go on"], Some("go on|go on")),
        ] {
            let newer: Vec<String> = newer.iter().map(|records| jsonl(records)).collect();
            assert_eq!(with_newest_forms(&jsonl(old), &newer, true), read.map(jsonl), "{old}");
        }
    }

    #[test]
    fn a_half_written_line_is_not_lost() {
        let whole = jsonl("1:a|2:b");
        assert_eq!(with_newest_forms(&whole[..whole.len() - 5], &[&whole], true), None);
    }

    #[test]
    fn a_document_takes_the_newest_title_too() {
        let old = r#"{"title": "old", "messages": [{"id": 1, "text": "secret"}, {"id": 2}]}"#;
        let new = r#"{"title": "new", "messages": [{"id": 1, "text": "gone"}]}"#;
        let read = r#"{"title": "new", "messages": [{"id": 1, "text": "gone"},{"id": 2}]}"#;
        assert_eq!(with_newest_forms(old, &[new], false).as_deref(), Some(read));
        assert_eq!(with_newest_forms(new, &[read], false), None);
    }
}

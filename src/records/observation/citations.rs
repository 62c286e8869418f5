//! The ids that an observation mentions. Most numbers in a note are not ids, so one counts only when
//! it is padded like one, or follows `#` or a word such as "observation".

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::records::show::{Row, text};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Citations {
    pub all: Vec<i64>,
    /// Those that it says supersede it.
    pub successors: Vec<i64>,
    /// Those that it says it supersedes.
    pub predecessors: Vec<i64>,
}

impl Citations {
    pub fn of(observation: &Row) -> Self {
        let mut citations = Self::default();
        let superseded = text(observation, "status") == "superseded";
        citations.read(text(observation, "resolution"), superseded.then_some(Relation::Successor));
        citations.read(text(observation, "title"), None);
        citations.read(text(observation, "body"), None);
        for (key, value) in observation.get("fields").and_then(Value::as_object).into_iter().flatten() {
            let relation = match key.to_lowercase().replace([' ', '-'], "_").as_str() {
                "id" | "title" | "status" | "resolution" | "target" | "target_file" => continue,
                "superseded_by" => Some(Relation::Successor),
                "supersedes" => Some(Relation::Predecessor),
                "related" | "see_also" | "duplicate_of" => Some(Relation::Mention),
                _ => None,
            };
            citations.read(&value.as_str().map_or_else(|| value.to_string(), String::from), relation);
        }
        for ids in [&mut citations.all, &mut citations.successors, &mut citations.predecessors] {
            ids.sort_unstable();
            ids.dedup();
        }
        citations
    }

    /// `expected` is what a bare number means, in a text that is there to name other observations.
    fn read(&mut self, text: &str, expected: Option<Relation>) {
        static NUMBERS: LazyLock<Regex> = LazyLock::new(|| {
            let numbers = r"(?ix-u)
                (?: \b (?<verb> supersedes | superseded \s+ by | duplicate \s+ of ) :? \s+ )?
                (?: \b (?<noun> obs (?: ervations? )? | entry | entries ) [\s-]?
                  | \b (?<foreign> pr | mr | issues? | request | ticket | bug | step | line ) \s* )?
                (?<ids> \#? \d+ (?: (?: , | ,? \s and ) \s \#? \d+ )* ) (?<unit> [-.:/] \d+ (?: [-.:/] \d+ )* | \w+ )?";
            Regex::new(numbers).expect("the pattern is valid")
        });
        for found in NUMBERS.captures_iter(text) {
            let before = &text[..found.get_match().start()];
            let glued = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "-_.".contains(c));
            if glued || found.name("foreign").is_some() || found.name("unit").is_some() {
                continue;
            }
            let said = found.name("verb").map(|verb| Relation::of(verb.as_str()));
            let relation = said.or(expected).or(found.name("noun").map(|_| Relation::Mention));
            for id in found["ids"].split([',', ' ']) {
                let marked = id.starts_with('#') || (id.len() == 4 && id.starts_with('0'));
                if let (Some(relation), Ok(number)) =
                    (relation.or(marked.then_some(Relation::Mention)), id.trim_start_matches('#').parse())
                {
                    self.add(relation, number);
                }
            }
        }
    }

    fn add(&mut self, relation: Relation, number: i64) {
        self.all.push(number);
        match relation {
            Relation::Successor => self.successors.push(number),
            Relation::Predecessor => self.predecessors.push(number),
            Relation::Mention => {}
        }
    }
}

#[derive(Clone, Copy)]
enum Relation {
    Successor,
    Predecessor,
    Mention,
}

impl Relation {
    fn of(verb: &str) -> Self {
        match verb.to_lowercase().split_whitespace().next() {
            Some("superseded") => Self::Successor,
            Some("supersedes") => Self::Predecessor,
            _ => Self::Mention,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Citations;

    fn citations(observation: serde_json::Value) -> Citations {
        Citations::of(observation.as_object().unwrap())
    }

    #[test]
    fn only_ids_are_citations() {
        for (body, expected) in [
            ("See observation 12, obs-013 and #14.", vec![12, 13, 14]),
            ("As in observations 3, 4 and 5; also 0021-wrong-tag.md", vec![3, 4, 5, 21]),
            ("PR #15, issue #16, tools#17, DEC-0054, 2026-03-02, 1.0042, #12ab34, 7 times", vec![]),
        ] {
            assert_eq!(citations(json!({ "body": body })).all, expected, "{body}");
        }
    }

    #[test]
    fn succession_is_read_from_either_side() {
        let old = citations(json!({"status": "superseded", "resolution": "see 12, since 2026-03-02 (PR 40)"}));
        assert_eq!(old.successors, [12]);
        let new =
            citations(json!({"body": "This supersedes observation 7.", "fields": {"id": "0012", "supersedes": [8]}}));
        assert_eq!((new.predecessors, new.all), (vec![7, 8], vec![7, 8]));
    }
}

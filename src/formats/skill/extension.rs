//! gsd-skill-creator's additions to a skill: whether it is enabled, its triggers, and what it has
//! learnt. If the current block exists it is used alone, as upstream does.

use std::ops::RangeInclusive;

use super::{Trigger, TriggerKind};
use crate::formats::header::{Fields, Value};
use crate::formats::{Problem, date, quote};

#[derive(Debug, Default, PartialEq)]
pub struct Extension {
    pub enabled: bool,
    pub triggers: Vec<Trigger>,
    pub threshold: Option<f64>,
    pub application_count: Option<u32>,
    /// The mean of the scores.
    pub feedback_score: Option<f64>,
    pub corrections: Option<usize>,
    pub last_refined: Option<String>,
}

impl Extension {
    pub(super) fn read(fields: &Fields, problems: &mut Vec<Problem>) -> Self {
        let current = fields.get("metadata").and_then(|metadata| {
            let block = metadata.value.get("extensions")?.get("gsd-skill-creator")?;
            matches!(block, Value::Map(_)).then_some((metadata.span.line, block))
        });
        let find = |name: &str| match current {
            Some((line, block)) => Some((line, block.get(name)?)),
            None => fields.get(name).map(|field| (field.span.line, &field.value)),
        };
        let enabled = find("enabled").and_then(|(line, value)| Reader { line, problems }.truth("enabled", Some(value)));
        let mut extension = Self { enabled: enabled.unwrap_or(true), ..Self::default() };
        if let Some((line, triggers)) = find("triggers") {
            extension.read_triggers(triggers, &mut Reader { line, problems });
        }
        if let Some((line, learning)) = find("learning") {
            extension.read_learning(learning, &mut Reader { line, problems });
        }
        extension
    }

    fn read_triggers(&mut self, triggers: &Value, reader: &mut Reader<'_>) {
        let is_map = matches!(triggers, Value::Map(_));
        let lists = [
            (TriggerKind::Intent, if is_map { triggers.get("intents") } else { Some(triggers) }),
            (TriggerKind::File, triggers.get("files")),
            (TriggerKind::Context, triggers.get("contexts")),
        ];
        for (kind, list) in lists {
            let values = list.map(Value::items).unwrap_or_default();
            self.triggers.extend(values.into_iter().map(|value| Trigger { kind, value: value.into() }));
        }
        reader.problems.extend(self.triggers.iter().filter_map(|trigger| trigger.problem(reader.line)));
        self.threshold = reader.number("threshold", triggers.get("threshold"), 0.0..=1.0);
    }

    fn read_learning(&mut self, learning: &Value, reader: &mut Reader<'_>) {
        let list = |name| match learning.get(name) {
            Some(Value::List(items)) => Some(items.as_slice()),
            Some(Value::Null) | None => None,
            Some(single) => Some(std::slice::from_ref(single)),
        };
        let count = learning.get("applicationCount");
        self.application_count = reader.read("applicationCount", count, "a count", |text| text.parse().ok());
        let scores = list("feedbackScores").unwrap_or_default().iter();
        let scores: Vec<f64> =
            scores.filter_map(|score| reader.number("feedbackScores", Some(score), 1.0..=5.0)).collect();
        self.feedback_score = (!scores.is_empty()).then(|| scores.iter().sum::<f64>() / scores.len() as f64);
        self.corrections = list("corrections").map(<[Value]>::len);
        self.last_refined =
            reader.read("lastRefined", learning.get("lastRefined"), "a time", |text| date::utc_time(text).ok());
    }
}

/// Reads typed values from the field on one line, and reports those of the wrong type.
pub(super) struct Reader<'a> {
    pub line: u32,
    pub problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    pub fn truth(&mut self, name: &str, value: Option<&Value>) -> Option<bool> {
        self.read(name, value, "true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        })
    }

    fn number(&mut self, name: &str, value: Option<&Value>, range: RangeInclusive<f64>) -> Option<f64> {
        let wanted = format!("a number from {} to {}", range.start(), range.end());
        self.read(name, value, &wanted, |text| {
            text.replace(',', ".").parse().ok().filter(|number| range.contains(number))
        })
    }

    fn read<T>(
        &mut self,
        name: &str,
        value: Option<&Value>,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let text = value?.text()?;
        let parsed = parse(text.trim());
        if parsed.is_none() {
            let message = format!("`{name}` {} is not {wanted}, and was ignored", quote(&text));
            self.problems.push(Problem::warning(self.line, "invalid-field", message));
        }
        parsed
    }
}

//! The fields of the typed categories. Unknown fields are always allowed.

use crate::formats::jsonl::Json;
use crate::formats::quote;
use Type::{Amount, Bool, Count, EventName, Iso, List, Number, Object, OneOf, Score, Text, Texts};

/// The categories of the generic store.
pub const CATEGORIES: [&str; 9] =
    ["commands", "decisions", "workflows", "contexts", "sessions", "events", "executions", "feedback", "lineage"];

/// Why a payload is not fit to be written to a category.
pub fn faults(category: &str, data: Json<'_>) -> Vec<String> {
    let has = |key| data.get(key).exists();
    let shape = match category {
        "commands" => COMMAND,
        "decisions" if has("approved") && !has("decision") => GATE_DECISION,
        "decisions" => DECISION,
        "sessions" => SESSION,
        "events" => EVENT,
        "executions" => EXECUTION,
        "feedback" if has("operationId") => OPERATION_FEEDBACK,
        "feedback" => USER_FEEDBACK,
        "lineage" => LINEAGE,
        _ => return Vec::new(),
    };
    let mut faults = Vec::new();
    check(shape, data, "", &|_| true, &mut faults);
    faults
}

/// What is wrong with a session summary that has been written. Only its id is indispensable.
pub fn session_faults(data: Json<'_>) -> Vec<String> {
    let mut faults = Vec::new();
    check(SESSION, data, "", &|name| name == "sessionId", &mut faults);
    faults
}

fn check(shape: &Shape, data: Json<'_>, prefix: &str, missed: &dyn Fn(&str) -> bool, faults: &mut Vec<String>) {
    let mut values = vec![Json::default(); shape.len()];
    for (key, value) in data.members() {
        if let Some(index) = shape.iter().position(|field| field.name == key) {
            values[index] = value;
        }
    }
    for (Field { name, kind, required }, value) in shape.iter().zip(values) {
        if !value.exists() {
            if *required && missed(name) {
                faults.push(format!("`{prefix}{name}` is missing; it has to be {}", kind.description()));
            }
        } else if !kind.admits(value) {
            faults.push(format!("`{prefix}{name}` has to be {}, not {}", kind.description(), quote(value.raw())));
        } else if let Object(inner) = kind {
            check(inner, value, &format!("{name}."), missed, faults);
        }
    }
}

type Shape = [Field];

struct Field {
    name: &'static str,
    kind: Type,
    required: bool,
}

const fn required(name: &'static str, kind: Type) -> Field {
    Field { name, kind, required: true }
}

const fn optional(name: &'static str, kind: Type) -> Field {
    Field { name, kind, required: false }
}

enum Type {
    Text,
    Texts,
    OneOf(&'static [&'static str]),
    EventName,
    Iso,
    Bool,
    Number,
    Amount,
    Count,
    Score,
    List,
    Object(&'static Shape),
}

impl Type {
    fn admits(&self, value: Json<'_>) -> bool {
        let word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-'))
        };
        match self {
            Text => value.is_string(),
            Texts => value.is_array() && value.items().all(Json::is_string),
            OneOf(choices) => choices.contains(&value.tag()),
            EventName => value.tag().split_once(':').is_some_and(|(first, second)| word(first) && word(second)),
            Iso => value.tag().parse::<jiff::Timestamp>().is_ok(),
            Bool => value.bool().is_some(),
            Number => value.number().is_some(),
            Amount => !value.is_string() && value.amount().is_some(),
            Count => !value.is_string() && value.amount().is_some_and(|amount| amount.fract() == 0.0),
            Score => value.number().is_some_and(|score| (1.0..=5.0).contains(&score)),
            List => value.is_array(),
            Object(_) => value.is_object(),
        }
    }

    fn description(&self) -> String {
        match self {
            Text => "a string",
            Texts => "a list of strings",
            OneOf(choices) => return format!("one of {}", choices.join(", ")),
            EventName => "two lower-case words joined by a colon",
            Iso => "a time such as 2026-03-02T09:30:00Z",
            Bool => "true or false",
            Number => "a number",
            Amount => "a number from 0 up",
            Count => "a whole number from 0 up",
            Score => "a number from 1 to 5",
            List => "a list",
            Object(_) => "an object",
        }
        .to_owned()
    }
}

const COMMAND: &Shape = &[required("command", Text), optional("args", Texts), optional("context", Object(&[]))];

const DECISION: &Shape =
    &[required("decision", Text), optional("options", Texts), optional("chosen", Text), optional("rationale", Text)];

const GATE_DECISION: &Shape = &[
    required("approved", Bool),
    optional("reasoning", Texts),
    optional("evidence", Object(&[])),
    optional("candidateToolName", Text),
    optional("candidateInputHash", Text),
    optional("timestamp", Iso),
];

const SESSION: &Shape = &[
    required("sessionId", Text),
    required("startTime", Amount),
    required("endTime", Amount),
    required("durationMinutes", Amount),
    required("source", Text),
    required("reason", Text),
    required("metrics", Object(METRICS)),
    required("topCommands", Texts),
    required("topFiles", Texts),
    required("topTools", Texts),
    required("activeSkills", Texts),
    optional("tier", Text),
    optional("squashedFrom", Count),
];

const METRICS: &Shape = &[
    required("userMessages", Count),
    required("assistantMessages", Count),
    required("toolCalls", Count),
    required("uniqueFilesRead", Count),
    required("uniqueFilesWritten", Count),
    required("uniqueCommandsRun", Count),
];

const EVENT: &Shape = &[
    required("event_name", EventName),
    required("emitted_by", Text),
    required("status", OneOf(&["pending", "consumed", "expired"])),
    optional("emitted_at", Iso),
    optional("consumed_by", Text),
    optional("consumed_at", Iso),
    optional("ttl_hours", Amount),
];

const EXECUTION: &Shape = &[
    required("sessionId", Text),
    required("pairs", List),
    optional("context", Object(&[])),
    optional("completeCount", Count),
    optional("partialCount", Count),
    optional("capturedAt", Amount),
];

const USER_FEEDBACK: &Shape = &[
    required("type", OneOf(&["correction", "override", "rating"])),
    required("skillName", Text),
    optional("sessionId", Text),
    optional("timestamp", Iso),
    optional("original", Text),
    optional("corrected", Text),
    optional("diff", List),
    optional("rejected", Bool),
    optional("reason", Text),
    optional("score", Score),
];

const OPERATION_FEEDBACK: &Shape = &[
    required("operationId", Text),
    optional("timestamp", Iso),
    optional("status", OneOf(&["success", "failure", "timeout", "error"])),
    optional("exitCode", Number),
    optional("durationMs", Amount),
    optional("error", Text),
    optional("matched", Bool),
    optional("consecutiveMismatches", Count),
];

const LINEAGE: &Shape = &[
    required("artifactId", Text),
    required("artifactType", OneOf(&["observation", "pattern", "candidate", "script", "decision", "execution"])),
    required("stage", OneOf(&["capture", "analysis", "detection", "generation", "gatekeeping", "feedback"])),
    optional("inputs", Texts),
    optional("outputs", Texts),
    optional("metadata", Object(&[])),
    optional("timestamp", Iso),
];

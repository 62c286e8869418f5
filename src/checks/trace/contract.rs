//! The generic validator: one trace against the rules of its schema.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::file_name;
use super::schemas::Rules;
use crate::formats::trace::contract::{Constraint, FieldGroup, Target};
use crate::formats::trace::envelope::Envelope;
use crate::formats::trace::link;
use crate::formats::trace::outline::{BodyField, Outline};
use crate::formats::{Problem, Severity, cap_problems, quote};
use crate::text::nearest;

const POINTER: &str = "tiinex.pointer.v1";

/// An envelope's values under the names that contracts use, such as `Current -> Why`.
pub type EnvelopeFields = BTreeMap<String, String>;

/// The values of a repeated name are the lines of one.
pub fn envelope_fields(envelope: Option<&Envelope>) -> EnvelopeFields {
    let mut fields = EnvelopeFields::new();
    for (name, field) in envelope.iter().flat_map(|envelope| envelope.qualified()) {
        fields.entry(name).and_modify(|value| value.push('\n')).or_default().push_str(&field.value);
    }
    fields
}

/// As much of a trace as a contract speaks of.
pub struct Subject<'a> {
    pub path: &'a str,
    pub envelope: &'a EnvelopeFields,
    pub outline: &'a Outline,
    /// The line at which the body starts.
    pub body_line: u32,
}

pub fn check(subject: &Subject<'_>, rules: &Rules) -> Vec<Problem> {
    let Some(schema) = rules.ancestry.first() else { return Vec::new() };
    let contract = &rules.contract;
    let mut validator = Validator::new(subject, schema);
    validator.problems.extend(file_name::check(link::file_name(subject.path), schema, &contract.file_names));
    if contract.needs_title && subject.outline.title().is_none() {
        validator.require(subject.body_line, "missing-title", "a title", "start the body with a `# ` heading".into());
    }
    contract.sections.iter().for_each(|section| validator.check_section(section));
    contract.field_groups.iter().for_each(|group| validator.check_group(group));
    contract.constraints.iter().for_each(|constraint| validator.check_constraint(constraint));
    for name in contract.envelope_fields.iter().filter(|name| !validator.envelope_has(name)).collect::<Vec<_>>() {
        validator.require(1, "missing-field", &format!("the field {}", quote(name)), "add it to the envelope".into());
    }
    if rules.inherits(POINTER) && !validator.points_somewhere() {
        let hint = "add a parent, an `Origin` under `Current`, or a `Destinations` list".into();
        validator.require(subject.body_line, "missing-field", "something to point at", hint);
    }
    // A schema and its parent may ask for the same thing.
    let mut seen = HashSet::new();
    validator.problems.retain(|problem| seen.insert((problem.line, problem.message.clone())));
    cap_problems(&mut validator.problems);
    validator.problems
}

struct Validator<'a> {
    subject: &'a Subject<'a>,
    schema: &'a str,
    /// The indexes of the headings of each level and text.
    headings: HashMap<(usize, &'a str), Vec<usize>>,
    /// The fields of each name directly under each heading.
    fields: HashMap<(usize, &'a str), Vec<&'a BodyField>>,
    problems: Vec<Problem>,
}

impl<'a> Validator<'a> {
    fn new(subject: &'a Subject<'a>, schema: &'a str) -> Self {
        let mut validator =
            Self { subject, schema, headings: HashMap::new(), fields: HashMap::new(), problems: Vec::new() };
        for (index, heading) in subject.outline.headings.iter().enumerate() {
            validator.headings.entry((heading.level, &heading.text)).or_default().push(index);
        }
        for found in &subject.outline.fields {
            if let Some(heading) = found.heading {
                validator.fields.entry((heading, &found.field.name)).or_default().push(found);
            }
        }
        validator
    }

    fn check_section(&mut self, name: &'a str) {
        if self.headings.contains_key(&(2, name)) {
            return;
        }
        let headings = self.subject.outline.headings.iter().take(MAX_CANDIDATES);
        let similar = nearest(name, headings.clone().map(|heading| heading.text.as_str()));
        let hint = match headings.into_iter().find(|heading| Some(heading.text.as_str()) == similar) {
            Some(heading) => format!("the heading on line {} has to be exactly `## {name}`", heading.line),
            None => format!("add `## {name}`"),
        };
        self.require(self.subject.body_line, "missing-section", &format!("the section {}", quote(name)), hint);
    }

    /// Fields do not make their section required: they apply once it is there.
    fn check_group(&mut self, group: &'a FieldGroup) {
        let Some(heading) = self.heading(&group.target) else { return };
        if group.per_entry {
            return self.check_entries(group, heading);
        }
        let line = self.subject.outline.headings[heading].line;
        for name in &group.required {
            if !self.fields.contains_key(&(heading, name.as_str())) {
                self.require_field(line, name, &group.target);
            }
        }
        for name in group.required.iter().chain(&group.optional) {
            let mut own = self.named(heading, name).iter().filter(|found| found.listed && found.entry.is_none());
            if let (Some(first), Some(second)) = (own.next(), own.next()) {
                let (section, first) = (quote(&group.target.text), first.field.span.line);
                let message = format!("the field {} of {section} is already given on line {first}", quote(name));
                self.problems.push(Problem::error(second.field.span.line, "repeated-field", message));
            }
        }
    }

    /// An entry is a list item with fields nested in it.
    fn check_entries(&mut self, group: &'a FieldGroup, heading: usize) {
        let fields = self.subject.outline.fields.iter().filter(|found| found.heading == Some(heading));
        let mut entries: Vec<u32> = fields.filter_map(|found| found.entry).collect();
        entries.dedup();
        for name in &group.required {
            let having: HashSet<u32> = self.named(heading, name).iter().filter_map(|found| found.entry).collect();
            for &line in entries.iter().filter(|line| !having.contains(line)).take(MAX_CANDIDATES) {
                self.require_field(line, name, &group.target);
            }
        }
    }

    fn check_constraint(&mut self, constraint: &'a Constraint) {
        let Some(heading) = self.heading(&constraint.target) else { return };
        let fields = self.named(heading, &constraint.field).iter().map(|found| &found.field);
        let refused = fields.filter(|field| !allows(constraint, &field.value)).take(MAX_CANDIDATES).map(|field| {
            let severity =
                if constraint.closed || field.value == "unknown" { Severity::Error } else { Severity::Warning };
            let (name, value) = (quote(&field.name), quote(&field.value));
            let message = format!("{name} is {value}, which is not among the values of {}", quote(self.schema));
            let allowed: Vec<String> =
                constraint.values.iter().chain(&constraint.shapes).take(20).map(|value| quote(value)).collect();
            Problem::new(severity, field.span.line, "field-value", message).hint(format!("use {}", allowed.join(", ")))
        });
        let refused: Vec<Problem> = refused.collect();
        self.problems.extend(refused);
    }

    /// The one heading that owns a group's fields.
    fn heading(&mut self, target: &'a Target) -> Option<usize> {
        let found = self.headings.get(&(target.level, target.text.as_str()))?;
        if let [first, second, ..] = found[..] {
            let [first, second] = [first, second].map(|index| self.subject.outline.headings[index].line);
            let message = format!("the section {} is already on line {first}", quote(&target.text));
            self.problems.push(Problem::error(second, "repeated-section", message).hint("merge the two"));
            return None;
        }
        found.first().copied()
    }

    fn named(&self, heading: usize, name: &'a str) -> &[&'a BodyField] {
        self.fields.get(&(heading, name)).map_or(&[], Vec::as_slice)
    }

    fn envelope_has(&self, name: &str) -> bool {
        self.subject.envelope.get(name).is_some_and(|value| !value.is_empty())
    }

    fn points_somewhere(&self) -> bool {
        let names = ["Parent -> Trace", "Parent -> Parent Trace", "Parent Trace", "Current -> Origin", "Origin"];
        names.iter().any(|name| self.envelope_has(name))
            || self.headings.keys().chain(self.fields.keys()).any(|(_, name)| *name == "Destinations")
    }

    fn require_field(&mut self, line: u32, name: &str, target: &Target) {
        let what = format!("the field {} in {}", quote(name), quote(&target.text));
        self.require(line, "missing-field", &what, format!("add `- {name}: …`"));
    }

    fn require(&mut self, line: u32, code: &'static str, what: &str, hint: String) {
        self.problems.push(Problem::error(line, code, format!("{} requires {what}", quote(self.schema))).hint(hint));
    }
}

/// How many headings, entries or values one rule looks at to word its problems.
const MAX_CANDIDATES: usize = 100;

/// A link is the only shape that is defined, so any other has to let every value pass.
fn allows(constraint: &Constraint, value: &str) -> bool {
    (constraint.values.is_empty() && constraint.shapes.is_empty())
        || constraint.values.iter().any(|allowed| allowed == value.trim_matches('`'))
        || constraint.shapes.iter().any(|shape| shape != "Markdown Link" || link::split(value).is_some())
}

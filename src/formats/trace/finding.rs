//! What a finding says. Its schema asks for sections and no fields, so each part is the customary
//! field where there is one, and else the text of its section.

use super::Trace;
use super::item::Field;

pub const SCHEMA: &str = "tiinex.discovery.finding.v1";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Finding {
    pub finding_type: Option<String>,
    pub finding: Option<String>,
    pub triage: Option<String>,
    pub next_step: Option<String>,
}

impl Finding {
    pub fn of(trace: &Trace<'_>) -> Self {
        let value = |field: &Field| field.value.clone();
        let finding_type = field(trace, Some("Finding"), "Finding Type").or_else(|| field(trace, None, "Finding Type"));
        let next_step = field(trace, Some("Triage"), "Next Step").or_else(|| field(trace, None, "Next Step"));
        let triage = field(trace, Some("Triage"), "Triage").or_else(|| field(trace, Some("Triage"), "Candidate Role"));
        let finding = field(trace, Some("Finding"), "Finding");
        Self {
            finding: finding.map(value).or_else(|| section(trace, "Finding", finding_type)),
            triage: triage.map(value).or_else(|| section(trace, "Triage", next_step)),
            finding_type: finding_type.map(value),
            next_step: next_step.map(value).or_else(|| section(trace, "Next Step", None)),
        }
    }
}

/// The first field of a name that has a value, in one section or anywhere.
fn field<'a>(trace: &'a Trace<'_>, section: Option<&str>, name: &str) -> Option<&'a Field> {
    let outline = &trace.outline;
    let named = outline.fields.iter().filter(|found| found.field.name.eq_ignore_ascii_case(name));
    let mut placed = named.filter(|found| {
        section.is_none_or(|wanted| outline.section_of(found).is_some_and(|name| name.eq_ignore_ascii_case(wanted)))
    });
    placed.find(|found| !found.field.value.is_empty()).map(|found| &found.field)
}

/// A section's text, without the lines of a field that has a column of its own.
fn section(trace: &Trace<'_>, name: &str, without: Option<&Field>) -> Option<String> {
    let body = &trace.outline.sections().find(|section| section.text.eq_ignore_ascii_case(name))?.body;
    let text = trace.text(body);
    let kept = match without.map(|field| &field.span.bytes).filter(|bytes| body.bytes.contains(&bytes.start)) {
        Some(bytes) => {
            let above = text[..bytes.start - body.bytes.start].trim_end_matches(|c| !matches!(c, '\n' | '\r'));
            [above.trim_end(), &text[bytes.end - body.bytes.start..]].concat()
        }
        None => text.into(),
    };
    Some(kept.trim().replace("\r\n", "\n")).filter(|text| !text.is_empty())
}

//! What a new trace says, and its text above the footer.

use crate::author::one_line;
use crate::checks::trace::PLACEHOLDER;
use crate::formats::trace::contract::Contract;
use crate::formats::trace::{finding, link};

const ENVELOPE_SCHEMA: &str = "tiinex.root.v1";

pub struct Draft {
    pub schema: &'static str,
    /// The last word of the schema's name, for file names.
    pub noun: &'static str,
    pub title: String,
    pub why: Option<String>,
    pub authors: Option<String>,
    sections: Vec<Section>,
}

struct Section {
    name: String,
    parts: Vec<Part>,
}

enum Part {
    /// A field whatever its text is, because a table or a contract looks for it by name.
    Field(String, Option<String>),
    /// A field if its text is one line, and else that text as it is.
    Text(&'static str, Option<String>),
}

/// The texts of a finding.
#[derive(Default)]
pub struct Finding {
    pub context: Option<String>,
    pub finding_type: Option<String>,
    pub finding: Option<String>,
    pub provenance: Option<String>,
    pub triage: Option<String>,
    pub next_step: Option<String>,
    pub limits: Option<String>,
}

/// The texts of a discovery.
#[derive(Default)]
pub struct Discovery {
    pub intent: Option<String>,
    pub field: Option<String>,
    pub in_scope: Option<String>,
    pub out_of_scope: Option<String>,
    pub method: Option<String>,
    pub boundaries: Option<String>,
    pub outcome: Option<String>,
    pub limits: Option<String>,
}

/// What a child's envelope says of its parent, which is in the same folder.
pub struct Parent<'a> {
    pub name: &'a str,
    pub schema: &'a str,
    pub created_at: Option<String>,
}

impl Draft {
    pub fn finding(title: String, texts: Finding) -> Self {
        let optional = |name: &str, text: Option<String>| text.map(|text| Part::Field(name.into(), Some(text)));
        let finding_type = optional("Finding Type", texts.finding_type);
        let next_step = optional("Next Step", texts.next_step);
        let sections = vec![
            section("Discovery Context", [Part::Text("Context", texts.context)]),
            section("Finding", finding_type.into_iter().chain([Part::Text("Finding", texts.finding)])),
            section("Provenance", [Part::Text("Source", texts.provenance)]),
            section("Triage", [Part::Text("Candidate Role", texts.triage)].into_iter().chain(next_step)),
            section("Interpretation Limits", [Part::Text("Limits", texts.limits)]),
        ];
        Self { schema: finding::SCHEMA, noun: "finding", title, why: None, authors: None, sections }
    }

    pub fn discovery(title: String, texts: Discovery) -> Self {
        let field = [("Field", texts.field), ("In Scope", texts.in_scope), ("Out Of Scope", texts.out_of_scope)];
        let sections = vec![
            section("Discovery Intent", [Part::Text("Intent", texts.intent)]),
            section("Discovery Field", field.map(|(name, text)| Part::Field(name.into(), text))),
            section("Discovery Method", [Part::Text("Method", texts.method)]),
            section("Discovery Boundaries", [Part::Text("Boundary", texts.boundaries)]),
            section("Discovery Outcome", [Part::Text("Outcome", texts.outcome)]),
            section("Interpretation Limits", [Part::Text("Limits", texts.limits)]),
        ];
        Self { schema: "tiinex.discovery.v1", noun: "discovery", title, why: None, authors: None, sections }
    }

    /// Adds placeholders for whatever more the workspace's own copy of the schema requires.
    pub(super) fn complete(&mut self, contract: &Contract) {
        for name in &contract.sections {
            if self.sections.iter().all(|section| section.name != *name) {
                self.sections.push(section(name, []));
            }
        }
        for group in contract.field_groups.iter().filter(|group| group.target.level == 2 && !group.per_entry) {
            if let Some(section) = self.sections.iter_mut().find(|section| section.name == group.target.text) {
                group.required.iter().for_each(|name| section.require(name));
            }
        }
    }

    pub(super) fn section_names(&self) -> impl Iterator<Item = &str> {
        self.sections.iter().map(|section| section.name.as_str())
    }

    /// The envelope and the body. `reference` gives what to write for a schema's id.
    pub(super) fn text(&self, parent: Option<&Parent<'_>>, now: &str, reference: impl Fn(&str) -> String) -> String {
        let item = |name: &str, value: Option<&str>| value.map(|value| format!("  - {name}: {}", one_line(value)));
        let mut lines =
            vec![Some(format!("# Continuity Context\n\n- Envelope Schema: {}", reference(ENVELOPE_SCHEMA)))];
        if let Some(parent) = parent {
            lines.extend([
                Some("- Parent".into()),
                item("Parent Schema", Some(&reference(parent.schema))),
                item("Created At", parent.created_at.as_deref()),
                item("Trace", Some(&link::to_sibling(parent.name, parent.name))),
                Some(format!("  - Origin:\n    - {}", link::to_sibling("relative", parent.name))),
            ]);
        }
        lines.extend([
            Some("- Current".into()),
            item("Current Schema", Some(&reference(self.schema))),
            item("Created At", Some(now)),
            item("Authors", given(&self.authors)),
            item("Why", given(&self.why)),
            item("Summary", Some(&self.title)),
            Some(format!("\n---\n\n{}", title_heading(&self.title))),
        ]);
        lines.extend(self.sections.iter().map(|section| Some(format!("\n## {}\n\n{}", section.name, section.text()))));
        lines.into_iter().flatten().map(|line| line + "\n").collect::<String>() + "\n---\n"
    }
}

impl Section {
    fn require(&mut self, name: &str) {
        for part in &mut self.parts {
            match part {
                Part::Field(label, _) if label == name => return,
                Part::Text(label, text) if *label == name => {
                    *part = Part::Field(name.into(), text.take());
                    return;
                }
                _ => {}
            }
        }
        self.parts.push(Part::Field(name.into(), None));
    }

    fn text(&self) -> String {
        let field = |name: &str, text: Option<&str>| {
            let lines: Vec<&str> = text.unwrap_or(PLACEHOLDER).split(['\n', '\r']).filter(|l| !l.is_empty()).collect();
            format!("- {name}: {}\n", lines.join("\n    "))
        };
        let parts = self.parts.iter().map(|part| match part {
            Part::Field(name, text) => field(name, given(text)),
            Part::Text(name, text) => match given(text) {
                Some(text) if text.contains(['\n', '\r']) => format!("\n{}\n\n", text.replace("\r\n", "\n")),
                text => field(name, text),
            },
        });
        let text: String = parts.collect();
        if text.is_empty() { PLACEHOLDER.into() } else { text.trim().into() }
    }
}

/// Markdown takes `#` marks at the end of a heading for its closing, so a title that ends in some gets a closing.
fn title_heading(title: &str) -> String {
    let before_marks = title.trim_end_matches('#');
    let closing = if before_marks.is_empty() || before_marks.ends_with(' ') { " #" } else { "" };
    format!("# {title}{closing}")
}

fn section(name: &str, parts: impl IntoIterator<Item = Part>) -> Section {
    Section { name: name.into(), parts: parts.into_iter().collect() }
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

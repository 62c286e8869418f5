//! The rules of the published schemas, for workspaces that do not hold their files.

use crate::formats::trace::contract::{Contract, FieldGroup, Target};

pub const ROOT: &str = "tiinex.root.v1";

pub struct BuiltIn {
    pub id: &'static str,
    pub parent: &'static str,
    /// Each required section, with its required fields.
    sections: &'static [(&'static str, &'static [&'static str])],
    /// Its sections replace its parent's.
    replaces: bool,
}

impl BuiltIn {
    pub fn contract(&self) -> Contract {
        let group = |&(section, fields): &(&str, &[&str])| FieldGroup {
            name: section.into(),
            target: Target { level: 2, text: section.into() },
            required: fields.iter().copied().map(String::from).collect(),
            optional: Vec::new(),
            per_entry: false,
        };
        Contract {
            needs_title: true,
            sections: self.sections.iter().map(|&(section, _)| section.into()).collect(),
            field_groups: self.sections.iter().filter(|(_, fields)| !fields.is_empty()).map(group).collect(),
            file_names: vec!["<lineage>.trace.md".into(), "<lineage>-<slug>.trace.md".into()],
            replaces_sections: self.replaces,
            ..Contract::default()
        }
    }
}

/// One row of [`ALL`]: `"name" < "parent", replaces: "Section" ["Field", …], …`.
macro_rules! schema {
    ($name:literal < $parent:literal, $replaces:ident: $($section:literal $([$($field:literal),+])?),*) => {
        BuiltIn {
            id: concat!("tiinex.", $name, ".v1"),
            parent: concat!("tiinex.", $parent, ".v1"),
            sections: &[$(($section, &[$($($field),+)?])),*],
            replaces: $replaces,
        }
    };
}

const REPLACES: bool = true;
const ADDS: bool = false;

pub const ALL: &[BuiltIn] = &[
    schema!("discovery" < "root", ADDS:
        "Discovery Intent", "Discovery Field" ["Field", "In Scope", "Out Of Scope"], "Discovery Method",
        "Discovery Boundaries", "Discovery Outcome", "Interpretation Limits"),
    schema!("discovery.finding" < "discovery", REPLACES:
        "Discovery Context", "Finding", "Provenance", "Triage", "Interpretation Limits"),
    schema!("discovery.follow" < "discovery", REPLACES:
        "Follow Target", "Follow Basis", "Interest Boundary", "Update Expectation", "Stop Or Review Condition",
        "Interpretation Limits"),
    schema!("discovery.research" < "discovery", REPLACES:
        "Research Question", "Source Field", "Method", "Findings", "Synthesis", "Interpretation Limits"),
    schema!("discovery.expedition" < "discovery", REPLACES:
        "Expedition Purpose", "Terrain", "Route", "Encounters", "Map Update", "Interpretation Limits"),
    schema!("discovery.monitoring" < "discovery", REPLACES:
        "Monitoring Purpose", "Monitoring Field", "Cadence Or Trigger", "Observation Boundary",
        "Review Or Stop Condition", "Interpretation Limits"),
    schema!("discovery.surveillance" < "discovery.monitoring", REPLACES:
        "Surveillance Purpose", "Authority Or Permission Basis", "Affected Subjects", "Surveillance Field",
        "Collection Boundary", "Minimization And Proportionality", "Review And Oversight",
        "Retention And Stop Condition", "Interpretation Limits"),
    schema!("discovery.breakthrough" < "discovery.finding", REPLACES:
        "Breakthrough Identity"
            ["Breakthrough Name", "Breakthrough Type", "Breakthrough State", "Canonical Identifier"],
        "Discovery Context" ["Discovery Context", "Discovered By Or From", "Discovered During"],
        "Prior Frame" ["Previous Understanding", "Separate Problems", "Previous Limits"],
        "Frame Shift" ["New Understanding", "Reframing Statement", "Why It Matters"],
        "Connected Problems" ["Problems Connected", "Shared Surface"],
        "Unlocked Direction" ["Unlocked Direction", "Candidate Next Artifacts"],
        "Review Boundary" ["Review Needed", "Review Method", "Current Confidence"],
        "Interpretation Limits" ["Does Not Prove", "Must Not Be Inferred"]),
    schema!("topic" < "root", ADDS:),
    schema!("task" < "root", ADDS:),
    schema!("decision" < "root", ADDS:),
    schema!("pointer" < "root", ADDS:),
    schema!("signal" < "root", ADDS: "Observed Signal", "Source", "Interpretation", "Limits"),
    schema!("feedback" < "signal", ADDS: "Feedback Target", "Feedback Received", "Disposition", "Limits"),
    schema!("evidence" < "preservation", REPLACES:
        "Supported Claim Or Question" ["Supported Claim Or Question", "Evidence Role"],
        "Provenance" ["Known Source", "Preservation Basis", "Provenance Limits"],
        "Evidence Material" ["Material", "Material Kind"],
        "Preservation And Fidelity" ["Preservation State", "Fidelity Notes", "Known Losses"],
        "Interpretation Limits" ["Does Not Prove", "Must Not Be Treated As"]),
    schema!("relation" < "root", ADDS:
        "Relation Declaration" ["Relation Type", "Relation Direction", "Relation Scope"],
        "Relation Target", "Relation Boundary"),
];

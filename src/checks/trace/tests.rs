//! Validity and integrity, case by case.

use super::contract::{self, Subject};
use super::integrity::{Claim, Target, judge, own_verdict};
use super::schemas::{Definition, Schemas};
use crate::formats::Problem;
use crate::formats::trace::footer::{V1, V2};
use crate::formats::trace::parse;

fn artifact(schema: &str, body: &str) -> String {
    format!(
        "# Continuity Context\n- Envelope Schema: tiinex.root.v1\n- Parent\n  - Parent Schema: tiinex.topic.v1\n  \
         - Trace: 0.trace.md\n  - Origin: 0.trace.md\n- Current\n  - Current Schema: {schema}\n  \
         - Created At: 2026-01-02 03:04:05\n---\n{body}\n"
    )
}

/// Schema files as `(path, id, parent, contract)`.
fn schemas(files: &[(&str, &str, &str, &str)]) -> Schemas {
    let mut schemas = Schemas::default();
    for &(path, id, parent, contract) in files {
        let text = artifact(id, &format!("## Schema Validation Contract\n{contract}"));
        let definition = Definition { parent: Some(parent.into()), contract: parse(text.as_bytes()).contract };
        schemas.add(id.into(), path.into(), definition);
    }
    schemas
}

/// Each problem as its severity, code and last quoted name.
fn listed(problems: Vec<Problem>) -> String {
    let name = |problem: &Problem| problem.message.split('`').rev().nth(1).unwrap_or_default().to_owned();
    let lines =
        problems.iter().map(|problem| format!("{} {} {}", problem.severity.name(), problem.code, name(problem)));
    lines.map(|line| line.trim().to_owned()).collect::<Vec<_>>().join("; ")
}

fn validate(schemas: &mut Schemas, path: &str, schema: &str, body: &str) -> String {
    let text = artifact(schema, body);
    let trace = parse(text.as_bytes());
    let envelope = &contract::envelope_fields(trace.envelope.as_ref());
    let subject = Subject { path, envelope, outline: &trace.outline, body_line: trace.body.line };
    listed(contract::check(&subject, &schemas.rules(schema, path)))
}

#[test]
fn root_rules_hold_for_every_envelope() {
    for (from, to, expected) in [
        ("", "", ""),
        ("- Envelope Schema: tiinex.root.v1\n", "", "error envelope-field Envelope Schema"),
        ("  - Trace: 0.trace.md\n", "", "error envelope-field Trace"),
        ("  - Origin: 0.trace.md\n", "", "warning envelope-field Origin"),
        ("  - Created At: 2026-01-02 03:04:05\n", "", "error envelope-field Created At"),
        ("2026-01-02", "2026-02-30", "error created-at 2026-02-30 03:04:05"),
        ("2026-01-02", "03/04/2026", "error created-at 03/04/2026 03:04:05"),
        ("02 03:04:05", "02T03:04:05Z", "error created-at YYYY-MM-DD hh:mm:ss"),
        ("  - Origin", "  - Trace: 1.trace.md\n  - Origin", "error envelope-syntax Parent -> Trace"),
        ("- Current\n", "* Current\n", "error envelope-syntax *"),
        ("- Current\n", "- Colour: blue\n- Current\n", ""),
        ("a.v1", "[a.v1](b.v1.schema.md)", "warning schema-link b.v1"),
        ("# Continuity Context\n", "", "warning old-envelope"),
        ("# Continuity Context\n", "# Export\n## Metadata\n", "warning no-envelope # Continuity Context"),
    ] {
        let text =
            artifact("a.v1", "# T\n# Continuity Integrity\n- sha256-base64url-c14n-v1\n  - Towards: p\n  - Value: x");
        assert_eq!(listed(super::check("1.trace.md", &parse(text.replace(from, to).as_bytes()))), expected, "{to}");
    }
}

#[test]
fn built_in_rules_add_up_or_replace() {
    let check = |name: &str, body| validate(&mut Schemas::default(), "1.trace.md", &format!("tiinex.{name}.v1"), body);
    let finding = "# T\n## Discovery Context\n## Finding\n## Provenance\n### Triage\n## Interpretation Limits";
    assert_eq!(check("discovery.finding", finding), "error missing-section Triage");
    let feedback =
        "# T\n## Feedback Target\n## Feedback Received\n## Disposition\n## Limits\n## Source\n## Interpretation";
    assert_eq!(check("feedback", feedback), "error missing-section Observed Signal");
    assert_eq!(check("topic", "## Untitled"), "error missing-title tiinex.topic.v1");
    assert_eq!(check("pointer", "# It has a parent"), "");
    assert_eq!(check("handoff", ""), "");
}

#[test]
fn fields_count_only_directly_under_their_heading() {
    let contract = "### Impact\nRequired Fields\n- Users\nOptional Fields\n- Cost\n\
                    ### Later\nInstance Target\n- `### Deferral`\nRequired Fields\n- Until\n\
                    ### Steps\nEntry Shape\n- Named Declaration\nRequired Fields\n- Owner\n\
                    ## Artifact Creation Contract\n### Body\nRequired Shape\n- `## Template` section";
    let mut schemas = schemas(&[("a.schema.md", "a", "tiinex.root.v1", contract)]);
    for (body, expected) in [
        ("", ""),
        ("## Impact\n- Users: 3\n- Note: a\n- Note: b", ""),
        ("## Impact\nUsers: 3", ""),
        ("## Impact\n### Deeper\n- Users: 3", "error missing-field Impact"),
        ("## Impact\n## Other\n- Users: 3", "error missing-field Impact"),
        ("## Impact\n- Users: 3\n- Cost: 1\n- Cost: 2", "error repeated-field Impact"),
        ("## Impact\n- Users: 3\n## Impact", "error repeated-section Impact"),
        ("## Deferral", ""),
        ("### Deferral", "error missing-field Deferral"),
        ("## Steps\n- One\n  - Owner: a\n- Two\n  - Owner: b", ""),
        ("## Steps\n- One\n  - Owner: a\n- Two\n  - Note: b", "error missing-field Steps"),
    ] {
        assert_eq!(validate(&mut schemas, "1.trace.md", "a", body), expected, "{body}");
    }
}

#[test]
fn heirs_add_to_their_parents_unless_they_override() {
    let own = "### Own\nRequired Shape\n- `## Child` section\n";
    let prose = format!("### Parent Body Specialization\nRules\n- It replaces.\n{own}");
    let data = format!(
        "{own}Inheritance Overrides\n- fields\n  - Merge Operation: override\n  \
         - Parent Node: Schema Validation Contract / Base / Required Fields"
    );
    let mut schemas = schemas(&[
        ("base.schema.md", "base", "loop", "### Base\nRequired Shape\n- `## Base` section\nRequired Fields\n- Name"),
        ("loop.schema.md", "loop", "base", ""),
        ("adds.schema.md", "adds", "base", own),
        ("prose.schema.md", "prose", "base", &prose),
        ("data.schema.md", "data", "base", &data),
    ]);
    for (schema, body, expected) in [
        ("adds", "", "error missing-section Base; error missing-section Child"),
        ("prose", "## Child", ""),
        ("prose", "## Child\n## Base", "error missing-field Base"),
        ("data", "## Child\n## Base", ""),
    ] {
        assert_eq!(validate(&mut schemas, "1.trace.md", schema, body), expected, "{schema}: {body}");
    }
}

#[test]
fn values_envelope_fields_and_names_are_enforced() {
    let contract = "### State\nRequired Fields\n- Level\n- `Current -> Created At`\nField Value Constraints\n\
                    - Level\n  - Allowed Value: low\n  - Allowed Shape: Markdown Link\n  - Domain Policy: closed\n\
                    ### File Naming\nAllowed Shapes\n- `<lineage>-incident.trace.md`";
    let why = "### Envelope\nRequired Fields\n- `Current -> Why`";
    let mut schemas = schemas(&[("a.schema.md", "a", "tiinex.root.v1", contract), ("b.schema.md", "b", "a", why)]);
    for (path, schema, body, expected) in [
        ("1-incident.trace.md", "a", "## State\n- Level: low", ""),
        ("1-incident.trace.md", "a", "## State\n- Level: [high](levels.md)", ""),
        ("1-incident.trace.md", "a", "## State\n- Level: Low", "error field-value a"),
        ("1-incident.trace.md", "b", "", "error missing-field Current -> Why"),
        ("1-outage.trace.md", "a", "", "error file-name a"),
        ("outage.trace.md", "a", "", "warning file-name a"),
    ] {
        assert_eq!(validate(&mut schemas, path, schema, body), expected, "{path}: {body}");
    }
}

#[test]
fn the_nearest_copy_of_a_schema_governs() {
    let requires = |section| format!("### Body\nRequired Shape\n- `## {section}` section");
    let mut schemas = schemas(&[
        ("one/.topics/.schemas/a.schema.md", "a", "tiinex.root.v1", &requires("One")),
        ("two/schemas/a.schema.md", "a", "tiinex.root.v1", &requires("Two")),
    ]);
    assert_eq!(validate(&mut schemas, "one/z/1.trace.md", "a", ""), "error missing-section One");
    assert_eq!(validate(&mut schemas, "two/.topics/1.trace.md", "a", ""), "error missing-section Two");
}

#[test]
fn each_entry_of_its_own_has_a_verdict() {
    let verdicts = |body: &str, footer: &str| {
        let text = artifact("a", &format!("{body}\n# Continuity Integrity\n{footer}"));
        let text = text.replace("V1", V1).replace("V2", V2);
        let digests = parse(text.as_bytes()).digests;
        let text = text.replace("OLD", &digests.legacy).replace("ABOVE", &digests.v1);
        let text = text.replace("SEAL", &digests.v2.unwrap_or_else(|| "x".into()));
        let trace = parse(text.as_bytes());
        let verdicts = trace.entries().iter().map(|entry| own_verdict(&trace, entry).map_or("?", |found| found.name()));
        verdicts.collect::<Vec<_>>().join(" ")
    };
    let own = |method: &str, value: &str| format!("- {method}\n  - Towards: self\n  - Value: {value}\n");
    for (footer, expected) in [
        (own("V2", "SEAL"), "verified"),
        (own("[V1](https://example.invalid)", "ABOVE"), "verified"),
        (own("V1", "OLD"), "legacy"),
        (own("V1", "junk"), "mismatch"),
        (own("V2", "Fill Me") + &own("V1", "") + &own("V1", "---"), "unsealed unsealed unsealed"),
        (own("V2", "a") + &own("V2", "b"), "ambiguous ambiguous"),
        (own("V2", "a") + "  - Value: b", "ambiguous"),
        (own("ed25519", "a") + "- Parent-Integrity: abc", "unsupported unsupported"),
    ] {
        assert_eq!(verdicts("# T", &footer), expected, "{footer}");
    }
    let sample = "```\n# Continuity Integrity\n```";
    assert_eq!(verdicts(sample, &(own("V1", "ABOVE") + &own("V2", "SEAL"))), "verified ambiguous");
}

#[test]
fn a_digest_towards_a_parent_needs_the_parent_s_own_seal() {
    let target = |seal: Option<&str>, sealed| Some(Target { v1: "one".into(), seal: seal.map(String::from), sealed });
    for (method, declared, legacy, target, expected) in [
        (V2, "two", false, target(Some("two"), true), "verified"),
        (V2, "one", false, target(Some("two"), true), "mismatch"),
        (V2, "two", false, target(None, true), "target_broken"),
        (V2, "one", false, target(None, false), "target_unsealed"),
        (V2, "two", false, None, "unavailable"),
        (V1, "one", false, target(None, false), "verified"),
        (V1, "own", true, target(None, false), "legacy"),
        (V1, "own", true, None, "legacy"),
    ] {
        let claim = Claim { line: 1, method, towards: "0.trace.md", declared, legacy };
        assert_eq!(judge(&claim, target.as_ref()).0.name(), expected);
    }
}

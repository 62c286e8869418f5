//! Traces in the tables: what is read, and what follows from other files.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use proptest::prelude::*;
use sha2::{Digest, Sha256};

use crate::fixture::Fixture;

const FINDING: &str = "tiinex.discovery.finding.v1";
const SECTIONS: &str = "## Discovery Context\n\n## Finding\n\n- Finding Type: lead finding\n- Finding: a héron\n\n\
                        ## Provenance\n\n## Triage\n\nWait.\n\n## Interpretation Limits\n";

/// A sealed trace, and its digest. `parent` is a link and the digest that is declared towards it.
fn sealed(schema: &str, body: &str, parent: Option<(&str, &str)>) -> (String, String) {
    let (block, entry) = parent.map_or_else(Default::default, |(link, digest)| {
        (
            format!("- Parent\n  - Parent Schema: {FINDING}\n  - Trace: [p]({link})\n  - Origin: [relative]({link})\n"),
            format!("- sha256-base64url-c14n-v2\n  - Towards: [p]({link})\n  - Value: {digest}\n\n"),
        )
    });
    let text = format!(
        "# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n{block}- Current\n  - Current Schema: {schema}\n  \
         - Created At: 2026-03-03 09:00:00\n  - Summary: An egret\n\n---\n\n{body}\n---\n\n# Continuity Integrity\n\n\
         {entry}- sha256-base64url-c14n-v2\n  - Towards: self\n  - Value: "
    );
    let digest = URL_SAFE_NO_PAD.encode(Sha256::digest(&text));
    (format!("{text}{digest}\n"), digest)
}

/// Writes a valid, sealed finding and returns its digest.
pub fn finding(fixture: &Fixture, path: &str, title: &str, parent: Option<(&str, &str)>) -> String {
    let (text, digest) = sealed(FINDING, &format!("# {title}\n\n{SECTIONS}"), parent);
    fixture.write(path, text);
    digest
}

/// A schema file that requires one more section.
pub fn schema(id: &str, parent: &str, section: &str) -> String {
    format!(
        "# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n- Parent\n  - Parent Schema: {parent}\n  \
         - Trace: https://example.invalid/p\n  - Origin: https://example.invalid/p\n- Current\n  \
         - Current Schema: {id}\n  - Created At: 2026-03-01 00:00:00\n\n---\n\n# A schema\n\n\
         ## Schema Validation Contract\n\n### Body\n\nRequired Shape\n\n- `## {section}` section\n"
    )
}

#[test]
fn a_finding_fills_every_table() {
    let fixture = Fixture::new();
    let digest = finding(&fixture, ".topics/001.trace.md", "Root", None);
    finding(&fixture, ".topics/a/001-2-child.trace.md", "Child", Some(("../001.trace.md", &digest)));
    fixture.write("notes.schema.md", "# No envelope, so no trace\n");
    assert_eq!(
        fixture.sql(
            "select title, is_schema, summary, created_at, lineage, parent_path, parent_raw from traces order by 1"
        ),
        "Child|0|An egret|2026-03-03 09:00:00|001-2|.topics/001.trace.md|../001.trace.md; \
         Root|0|An egret|2026-03-03 09:00:00|001|NULL|NULL"
    );
    assert_eq!(
        fixture.sql("select distinct finding_type, finding, triage, next_step from findings"),
        "lead finding|a héron|Wait.|NULL"
    );
    assert_eq!(
        fixture.sql("select distinct section, body from trace_sections where section > 'P' order by 1"),
        "Provenance|NULL; Triage|Wait."
    );
    assert_eq!(
        fixture.sql("select distinct section, value from trace_fields where name = 'Finding'"),
        "Finding|a héron"
    );
    assert_eq!(fixture.sql("select verdict, count(*) from trace_digests group by 1"), "verified|3");
    assert_eq!(fixture.sql("select count(*) from problems"), "0");
}

#[test]
fn search_finds_the_envelope_s_values_but_not_its_labels() {
    let fixture = Fixture::new();
    finding(&fixture, ".topics/001.trace.md", "Root", None);
    assert_eq!(fixture.column("line", &["search", "egret"]), "7");
    fixture.run(&["search", "continuity"]).exits(1);
}

#[test]
fn a_child_s_verdict_follows_its_parent() {
    let fixture = Fixture::new();
    let (parent, state) = (".topics/001.trace.md", || {
        fixture.sql("select verdict, parent_path from trace_digests join traces using (path) where towards <> 'self'")
    });
    let digest = finding(&fixture, parent, "Root", None);
    finding(&fixture, ".topics/001-1.trace.md", "Child", Some(("001.trace.md", &digest)));
    assert_eq!(state(), format!("verified|{parent}"));
    fixture.write(parent, fixture.read(parent).replace("Wait", "Act"));
    assert_eq!(state(), format!("target_broken|{parent}"));
    finding(&fixture, parent, "Resealed", None);
    assert_eq!(state(), format!("mismatch|{parent}"));
    fixture.write(parent, "# A draft\n");
    assert_eq!(state(), format!("target_unsealed|{parent}"));
    fixture.remove(parent);
    assert_eq!(state(), "unavailable|NULL");
    assert_eq!(fixture.sql("select severity, code, line from problems"), "error|missing-parent|6");
}

#[test]
fn links_lead_only_to_indexed_traces() {
    let fixture = Fixture::new();
    let digest = finding(&fixture, "../home/001.trace.md", "Outside", None);
    finding(&fixture, "1.trace.md", "Leaves", Some(("../home/001.trace.md", &digest)));
    finding(&fixture, "2.trace.md", "Pinned", Some(("https://example.invalid/001.trace.md", &digest)));
    fixture.write("shop/.git/HEAD", "");
    let digest = finding(&fixture, "shop/.topics/001.trace.md", "In another repository", None);
    finding(&fixture, "3.trace.md", "Named", Some(("shop::.topics/001.trace.md", &digest)));
    assert_eq!(
        fixture.sql("select verdict, parent_path from trace_digests join traces using (path) where towards <> 'self' order by path"),
        "unavailable|NULL; unavailable|NULL; verified|shop/.topics/001.trace.md"
    );
    assert_eq!(fixture.sql("select path, severity, code from problems"), "1.trace.md|warning|missing-parent");
}

#[test]
fn a_cycle_is_reported_until_it_is_broken() {
    let fixture = Fixture::new();
    let cycle = || fixture.sql("select path from problems where code = 'parent-cycle' order by 1");
    for (name, parent) in [(1, 2), (2, 3), (3, 2)] {
        finding(&fixture, &format!("{name}.trace.md"), "T", Some((&format!("{parent}.trace.md"), "todo")));
    }
    assert_eq!(cycle(), "2.trace.md; 3.trace.md");
    finding(&fixture, "3.trace.md", "T", None);
    assert_eq!(cycle(), "");
}

#[test]
fn a_schema_file_changes_the_traces_of_its_heirs() {
    let fixture = Fixture::new();
    let state = || {
        fixture.sql(
            "select (select count(*) from findings), group_concat(message) from problems where path = '1.trace.md'",
        )
    };
    fixture.write("1.trace.md", sealed("acme.leak.v1", &format!("# T\n{SECTIONS}## Rate\n"), None).0);
    fixture.write("acme.leak.v1.schema.md", schema("acme.leak.v1", "acme.base.v1", "Rate"));
    assert_eq!(state(), "0|NULL");
    fixture.write("acme.base.v1.schema.md", schema("acme.base.v1", FINDING, "Owner"));
    assert_eq!(state(), "1|`acme.leak.v1` requires the section `Owner`");
    fixture.assert_same_as_rebuilt();
    fixture.remove("acme.base.v1.schema.md");
    assert_eq!(state(), "0|NULL");
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn published_digests_verify() {
    let fixture = Fixture::corpus("traces");
    let sql = "select substr(method, -2), towards = 'self', count(*) from trace_digests where verdict = 'verified' group by 1, 2";
    assert_eq!(fixture.sql(sql), "v1|1|2; v2|0|3; v2|1|11");
}

const SCHEMAS: [&str; 4] = [FINDING, "tiinex.discovery.v1", "acme.one.v1", "acme.two.v1"];

#[derive(Clone, Debug)]
enum Change {
    Write { name: usize, schema: usize, parent: usize },
    Tamper(usize),
    Remove(usize),
    Rename(usize, usize),
    Define { folder: bool, id: usize, parent: usize },
    Undefine { folder: bool, id: usize },
}

fn change() -> impl Strategy<Value = Change> {
    let (name, id) = (0..5usize, 0..SCHEMAS.len());
    prop_oneof![
        4 => (name.clone(), id.clone(), 0..6usize).prop_map(|(name, schema, parent)| Change::Write { name, schema, parent }),
        1 => name.clone().prop_map(Change::Tamper),
        1 => name.clone().prop_map(Change::Remove),
        1 => (name.clone(), name).prop_map(|(from, to)| Change::Rename(from, to)),
        2 => (any::<bool>(), id.clone(), id.clone()).prop_map(|(folder, id, parent)| Change::Define { folder, id, parent }),
        1 => (any::<bool>(), id).prop_map(|(folder, id)| Change::Undefine { folder, id }),
    ]
}

fn apply(fixture: &Fixture, change: &Change) {
    let trace = |name: usize| fixture.prepare(format!("a/{name}.trace.md"));
    let definition =
        |folder, id: usize| fixture.prepare(format!("{}/{}.schema.md", ["b", "a"][usize::from(folder)], SCHEMAS[id]));
    match *change {
        Change::Write { name, schema, parent } => {
            let text = std::fs::read_to_string(trace(parent)).unwrap_or_default();
            let digest = text.split_whitespace().last().unwrap_or("absent");
            let link = if name == 0 { format!("work::a/{parent}.trace.md") } else { format!("{parent}.trace.md") };
            fixture.write(trace(name), sealed(SCHEMAS[schema], SECTIONS, Some((&link, digest))).0);
        }
        Change::Tamper(name) => fixture.append(trace(name), "## More\n"),
        Change::Remove(name) => _ = std::fs::remove_file(trace(name)),
        Change::Rename(from, to) => _ = std::fs::rename(trace(from), trace(to)),
        Change::Define { folder, id, parent } => {
            fixture.write(definition(folder, id), schema(SCHEMAS[id], SCHEMAS[parent], &format!("Part {parent}")));
        }
        Change::Undefine { folder, id } => _ = std::fs::remove_file(definition(folder, id)),
    }
}

proptest! {
    #![proptest_config(crate::property::config(6))]

    #[test]
    fn a_synced_cache_equals_a_rebuilt_one(rounds in prop::collection::vec(prop::collection::vec(change(), 1..4), 10)) {
        let fixture = Fixture::new();
        // Bystanders, so that each change is small enough to be synced and not rebuilt.
        (0..30).for_each(|number| _ = finding(&fixture, &format!("c/{number}.trace.md"), "Bystander", None));
        for changes in rounds {
            changes.iter().for_each(|change| apply(&fixture, change));
            fixture.assert_same_as_rebuilt();
        }
    }
}

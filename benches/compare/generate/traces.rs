//! Sealed traces, in folders of 25: a discovery, with findings and tasks descending from it.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::{RARE_WORD, Words, has_rare_word, moment, put};

const IN_A_FOLDER: usize = 25;

struct Schema {
    id: &'static str,
    /// Each section, with the fields that it has.
    sections: &'static [(&'static str, &'static [&'static str])],
}

const DISCOVERY: Schema = Schema {
    id: "tiinex.discovery.v1",
    sections: &[
        ("Discovery Intent", &[]),
        ("Discovery Field", &["Field", "In Scope", "Out Of Scope"]),
        ("Discovery Method", &[]),
        ("Discovery Boundaries", &[]),
        ("Discovery Outcome", &[]),
        ("Interpretation Limits", &[]),
    ],
};
const FINDING: Schema = Schema {
    id: "tiinex.discovery.finding.v1",
    sections: &[
        ("Discovery Context", &[]),
        ("Finding", &["Finding Type", "Finding"]),
        ("Provenance", &["Source"]),
        ("Triage", &["Candidate Role", "Next Step"]),
        ("Interpretation Limits", &[]),
    ],
};
const TASK: Schema = Schema {
    id: "tiinex.task.v1",
    sections: &[("Objective", &[]), ("Done Criteria", &[]), ("Scope", &["In Scope"]), ("Dependencies", &[])],
};

struct Trace {
    schema: &'static Schema,
    label: String,
    name: String,
    created: String,
    children: usize,
    digest: String,
}

pub fn write(root: &Path, words: &mut Words, count: usize) -> Result<()> {
    let mut family: Vec<Trace> = Vec::new();
    for index in 0..count {
        if family.len() == IN_A_FOLDER {
            family.clear();
        }
        let parent = (!family.is_empty()).then(|| words.random.usize(..family.len()));
        let (schema, label) = match parent.map(|parent| &mut family[parent]) {
            None => (&DISCOVERY, "001".to_owned()),
            Some(parent) => {
                parent.children += 1;
                (if words.one_in(2) { &FINDING } else { &TASK }, format!("{}-{}", parent.label, parent.children))
            }
        };
        let name = format!("{label}-{}.trace.md", words.slug());
        let created = moment(index, count).strftime("%F %T").to_string();
        let mut trace = Trace { schema, label, name, created, children: 0, digest: String::new() };
        let text = unsealed(words, &trace, parent.map(|parent| &family[parent]), has_rare_word(index, count))?;
        trace.digest = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(&text));
        let path = format!(".topics/topic-{:03}/{}", index / IN_A_FOLDER, trace.name);
        put(root, &path, &format!("{text}{}\n", trace.digest))?;
        family.push(trace);
    }
    Ok(())
}

/// The file up to its own digest, which is exactly what that digest covers.
fn unsealed(words: &mut Words, trace: &Trace, parent: Option<&Trace>, rare: bool) -> Result<String> {
    let title = words.title();
    let mut text = String::from("# Continuity Context\n\n- Envelope Schema: tiinex.root.v1\n");
    if let Some(Trace { schema, name, created, .. }) = parent {
        writeln!(text, "- Parent\n  - Parent Schema: {}\n  - Created At: {created}", schema.id)?;
        writeln!(text, "  - Trace: [{name}]({name})\n  - Origin:\n    - [relative]({name})")?;
    }
    writeln!(text, "- Current\n  - Current Schema: {}\n  - Created At: {}", trace.schema.id, trace.created)?;
    writeln!(text, "  - Summary: {title}\n\n---\n\n# {title}\n")?;
    for (section, fields) in trace.schema.sections {
        writeln!(text, "## {section}\n\n{}\n", words.paragraph(2..7))?;
        for field in *fields {
            writeln!(text, "- {field}: {}\n", value(words, field))?;
        }
    }
    if rare {
        writeln!(text, "A {RARE_WORD} was seen.\n")?;
    }
    text.push_str("---\n\n# Continuity Integrity\n\n");
    if let Some(Trace { name, digest, .. }) = parent {
        writeln!(text, "- sha256-base64url-c14n-v2\n  - Towards: [{name}]({name})\n  - Value: {digest}\n")?;
    }
    Ok(text + "- sha256-base64url-c14n-v2\n  - Towards: self\n  - Value: ")
}

fn value(words: &mut Words, field: &str) -> String {
    match field {
        "Finding Type" => format!("{} finding", words.zipf(&["lead", "unexpected", "absence", "anomaly"])),
        "Candidate Role" => format!("{} candidate", words.zipf(&["task", "evidence", "feedback", "pointer"])),
        _ => words.phrase(5..14),
    }
}

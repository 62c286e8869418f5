//! Renewing the digests of one file. Only values change and entries are added: every other byte stays.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use crate::author::line_ending;
use crate::checks::trace::integrity::Target;
use crate::formats::trace::footer::{FooterEntry, HEADING, V1, V2};
use crate::formats::trace::{self, Trace, link};

/// Stands in for the seal while it is computed. With no value the blank before it would not be hashed.
const DUMMY: &str = "pending";

/// What the links of the file lead to.
pub trait Links {
    /// The digests of the file at a link's target, if it is at hand.
    fn target(&self, link: &str) -> Option<Target>;

    /// Whether two links lead to one file.
    fn same(&self, link: &str, other: &str) -> bool;
}

/// The file with a v2 seal, and with a v2 digest towards its parent if that is sealed. Its other
/// digests are renewed where their target is at hand, v1 included: they would else fail for good.
pub fn seal(bytes: &[u8], links: &dyn Links) -> Result<Vec<u8>> {
    let before = trace::parse(bytes);
    check_sealable(&before, bytes)?;
    let encode = |text: String| before.decoded.encode(&text).context("its encoding cannot hold the parent's name");

    let mut edits: Vec<Edit> = Vec::new();
    for entry in before.entries().iter().filter(|entry| matches!(&*entry.method, V1 | V2)) {
        edits.extend(value(&before, entry, links).map(|value| set_value(&before, entry, &value)));
    }
    edits.extend(new_entries(&before, links));
    let prepared = encode(apply(&before, edits))?;

    let prepared = trace::parse(&prepared);
    let seal = prepared.entries().iter().find(|entry| entry.is_seal());
    let (Some(seal), Some(digest)) = (seal, &prepared.digests.v2) else { bail!("its footer cannot take a seal") };
    encode(apply(&prepared, vec![set_value(&prepared, seal, digest)]))
}

fn check_sealable(trace: &Trace<'_>, bytes: &[u8]) -> Result<()> {
    ensure!(trace.envelope.is_some(), "it has no `# Continuity Context` envelope");
    ensure!(trace.decoded.encode(&trace.decoded.text).as_deref() == Some(bytes), "it has bytes that are not text");
    if let Some(line) = trace.look_alike {
        bail!("line {line} looks like `{HEADING}`, and digests would take it for the footer; reword it");
    }
    let mut known = trace.entries().iter().filter(|entry| matches!(&*entry.method, V1 | V2));
    if let Some(entry) = known.find(|entry| entry.is_malformed()) {
        bail!("the entry on line {} needs exactly one `Towards` and one `Value`", entry.span.line);
    }
    if let Some(entry) = trace.entries().iter().filter(|entry| entry.is_seal()).nth(1) {
        bail!("line {} starts a second v2 entry towards `self`; keep one", entry.span.line);
    }
    Ok(())
}

/// What an entry should say for now, if that is known.
fn value(trace: &Trace<'_>, entry: &FooterEntry, links: &dyn Links) -> Option<String> {
    match (entry.is_seal(), entry.is_towards_self()) {
        (true, _) => Some(DUMMY.into()),
        (_, true) => Some(trace.digests.v1.clone()),
        _ => links.target(entry.target()?)?.digest(&entry.method).map(String::from),
    }
}

/// New text, with LF for the file's own line ending, in place of some bytes.
type Edit = (Range<usize>, String);

fn set_value(trace: &Trace<'_>, entry: &FooterEntry, value: &str) -> Edit {
    let Some(field) = entry.values.first() else {
        return (entry.span.bytes.end..entry.span.bytes.end, format!("\n  - Value: {value}"));
    };
    let Range { start, mut end } = field.span.bytes;
    if start < end {
        return (start..end, value.into());
    }
    end += trace.decoded.text[end..].bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    if start < end { (end..end, value.into()) } else { (end..end, format!(" {value}")) }
}

/// The entries that the footer lacks, and the footer itself if there is none.
fn new_entries(trace: &Trace<'_>, links: &dyn Links) -> Option<Edit> {
    let entry = |towards: &str, value: &str| format!("- {V2}\n  - Towards: {towards}\n  - Value: {value}");
    let parent = parent_entry(trace, links).map(|(towards, digest)| entry(&towards, &digest));
    let insert = |at: usize, text: String| Some((at..at, text));
    if let Some(seal) = trace.entries().iter().find(|entry| entry.is_seal()) {
        return insert(seal.span.bytes.start, parent? + "\n\n");
    }
    let entries = parent.into_iter().chain([entry("self", DUMMY)]).collect::<Vec<_>>().join("\n\n");
    if let Some(footer) = &trace.footer {
        let last = footer.entries.last().map_or(&footer.heading, |entry| &entry.span);
        return insert(last.bytes.end, format!("\n\n{entries}"));
    }
    let text = &trace.decoded.text;
    let blank_lines = text[text.trim_end().len()..].matches(['\n', '\r']).count() / line_ending(text, 0).len();
    // A last line that holds only blanks still has to be ended, or the footer would start on it.
    let is_unterminated = !text.ends_with(['\n', '\r']);
    let gap = "\n".repeat(2usize.saturating_sub(blank_lines).max(is_unterminated.into()));
    let closes_body = !trace.body.bytes.is_empty() && !text[trace.body.bytes.end..].trim().is_empty();
    let rule = if closes_body { "" } else { "---\n\n" };
    insert(text.len(), format!("{gap}{rule}{HEADING}\n\n{entries}\n"))
}

/// `Towards` and `Value` for a sealed parent towards which there is no v2 entry yet.
fn parent_entry(trace: &Trace<'_>, links: &dyn Links) -> Option<(String, String)> {
    let parent = trace.parent_link()?;
    let mut linked = trace.entries().iter().filter(|entry| entry.method == V2).filter_map(FooterEntry::target);
    if linked.any(|target| links.same(target, parent)) {
        return None;
    }
    let towards = format!("[{}]({parent})", link::file_name(parent).replace(['[', ']'], ""));
    Some((towards, links.target(parent)?.seal?))
}

fn apply(trace: &Trace<'_>, mut edits: Vec<Edit>) -> String {
    let text = &trace.decoded.text;
    let ending = line_ending(text, 0);
    edits.sort_by_key(|(bytes, _)| bytes.start);
    let (mut edited, mut copied) = (String::new(), 0);
    for (bytes, new) in edits {
        edited.push_str(&text[copied..bytes.start]);
        edited.push_str(&new.replace('\n', ending));
        copied = bytes.end;
    }
    edited + &text[copied..]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    struct SealedParent;

    impl Links for SealedParent {
        fn target(&self, _: &str) -> Option<Target> {
            Some(Target { v1: "PARENT-V1".into(), seal: Some("PARENT-V2".into()), sealed: true })
        }

        fn same(&self, link: &str, other: &str) -> bool {
            link == other
        }
    }

    const START: &str = "# Continuity Context\n- Parent\n  - Trace: p.trace.md\n---\n# Title\n";

    /// What follows `START` after sealing, with the method's name shortened and the seal masked.
    fn sealed(end: &str) -> Result<String> {
        let bytes = seal(format!("{START}{}", end.replace("V2", V2).replace("V1", V1)).as_bytes(), &SealedParent)?;
        let digest = Target::of(&trace::parse(&bytes)).seal.context("the seal does not verify")?;
        Ok(String::from_utf8(bytes)?[START.len()..].replace(&digest, "SEAL").replace(V2, "V2").replace(V1, "V1"))
    }

    #[test]
    fn what_is_missing_is_added() {
        let entries = "- V2\n  - Towards: [p.trace.md](p.trace.md)\n  - Value: PARENT-V2\n\n- V2\n  - Towards: self\n";
        let whole = format!("\n---\n\n{HEADING}\n\n{entries}  - Value: SEAL\n");
        for end in [
            "",
            "\n---\n",
            "\n---\n\n# Continuity Integrity\n",
            "\n---\n\n# Continuity Integrity\n\n- V2\n  - Towards: self\n",
            "\n---\n\n# Continuity Integrity\n\n- V2\n  - Towards: self\n  - Value:\n",
            "\n---\n\n# Continuity Integrity\n\n- V2\n  - Towards: self\n  - Value: \n",
            "\n---\n\n# Continuity Integrity\n\n- V2\n  - Towards: [p.trace.md](p.trace.md)\n  - Value: old\n",
        ] {
            assert_eq!(sealed(end).unwrap(), whole, "{end:?}");
        }
    }

    #[test]
    fn the_footer_starts_below_a_last_line_of_blanks() {
        for end in ["---\n\n ", "---\n\n\u{a0}"] {
            assert!(sealed(end).unwrap().starts_with(&format!("{end}\n{HEADING}\n")), "{end:?}");
        }
    }

    #[test]
    fn the_spelling_of_existing_entries_is_kept() {
        let footer = |v1: &str, v2: &str, seal: &str| {
            format!(
                "{HEADING}\n- [V1](x)\n\t- Towards: p.trace.md\n\t- Value: {v1}  \n- signature\n  - Value: abc\n\
                 - V2\n  - Value:{v2}\n  - Towards: p.trace.md\n- V2\n  - Towards: [self](self)\n  - Value:{seal}"
            )
        };
        assert_eq!(sealed(&footer("a", "b", "c")).unwrap(), footer("PARENT-V1", "PARENT-V2", "SEAL"));
    }

    #[test]
    fn a_footer_that_would_mislead_is_refused() {
        let twice = format!("{HEADING}\n- V2\n  - Towards: self\n- V2\n  - Towards: self\n");
        assert!(sealed(&twice).unwrap_err().to_string().contains("second"));
        assert!(sealed(&format!("```\n{HEADING}\n```\n")).unwrap_err().to_string().contains("line 7"));
    }

    proptest! {
        #![proptest_config(crate::property::config(256))]

        #[test]
        fn a_seal_verifies_keeps_the_text_and_is_stable(
            lines in prop::collection::vec("(## |- |  - |---|```|Value: )?[a-c é\t\u{a0}\u{2028}]{0,6}", 0..12),
            ending in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        ) {
            let text = format!("{START}{}", lines.join("\n")).replace('\n', ending);
            let once = seal(text.as_bytes(), &SealedParent).unwrap();
            prop_assert!(once.starts_with(text.as_bytes()));
            prop_assert!(Target::of(&trace::parse(&once)).seal.is_some());
            prop_assert_eq!(seal(&once, &SealedParent).unwrap(), once);
        }
    }
}

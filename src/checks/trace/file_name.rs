//! File names against a contract's patterns.

use crate::formats::trace::lineage;
use crate::formats::{Problem, Severity, quote};

pub fn check(name: &str, schema: &str, shapes: &[String]) -> Option<Problem> {
    // `021-x.task.trace.md` has a dotted part that no pattern mentions.
    let plain =
        name.split_once('.').filter(|_| name.ends_with(".trace.md")).map(|(stem, _)| format!("{stem}.trace.md"));
    let fits = |shape: &String| matches(shape, name) || plain.as_ref().is_some_and(|plain| matches(shape, plain));
    if shapes.is_empty() || shapes.iter().any(fits) {
        return None;
    }
    // Names without a label are common, and tolerated by the format's own tools.
    let only_unlabelled = lineage::label(name).is_none() && shapes.iter().any(|shape| shape.starts_with("<lineage>"));
    let severity = if only_unlabelled { Severity::Warning } else { Severity::Error };
    let allowed: Vec<String> = shapes.iter().take(5).map(|shape| quote(shape)).collect();
    let message = format!("the file name {} is not one that {} allows", quote(name), quote(schema));
    Some(Problem::new(severity, 1, "file-name", message).hint(format!("name it {}", allowed.join(" or "))))
}

/// `<lineage>` stands for a label, and any other `<…>` or `*` for some text. The places that the
/// pattern so far can reach are tracked together, so nothing is tried twice.
fn matches(mut shape: &str, name: &str) -> bool {
    let mut reached = vec![0];
    while let Some(&first) = reached.first().filter(|_| !shape.is_empty()) {
        let variable = shape.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        (reached, shape) = match variable.or_else(|| Some(("", shape.strip_prefix('*')?))) {
            Some(("lineage", rest)) => {
                let mut ends: Vec<usize> = reached.iter().flat_map(|&start| label_ends(name, start)).collect();
                ends.sort_unstable();
                ends.dedup();
                (ends, rest)
            }
            Some((_, rest)) => ((first + 1..=name.len()).filter(|&end| name.is_char_boundary(end)).collect(), rest),
            None => {
                let (literal, rest) = shape.split_at(shape.ceil_char_boundary(1));
                let going_on = reached.into_iter().filter(|&at| name[at..].starts_with(literal));
                (going_on.map(|at| at + literal.len()).collect(), rest)
            }
        };
    }
    reached.last() == Some(&name.len())
}

/// Where a label that starts at `start` can end: a slug may itself begin with digits.
fn label_ends(name: &str, start: usize) -> impl Iterator<Item = usize> {
    let label = lineage::label(&name[start..]).unwrap_or_default();
    let ends = label.match_indices('-').map(|(end, _)| end).chain((!label.is_empty()).then_some(label.len()));
    ends.map(move |end| start + end)
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn patterns_match_whole_names() {
        for (shape, name, expected) in [
            ("<lineage>.trace.md", "001-2.trace.md", true),
            ("<lineage>.trace.md", "001-x.trace.md", false),
            ("<lineage>-<topic-slug>.trace.md", "001-2-é.trace.md", true),
            ("<lineage>-<topic-slug>.trace.md", "001-2026.trace.md", true),
            ("<lineage>-<topic-slug>.trace.md", "notes-1.trace.md", false),
            ("<lineage>-incident.trace.md", "7-outage.trace.md", false),
            ("*.workspace.md", "viewer.workspace.md", true),
            ("*.workspace.md", "viewer.workspace.md.md", false),
        ] {
            assert_eq!(matches(shape, name), expected, "{shape} {name}");
        }
    }
}

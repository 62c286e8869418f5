//! Lineage labels: the `001-2-1` in `001-2-1-notes.trace.md`. A label is neither a key nor an edge.

/// The label at the start of a file's name.
pub fn label(name: &str) -> Option<&str> {
    let stem = name.split('.').next().unwrap_or_default();
    let length: usize = stem.split('-').take_while(|piece| is_number(piece)).map(|piece| piece.len() + 1).sum();
    stem.get(..length.checked_sub(1)?)
}

/// The label after the highest one below `parent` among these file names, or the next root label.
/// A grandchild's name counts too, so that a deleted child's label is not given out again.
pub fn next<'a>(parent: Option<&str>, names: impl IntoIterator<Item = &'a str>) -> String {
    let above: Vec<u128> = parent.iter().flat_map(|label| label.split('-')).map(number).collect();
    let sibling = |name| {
        let mut pieces = label(name)?.split('-');
        let below_parent = above.iter().all(|&piece| pieces.next().map(number) == Some(piece));
        pieces.next().filter(|_| below_parent)
    };
    let highest = names.into_iter().filter_map(sibling).map(|piece| (number(piece), piece.len())).max();
    let (highest, width) = highest.unwrap_or((0, if parent.is_some() { 1 } else { 3 }));
    let piece = format!("{:0width$}", highest.saturating_add(1));
    parent.map_or_else(|| piece.clone(), |parent| format!("{parent}-{piece}"))
}

/// A name without its suffix, which may be in any letter case.
pub fn strip_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

fn is_number(piece: &str) -> bool {
    !piece.is_empty() && piece.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(piece: &str) -> u128 {
    piece.parse().unwrap_or(u128::MAX)
}

#[cfg(test)]
mod tests {
    use super::{label, next};

    #[test]
    fn the_label_is_the_leading_numbers() {
        for (name, expected) in [
            ("001.trace.md", Some("001")),
            ("001-2-1-notes-3.trace.md", Some("001-2-1")),
            ("021-x.task.trace.md", Some("021")),
            ("001-2x.trace.md", Some("001")),
            ("notes-1.trace.md", None),
        ] {
            assert_eq!(label(name), expected, "{name}");
        }
    }

    #[test]
    fn the_next_label_follows_the_highest_sibling() {
        let names = ["001.trace.md", "001-9.trace.md", "001-10-x.trace.md", "002-4-1.trace.md", "05-01-a.trace.md"];
        for (parent, expected) in
            [(Some("001"), "001-11"), (Some("002"), "002-5"), (Some("05"), "05-02"), (Some("001-9"), "001-9-1")]
        {
            assert_eq!(next(parent, names), expected);
        }
        assert_eq!(next(None, names), "06");
        assert_eq!(next(None, []), "001");
    }
}

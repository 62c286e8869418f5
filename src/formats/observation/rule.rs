//! The rule that answers an observation. The Schema dialect allows no key of our own, so every dialect names it in
//! `reference`, beside whatever else that holds: `21aff80, rule:lint-before-commit`.

const MARK: &str = "rule:";

/// The rule that a `reference` names.
pub fn named_in(reference: &str) -> Option<&str> {
    let starts_a_word = |at: usize| at == 0 || reference[..at].ends_with([' ', ',', ';']);
    let names = reference.match_indices(MARK).filter(|(at, _)| starts_a_word(*at));
    let mut names = names.filter_map(|(at, _)| reference[at + MARK.len()..].split([',', ';', '\n']).next());
    // With a space after it, the word is prose.
    names.find(|name| name.starts_with(|c: char| !c.is_whitespace())).map(str::trim_end)
}

/// A `reference` that names this rule, in place of any other.
pub fn name_in(reference: Option<&str>, rule: &str) -> String {
    let named = format!("{MARK}{}", rule.trim());
    match reference.map(|text| (text.trim(), named_in(text))) {
        None | Some(("", _)) => named,
        Some((text, Some(other))) => text.replacen(&format!("{MARK}{other}"), &named, 1),
        Some((text, None)) => format!("{text}, {named}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_named_beside_other_references() {
        for (reference, rule, renamed) in [
            ("rule:lint", Some("lint"), "rule:new"),
            ("PR #4, rule:user:no push; a1", Some("user:no push"), "PR #4, rule:new; a1"),
            ("the rule: never push", None, "the rule: never push, rule:new"),
            ("overrule:x", None, "overrule:x, rule:new"),
        ] {
            assert_eq!((named_in(reference), name_in(Some(reference), "new").as_str()), (rule, renamed));
        }
    }
}

//! The other English forms of a word, which a query asks for beside the word itself.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

const ENDINGS: [(&str, &str); 9] =
    [("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ied", "y"), ("ing", ""), ("ing", "e")];

/// Shorter words have no ending to lose, and longer ones are names or data.
const STEMMED_LENGTHS: std::ops::RangeInclusive<usize> = 3..=24;

/// Whether a token could be an English word with an ending.
pub fn may_have_stem(token: &[u8]) -> bool {
    STEMMED_LENGTHS.contains(&token.len()) && token.iter().all(u8::is_ascii_lowercase)
}

/// The Snowball stem of a folded word. Any other token is its own stem.
pub fn stem(word: &str) -> Cow<'_, str> {
    if may_have_stem(word.as_bytes()) { Stemmer::create(Algorithm::English).stem(word) } else { word.into() }
}

/// Plurals, singulars and verb forms of a folded word. Some are no words; the index has none of those.
pub fn forms(word: &str) -> Vec<String> {
    if word.len() < 3 || !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let mut bases: Vec<String> =
        ENDINGS.iter().filter_map(|(ending, was)| Some(format!("{}{was}", word.strip_suffix(ending)?))).collect();
    // `skipped` is from `skip`.
    let undoubled =
        |base: &String| matches!(base.as_bytes(), [.., a, b] if a == b).then(|| base[..base.len() - 1].to_owned());
    bases.extend(bases[1..].iter().filter_map(undoubled).collect::<Vec<_>>());
    // A base is followed only if the stemmer agrees: `noted` is not from `not`.
    let stemmer = Stemmer::create(Algorithm::English);
    let stem = stemmer.stem(word);
    let shortest = bases.into_iter().filter(|base| base.len() >= 3 && stemmer.stem(base) == stem);
    let mut forms: Vec<String> =
        shortest.flat_map(|base| inflect(&base)).filter(|form| form != word && stemmer.stem(form) == stem).collect();
    // The stemmer does not know that `apis` is the plural of `api`, or `clis` of `cli`.
    if let Some(singular) = word.strip_suffix("is").filter(|rest| rest.len() >= 2) {
        forms.push(format!("{singular}i"));
    }
    forms.sort_unstable();
    forms.dedup();
    forms
}

fn inflect(base: &str) -> Vec<String> {
    let (most, last) = base.split_at(base.len() - 1);
    let after_consonant = !most.ends_with(['a', 'e', 'i', 'o', 'u']);
    let mut forms = match last {
        _ if base.ends_with("ing") || base.ends_with("ed") => vec![format!("{base}s")],
        "y" if after_consonant => vec![format!("{most}ies"), format!("{most}ied"), format!("{base}ing")],
        "e" => vec![format!("{base}s"), format!("{base}d"), format!("{most}ing")],
        "s" | "x" | "z" | "h" | "o" => ["s", "es", "ed", "ing"].map(|ending| format!("{base}{ending}")).into(),
        _ if after_consonant => ["s", "ed", "ing"].map(|ending| format!("{base}{ending}")).into(),
        _ => ["s", "ed", "ing", &format!("{last}ed"), &format!("{last}ing")]
            .map(|ending| format!("{base}{ending}"))
            .into(),
    };
    forms.push(base.to_owned());
    forms
}

#[cfg(test)]
mod tests {
    use super::forms;

    #[test]
    fn forms_lead_to_each_other() {
        let pairs = [
            ("migration", "migrations"),
            ("retry", "retries"),
            ("skip", "skipped"),
            ("cache", "caching"),
            ("fix", "fixes"),
            ("api", "apis"),
            ("setting", "settings"),
        ];
        for (one, other) in pairs {
            assert!(forms(one).contains(&other.to_owned()), "{one}: {:?}", forms(one));
            assert!(forms(other).contains(&one.to_owned()), "{other}: {:?}", forms(other));
        }
    }

    #[test]
    fn look_alikes_stay_apart() {
        for (word, other) in [("not", "noted"), ("noted", "not"), ("news", "new"), ("string", "str")] {
            assert!(!forms(word).contains(&other.to_owned()), "{word}");
        }
    }
}

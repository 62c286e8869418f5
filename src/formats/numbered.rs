//! The number in an observation's file name.

/// The number and slug of `0007-slug.md`, `7-slug.md`, `obs-007-slug.md` or `0007.md`. A leading
/// date is no number.
pub fn numbered(name: &str) -> Option<(u32, &str)> {
    let (stem, extension) = name.rsplit_once('.')?;
    if !extension.eq_ignore_ascii_case("md") {
        return None;
    }
    let prefixed = stem.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case("obs-"));
    let stem = if prefixed { &stem[4..] } else { stem };
    let (digits, rest) = stem.split_at(stem.bytes().take_while(u8::is_ascii_digit).count());
    let slug = if rest.is_empty() { rest } else { rest.strip_prefix(['-', '_', ' '])? };
    (!is_date(digits, slug)).then_some((digits.parse().ok()?, slug))
}

/// `2026-03-02` or `20260302`. `2026-03-things` is observation 2026.
fn is_date(digits: &str, slug: &str) -> bool {
    let within = |text: &str, most: u8| text.len() <= 2 && text.parse().is_ok_and(|n: u8| (1..=most).contains(&n));
    let (month, day) = match digits.len() {
        8 => (&digits[4..6], &digits[6..]),
        4 => {
            let (month, rest) = slug.split_once(['-', '_']).unwrap_or_default();
            (month, &rest[..rest.bytes().take_while(u8::is_ascii_digit).count()])
        }
        _ => return false,
    };
    (digits.starts_with("19") || digits.starts_with("20")) && within(month, 12) && within(day, 31)
}

#[cfg(test)]
mod tests {
    use super::numbered;

    #[test]
    fn numbers_and_dates_are_told_apart() {
        for name in ["0007-a.md", "7-a.md", "obs-007-a.md", "OBS-007_a.MD"] {
            assert_eq!(numbered(name), Some((7, "a")), "{name}");
        }
        assert_eq!(numbered("2026-03-things.md"), Some((2026, "03-things")));
        for name in ["2026-03-02-a.md", "2026-03-02.md", "20260302-a.md", "7a.md", "a.md", "7-a.md.bak"] {
            assert_eq!(numbered(name), None, "{name}");
        }
    }
}

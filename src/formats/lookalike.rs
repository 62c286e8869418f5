//! Characters that web pages and word processors put in place of ASCII. A parser's complaint about one makes no
//! sense to whoever sees a space or a quote there.

/// What to say about the line around an offset at which a parser stopped, if it has such a character.
pub fn hint(text: &str, offset: usize) -> Option<String> {
    let start = text[..text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
    text[start..].lines().next()?.chars().find_map(|c| {
        let (name, plain) = match c {
            '‘' | '’' => ("a curly quote", "'"),
            '“' | '”' => ("a curly quote", "\""),
            _ if c.is_whitespace() && !c.is_ascii() => ("a special space", "an ordinary one"),
            _ => return None,
        };
        Some(format!("the line has {name} (U+{:04X}); type {plain} in its place", u32::from(c)))
    })
}

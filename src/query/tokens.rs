//! Just enough of SQL's lexical rules to tell code from strings and comments.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// From `--` to the end of its line.
    LineComment,
    BlockComment,
    /// A keyword, a name or a number.
    Word,
    /// A string or a name in quotes.
    Quoted,
    Parameter,
    Symbol,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its offset in bytes.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_code(&self) -> bool {
        !matches!(self.kind, Kind::LineComment | Kind::BlockComment)
    }

    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }
}

/// Everything but white space. A string or comment that is never closed runs to the end.
pub fn tokens(sql: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = sql;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let start = sql.len() - rest.len();
        let (kind, length) = first_token(rest)?;
        let text;
        (text, rest) = rest.split_at(length);
        Some(Token { kind, text, start })
    })
}

/// Whether SQL ends with the `;` of a statement.
pub fn is_complete(sql: &str) -> bool {
    tokens(sql).filter(Token::is_code).last().is_some_and(|token| token.is(";"))
}

fn first_token(sql: &str) -> Option<(Kind, usize)> {
    let in_word =
        |character: char| character.is_ascii_alphanumeric() || "_$".contains(character) || !character.is_ascii();
    let word_from = |from: usize| sql[from..].find(|character| !in_word(character)).map_or(sql.len(), |at| from + at);
    let through = |from: usize, end: &str| sql[from..].find(end).map_or(sql.len(), |at| from + at + end.len());
    Some(match sql.chars().next()? {
        '-' if sql.starts_with("--") => (Kind::LineComment, sql.find('\n').unwrap_or(sql.len())),
        '/' if sql.starts_with("/*") => (Kind::BlockComment, through(2, "*/")),
        // A doubled quote reads as two strings side by side, which serves as well.
        '\'' | '"' | '`' => (Kind::Quoted, through(1, &sql[..1])),
        '[' => (Kind::Quoted, through(1, "]")),
        '?' => (Kind::Parameter, sql.len() - sql[1..].trim_start_matches(|digit: char| digit.is_ascii_digit()).len()),
        ':' | '@' | '$' if word_from(1) > 1 => (Kind::Parameter, word_from(1)),
        first if in_word(first) => (Kind::Word, word_from(0)),
        _ => (Kind::Symbol, 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_semicolon_in_code_ends_a_statement() {
        for (sql, expected) in [
            ("select 1;", true),
            ("select 'it''s'; -- done", true),
            ("select ';", false),
            ("select 1 -- ;", false),
            ("select 1 /* ;", false),
            ("select [a;", false),
            ("", false),
        ] {
            assert_eq!(is_complete(sql), expected, "{sql}");
        }
    }

    #[test]
    fn parameters_are_found_in_code_only() {
        let found = tokens("select :größe, ':no', ?2, x$y, $b -- :nor").filter(|token| token.kind == Kind::Parameter);
        assert_eq!(found.map(|token| token.text).collect::<Vec<_>>(), [":größe", "?2", "$b"]);
    }
}

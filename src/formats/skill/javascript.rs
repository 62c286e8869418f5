//! A JavaScript regular expression in `fancy-regex`'s syntax. The two differ where it matters to
//! triggers: `C++` is an error in JavaScript and matches any `c` in the crate, `{` with no count is
//! text, and `\w` and `\d` are ASCII.

const MAX_LENGTH: usize = 2000;

/// The same expression for the crate, or why JavaScript would refuse it.
pub fn translate(pattern: &str) -> Result<String, &'static str> {
    if pattern.len() > MAX_LENGTH {
        return Err("it is too long");
    }
    let (mut out, mut rest) = (String::new(), pattern);
    let (mut repeatable, mut depth) = (false, 0usize);
    while let Some(first) = rest.chars().next() {
        if let Some(length) = quantifier(rest)? {
            if !std::mem::take(&mut repeatable) {
                return Err("there is nothing to repeat");
            }
            out.push_str(&rest[..length]);
            rest = &rest[length..];
            continue;
        }
        rest = &rest[first.len_utf8()..];
        repeatable = !matches!(first, '(' | '|' | '^' | '$');
        match first {
            '\\' => out.push_str(&escape(&mut rest, false)?),
            '[' => class(&mut rest, &mut out)?,
            '(' => {
                let opening = group(rest)?;
                out.extend(["(", opening]);
                (rest, depth) = (&rest[opening.len()..], depth + 1);
            }
            ')' => {
                depth = depth.checked_sub(1).ok_or("a `)` closes nothing")?;
                out.push(')');
            }
            '.' | '|' | '^' | '$' => out.push(first),
            _ => out.push_str(&literal(first)),
        }
    }
    if depth > 0 { Err("a `(` is not closed") } else { Ok(out) }
}

/// The length of the `*`, `+`, `?` or `{2,3}` that starts the text, with its lazy `?`.
fn quantifier(text: &str) -> Result<Option<usize>, &'static str> {
    let length = match text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((counts, _)) => {
            let (least, most) = counts.split_once(',').unwrap_or((counts, ""));
            if least.is_empty() || !least.bytes().chain(most.bytes()).all(|byte| byte.is_ascii_digit()) {
                return Ok(None);
            }
            if most.parse::<u64>().is_ok_and(|most| least.parse().is_ok_and(|least: u64| least > most)) {
                return Err("a count is out of order");
            }
            counts.len() + 2
        }
        None if text.starts_with(['*', '+', '?']) => 1,
        None => return Ok(None),
    };
    Ok(Some(length + usize::from(text[length..].starts_with('?'))))
}

/// What follows a `(` and belongs to it.
fn group(text: &str) -> Result<&str, &'static str> {
    let named = || text.strip_prefix("?<").and_then(|rest| rest.find('>')).map(|at| &text[..at + 3]);
    match ["?:", "?=", "?!", "?<=", "?<!", "?i:"].into_iter().find(|opening| text.starts_with(opening)).or_else(named) {
        None if text.starts_with('?') => Err("JavaScript has no such group"),
        opening => Ok(opening.unwrap_or_default()),
    }
}

/// Translates what follows a `[`, up to its `]`.
fn class(rest: &mut &str, out: &mut String) -> Result<(), &'static str> {
    let negated = rest.starts_with('^');
    *rest = &rest[usize::from(negated)..];
    let mut members = String::new();
    // The last member, if it is one character and so can start a range.
    let mut previous = None;
    loop {
        let first = take(rest).ok_or("a `[` is not closed")?;
        match (first, previous.take(), rest.chars().next()) {
            (']', ..) => break,
            ('\\', ..) => {
                let member = escape(rest, true)?;
                previous = member.starts_with("\\x").then_some('\0');
                members.push_str(&member);
            }
            ('-', Some(low), Some(high)) if high != ']' && !is_class_escape(rest) => {
                take(rest);
                let high = match high {
                    '\\' => escape(rest, true)?,
                    _ if high < low => return Err("a range is out of order"),
                    _ => literal(high),
                };
                members.extend(["-", &high]);
            }
            _ => {
                previous = Some(first);
                members.push_str(&literal(first));
            }
        }
    }
    // `[]` matches nothing and `[^]` anything; the crate would take the `]` for a member.
    let (negated, members) = if members.is_empty() { (!negated, r"\s\S") } else { (negated, members.as_str()) };
    out.extend([if negated { "[^" } else { "[" }, members, "]"]);
    Ok(())
}

fn is_class_escape(text: &str) -> bool {
    text.strip_prefix('\\').is_some_and(|rest| rest.starts_with(['d', 'D', 'w', 'W', 's', 'S']))
}

/// Translates what follows a backslash. An unknown escape is the character itself.
fn escape(rest: &mut &str, in_class: bool) -> Result<String, &'static str> {
    const WORD: &str = "[0-9A-Za-z_]";
    let letter = take(rest).ok_or("it ends with a backslash")?;
    let digits = if letter == 'x' { 2 } else { 4 };
    let code = rest.get(..digits).and_then(|hex| u32::from_str_radix(hex, 16).ok()).and_then(char::from_u32);
    Ok(match (letter, code) {
        ('x' | 'u', Some(code)) => {
            *rest = &rest[digits..];
            format!("\\x{{{:x}}}", u32::from(code))
        }
        ('d', _) => "[0-9]".into(),
        ('D', _) => "[^0-9]".into(),
        ('w', _) => WORD.into(),
        ('W', _) => format!("[^{WORD}]"),
        ('b', _) if !in_class => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        ('B' | '1'..='9', _) if !in_class => format!("\\{letter}"),
        ('k', _) if rest.starts_with('<') && !in_class => "\\k".into(),
        ('s' | 'S' | 'n' | 'r' | 't' | 'f' | 'v', _) => format!("\\{letter}"),
        _ => literal(letter),
    })
}

fn literal(c: char) -> String {
    if r"\.+*?()|[]{}^$&-~#".contains(c) { format!("\\x{{{:x}}}", u32::from(c)) } else { c.into() }
}

fn take(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

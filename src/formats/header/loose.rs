//! A value as its writer meant it, YAML or not. This is both the quick path and the fallback: for
//! the usual forms it is certain to agree with a YAML parser, and none has to run.

use super::Value;

#[derive(Debug, Default)]
pub struct Reading {
    pub value: Value,
    /// A YAML parser would accept the text and, but for `kept_hash`, give the same value.
    pub certain: bool,
    /// Text after ` #` was kept, which YAML takes for a comment.
    pub kept_hash: bool,
    /// How many bytes at the end are a comment, with the space before it.
    pub comment: usize,
}

/// Reads what follows a key's colon (`first`, trimmed) and the lines below it.
pub fn read(first: &str, below: &[&str], prose: bool) -> Reading {
    let inline = inline(first, prose);
    let mut below = below.iter().copied().filter(|line| !is_blank_or_comment(line)).peekable();
    let Some(&second) = below.peek() else {
        return inline;
    };
    let opens_block = inline.value == Value::Null && inline.comment == first.len();
    if opens_block && item_of(second).is_some() {
        return block_list(below, prose);
    }
    let is_marker = first.len() <= 3 && first.starts_with(['|', '>']);
    let first = (!opens_block && !is_marker).then_some(first);
    let folded = first.into_iter().chain(below.map(str::trim)).collect::<Vec<_>>().join(" ");
    let reading = self::inline(&folded, prose);
    // Only unquoted prose loses text to a comment. In a nested map, the comment is a real one.
    let kept_hash = reading.kept_hash && !is_marker && !(opens_block && second.contains(':'));
    Reading { certain: false, kept_hash, comment: 0, ..reading }
}

pub fn is_blank_or_comment(line: &str) -> bool {
    matches!(line.trim_start().as_bytes().first(), None | Some(b'#'))
}

/// The indentation and text of `- text`, or of `* text` as markdown would have it.
pub fn item_of(line: &str) -> Option<(&str, &str)> {
    let (indent, text) = line.split_at(line.len() - line.trim_start().len());
    let text = text.strip_prefix(['-', '*'])?;
    (text.is_empty() || text.starts_with([' ', '\t'])).then(|| (indent, text.trim_ascii()))
}

fn block_list<'a>(lines: impl Iterator<Item = &'a str>, prose: bool) -> Reading {
    let (mut texts, mut first_indent, mut certain) = (Vec::<String>::new(), None, true);
    for line in lines {
        certain &= !line.contains('\t') && !line.trim_start().starts_with('*');
        match (item_of(line), texts.last_mut()) {
            (Some((indent, text)), _) => {
                certain &= indent == *first_indent.get_or_insert(indent) && indent.bytes().all(|byte| byte == b' ');
                texts.push(text.into());
            }
            (None, Some(text)) => {
                certain = false;
                text.extend([" ", line.trim()]);
            }
            (None, None) => {}
        }
    }
    let items: Vec<Reading> = texts.iter().map(|text| scalar(text, prose)).collect();
    Reading {
        certain: certain && items.iter().all(|item| item.certain),
        kept_hash: items.iter().any(|item| item.kept_hash),
        value: Value::List(items.into_iter().map(|item| item.value).collect()),
        comment: 0,
    }
}

fn inline(text: &str, prose: bool) -> Reading {
    let Some(opened) = text.strip_prefix('[') else {
        return scalar(text, prose);
    };
    let closing = opened.match_indices(']').map(|(at, _)| opened.split_at(at));
    match closing.into_iter().find(|(_, after)| is_blank_or_comment(&after[1..])) {
        Some((inside, after)) if !(prose && inside.contains(']')) => {
            let (comment, list) = (&after[1..], flow_list(inside));
            Reading { certain: list.certain && is_yaml_comment(comment), comment: comment.len(), ..list }
        }
        None if !prose && !opened.contains(']') => Reading { certain: false, ..flow_list(opened) },
        _ => scalar(text, prose),
    }
}

fn flow_list(mut rest: &str) -> Reading {
    let (mut items, mut certain) = (Vec::new(), true);
    while !rest.trim_ascii().is_empty() {
        rest = rest.trim_ascii_start();
        let quoted = closing_quote(rest).unwrap_or(0);
        let end = rest[quoted..].find(',').map_or(rest.len(), |at| quoted + at);
        let text = rest[..end].trim_ascii_end();
        let item = scalar(text, false);
        let bare = quoted > 0 || !(text.is_empty() || text.contains(['[', ']', '{', '}', '?', '#']));
        certain &= item.certain && item.comment == 0 && bare;
        items.push(item.value);
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Reading { value: Value::List(items), certain, ..Reading::default() }
}

fn scalar(text: &str, prose: bool) -> Reading {
    let Some(close) = closing_quote(text) else {
        return unquoted(text, prose);
    };
    let (quote, after) = (&text[..1], &text[close + 1..]);
    let (inside, comment) = if is_blank_or_comment(after) {
        (&text[1..close], after)
    } else if let Some(inside) = text[1..].strip_suffix(quote).filter(|_| after.starts_with(char::is_alphanumeric)) {
        // Quotes inside quotes, not escaped: 'it doesn't run'.
        (inside, "")
    } else {
        return unquoted(text, prose);
    };
    let escaped = if quote == "'" { "''" } else { "\\\"" };
    let simple = inside.len() + 1 == close && (quote == "'" || !inside.contains('\\'));
    Reading {
        value: Value::Text(inside.replace(escaped, quote)),
        certain: simple && is_printable(inside) && is_yaml_comment(comment),
        kept_hash: false,
        comment: comment.len(),
    }
}

/// Where the quoted string that starts the text ends.
fn closing_quote(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let quote = *bytes.first().filter(|first| matches!(first, b'"' | b'\''))?;
    let mut at = 1;
    loop {
        match (*bytes.get(at)?, quote) {
            (b'\\', b'"') => at += 2,
            (b'\'', b'\'') if bytes.get(at + 1) == Some(&b'\'') => at += 2,
            (byte, _) if byte == quote => return Some(at),
            _ => at += 1,
        }
    }
}

fn unquoted(text: &str, prose: bool) -> Reading {
    let mut hashes =
        text.match_indices('#').map(|(at, _)| at).filter(|&at| at == 0 || text[..at].ends_with([' ', '\t']));
    let before = |hash: Option<usize>| text[..hash.unwrap_or(text.len())].trim_ascii_end();
    let for_yaml = before(hashes.clone().next());
    // In prose, `#12` is text. A comment has a space after its mark, and stands alone or well apart.
    let is_unset = Value::unquoted(for_yaml) == Value::Null;
    let apart = |at: usize| (is_unset && before(Some(at)) == for_yaml) || text[..at].ends_with("  ");
    let is_comment = |&at: &usize| apart(at) && !text[at + 1..].starts_with(|c: char| c != ' ');
    let meant = if prose { before(hashes.find(is_comment)) } else { for_yaml };
    let is_indicator = |c: char| "-?:,[]{}&*!|>'\"%@`".contains(c);
    let is_mapping = for_yaml.contains(": ") || for_yaml.ends_with(':');
    Reading {
        value: Value::unquoted(meant.trim()),
        certain: !for_yaml.starts_with(is_indicator) && !is_mapping && is_printable(text) && meant == meant.trim(),
        kept_hash: meant.len() > for_yaml.len(),
        comment: text.len() - meant.len(),
    }
}

fn is_yaml_comment(text: &str) -> bool {
    text.is_empty() || (text.starts_with(' ') && text.trim_ascii_start().starts_with('#') && is_printable(text))
}

/// Free of what YAML forbids or takes for a line break.
pub fn is_printable(text: &str) -> bool {
    !text.contains(|c: char| {
        c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    })
}

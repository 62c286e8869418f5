//! The check before a write that a file's new text differs from its old only where it was meant to.
//!
//! It knows nothing of how the new text was made. It takes the changed fields out of both texts, as a
//! fresh reading of each places them, and compares what is left.

use std::collections::HashMap;

use anyhow::{Result, bail};

use crate::formats::header::{Field, item_of};
use crate::formats::markdown::{self, Line};
use crate::formats::observation::Layout;

/// A file's text, and the fields in it that may differ, in any order.
pub struct Version<'a> {
    pub text: &'a str,
    pub layout: Layout,
    pub changed: Vec<&'a Field>,
}

/// What is left of one line.
struct Remainder<'a> {
    number: u32,
    text: std::borrow::Cow<'a, str>,
    ending: &'a str,
    /// A changed field was on the line above or below.
    is_near_change: bool,
}

pub fn ensure_rest_is_same(old: &Version<'_>, new: &Version<'_>) -> Result<()> {
    let (old, new) = (old.remainder(), new.remainder());
    let mut expected = old.iter().peekable();
    for line in &new {
        let is_same = |old: &&Remainder<'_>| {
            // A last line gains its ending when a field is added below it.
            old.text == line.text && (old.ending == line.ending || old.ending.is_empty())
        };
        // A blank line may be put in to set a field apart, or be left in the place of one.
        let is_near_change = line.is_near_change || expected.peek().is_some_and(|old| old.is_near_change);
        if expected.next_if(is_same).is_none() && !(line.text.is_empty() && is_near_change) {
            return refuse(expected.peek().map_or(line.number, |old| old.number));
        }
    }
    expected.next().map_or(Ok(()), |lost| refuse(lost.number))
}

fn refuse(line: u32) -> Result<()> {
    bail!("the change would also alter line {line}; edit it by hand")
}

impl<'a> Version<'a> {
    fn remainder(&self) -> Vec<Remainder<'a>> {
        let mut by_line = HashMap::<u32, Vec<&Field>>::new();
        self.changed.iter().for_each(|field| by_line.entry(field.span.line).or_default().push(field));
        let (mut left, mut open) = (Vec::new(), None);
        for line in markdown::lines(self.text) {
            let text = match by_line.get_mut(&line.number) {
                Some(fields) => {
                    fields.sort_by_key(|field| field.span.bytes.start);
                    open = fields.last().copied();
                    let Some(rest) = without(&line, fields) else { continue };
                    rest.into()
                }
                None if open.is_some_and(|field| self.is_more_of(field, &line)) => continue,
                None => {
                    open = None;
                    line.text.into()
                }
            };
            let is_near_change = [line.number - 1, line.number + 1].iter().any(|near| by_line.contains_key(near));
            let ending = &self.text[line.span().bytes.end..line.end];
            left.push(Remainder { number: line.number, text, ending, is_near_change });
        }
        left
    }

    /// A further line may go with a field only where its form leaves no doubt, whatever the reader made of it.
    fn is_more_of(&self, field: &Field, line: &Line<'_>) -> bool {
        let is_first_of_value = || self.text[field.value_bytes.start..line.start].trim().is_empty();
        line.start < field.span.bytes.end
            && match self.layout {
                Layout::Header => {
                    line.text.is_empty() || line.text.starts_with([' ', '\t']) || item_of(line.text).is_some()
                }
                Layout::Labels => is_first_of_value() && field.value.text().is_some_and(|value| !value.contains(' ')),
            }
    }
}

/// What else stands on a line with these fields, if anything does.
fn without(line: &Line<'_>, fields: &[&Field]) -> Option<String> {
    let (mut rest, mut from) = (String::new(), 0);
    for field in fields {
        rest += line.text.get(from..field.span.bytes.start - line.start).unwrap_or_default();
        from = (field.value_bytes.end - line.start).min(line.text.len());
    }
    rest += &line.text[from..];
    Some(rest.trim_start().to_owned()).filter(|rest| !rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::observation::note;

    fn audit(old: &str, new: &str) -> Result<()> {
        let [before, after] = [old, new].map(|text| note::parse("1-a.md", text.as_bytes()));
        let [old, new] = [(old, &before), (new, &after)].map(|(text, note)| Version {
            text,
            layout: note.layout,
            changed: note.fields.get("status").into_iter().collect(),
        });
        ensure_rest_is_same(&old, &new)
    }

    #[test]
    fn any_difference_outside_the_changed_field_is_caught() {
        let old = "**Status:** OPEN — a | **Date:** 2026-03-01\nmore text\n\nBody\n";
        audit(old, &old.replace("OPEN — a", "DECLINED — b")).unwrap();
        for (text, instead, line) in
            [(" | **Date:** 2026-03-01", "", 1), ("more text\n", "", 2), ("text\n", "text\r\n", 2), ("Body\n", "", 4)]
        {
            let error = audit(old, &old.replace(text, instead)).unwrap_err().to_string();
            assert!(error.contains(&format!("line {line};")), "{text:?}: {error}");
        }
    }

    #[test]
    fn lines_that_the_reader_takes_for_a_wrapped_value_must_stay() {
        assert!(audit("**Status:** DECLINED — a\nand b\n", "**Status:** OPEN\n").is_err());
    }
}

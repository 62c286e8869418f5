//! The one writer of the JSON that `obs` prints. Rows are one object each, on one line each.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};

use serde::Serialize;

use super::{RowWriter, Value, text};

/// An array of row objects.
pub struct Array {
    keys: Vec<String>,
    started: bool,
}

impl Array {
    pub fn new(columns: &[String]) -> Self {
        Self { keys: unique(columns), started: false }
    }

    pub fn close(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(if self.started { b"\n]" } else { b"[]" })
    }
}

impl RowWriter for Array {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        out.write_all(if self.started { b",\n  " } else { b"[\n  " })?;
        self.started = true;
        object(out, self.keys.iter().zip(row))
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.close(out)?;
        writeln!(out)
    }
}

/// Row objects with nothing around them.
pub struct Lines {
    keys: Vec<String>,
}

impl Lines {
    pub fn new(columns: &[String]) -> Self {
        Self { keys: unique(columns) }
    }
}

impl RowWriter for Lines {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        object(out, self.keys.iter().zip(row))?;
        writeln!(out)
    }

    fn finish(&mut self, _: &mut dyn Write) -> io::Result<()> {
        Ok(())
    }
}

/// Column names as keys. A repeat gets the first suffix that no other column has: `x`, `x_2`.
fn unique(columns: &[String]) -> Vec<String> {
    let given: HashSet<&String> = columns.iter().collect();
    let mut uses: HashMap<&String, usize> = HashMap::new();
    let key = |column| {
        let used = uses.entry(column).or_default();
        loop {
            *used += 1;
            let key = if *used == 1 { column.clone() } else { format!("{column}_{used}") };
            if *used == 1 || !given.contains(&key) {
                return key;
            }
        }
    };
    columns.iter().map(key).collect()
}

pub fn object<'a>(out: &mut dyn Write, members: impl Iterator<Item = (&'a String, &'a Value)>) -> io::Result<()> {
    out.write_all(b"{")?;
    for (index, (key, value)) in members.enumerate() {
        if index > 0 {
            out.write_all(b",")?;
        }
        scalar(out, key)?;
        out.write_all(b":")?;
        match value {
            Value::Null => out.write_all(b"null"),
            Value::Integer(number) => scalar(out, number),
            Value::Real(number) => scalar(out, number),
            Value::Text(_) | Value::Blob(_) => scalar(out, &text::of(value)),
        }?;
    }
    out.write_all(b"}")
}

pub fn scalar(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    write_escaped(out, &serde_json::to_string(value)?)
}

/// Writes any value on one line.
pub fn line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    scalar(out, value)?;
    writeln!(out)
}

/// Writes any value over indented lines.
pub fn pretty(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serialized_line(out, &serde_json::to_string_pretty(value)?)
}

/// Writes a line that is JSON already, and whose spelling a checksum covers.
pub fn serialized_line(out: &mut dyn Write, json: &str) -> io::Result<()> {
    write_escaped(out, json)?;
    writeln!(out)
}

/// JSON only asks for the controls below the space to be escaped, but a terminal obeys others too. Those can stand only
/// in strings, where `\u` means the same.
fn write_escaped(out: &mut dyn Write, json: &str) -> io::Result<()> {
    let mut written = 0;
    if !json.is_ascii() || json.contains('\x7f') {
        for (at, control) in json.char_indices().filter(|&(_, c)| c > '~' && text::is_control(c)) {
            write!(out, "{}\\u{:04x}", &json[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
    }
    out.write_all(&json.as_bytes()[written..])
}

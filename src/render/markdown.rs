//! GitHub's Markdown, to paste into a pull request.

use std::io::{self, Write};

use super::conversation::prose::fenced;
use super::page::{self, Block, Page};
use super::{RowWriter, Value, text};
use crate::query::Layout;

/// `command` is the command line that gives the report, if its reader has one.
pub fn page(out: &mut dyn Write, page: &Page, command: Option<&str>) -> io::Result<()> {
    writeln!(out, "## {}", escaped(page.title))?;
    let blocks = page.text_blocks();
    if blocks.is_empty() {
        return writeln!(out, "\n{}", page.if_empty());
    }
    for (heading, block) in blocks {
        if let Some(heading) = heading {
            writeln!(out, "\n### {}", escaped(heading))?;
        }
        write_block(out, block, more(block, command))?;
    }
    Ok(())
}

/// How many rows are not shown, and how to see them.
fn more(block: &Block, command: Option<&str>) -> Option<String> {
    let (more, name) = (block.more()?, &block.section.name);
    Some(match (block.flags_for_more(), command) {
        (Some(flags), Some(command)) => format!("{more}: {}", code(&format!("{command} {flags}"))),
        (Some(_), None) if !name.is_empty() => format!("{more} in the section {}", code(name)),
        _ => more,
    })
}

fn code(text: &str) -> String {
    let text = text::one_line(text, usize::MAX);
    if text.contains('`') { escaped(&text) } else { format!("`{text}`") }
}

fn write_block(out: &mut dyn Write, block: &Block, more: Option<String>) -> io::Result<()> {
    let title = escaped(&block.section.title);
    writeln!(out)?;
    if block.is_inline() {
        let label = if title.is_empty() { "Rows" } else { &title };
        let phrases: Vec<_> = block.phrases().iter().map(|phrase| escaped(phrase)).chain(more).collect();
        return writeln!(out, "**{label}:** {}", phrases.join(page::SEPARATOR));
    }
    if !title.is_empty() && block.section.heading.is_empty() {
        writeln!(out, "### {title}\n")?;
    } else if !title.is_empty() {
        writeln!(out, "**{title}:**\n")?;
    }
    if let Some(language) = &block.section.code_language {
        let lines: Vec<String> = block.entries().map(|entry| entry.heading.join(" ")).collect();
        writeln!(out, "{}", fenced(&lines.join("\n"), language))?;
    } else if block.section.layout == Layout::Table && !block.has_details() {
        let visible = page::visible(block.section, &block.columns);
        let mut table = MarkdownTable::new(block.header());
        block.rows[..block.shown].iter().try_for_each(|row| table.row(out, &page::pick(row, &visible)))?;
    } else {
        write_list(out, block)?;
    }
    more.map_or(Ok(()), |more| writeln!(out, "\n…{more}"))
}

fn write_list(out: &mut dyn Write, block: &Block) -> io::Result<()> {
    let indent = if block.has_groups() { "  " } else { "" };
    for (entry, group) in block.entries().zip(block.group_lines()) {
        if let Some(cells) = group {
            write_item(out, cells.iter().map(|cell| cell.text.as_str()))?;
        }
        if block.has_groups() {
            writeln!(out, "{indent}- {}", escaped_line(&entry.heading.join(page::SEPARATOR)))?;
        } else {
            write_item(out, entry.heading.iter().map(String::as_str))?;
        }
        for detail in entry.details {
            writeln!(out, "{indent}  - **{}:** {}", escaped(&detail.label), escaped(&detail.text))?;
        }
    }
    Ok(())
}

/// Starting in bold also keeps a leading `#` or `1.` from being read as structure.
fn write_item<'a>(out: &mut dyn Write, cells: impl Iterator<Item = &'a str>) -> io::Result<()> {
    let mut texts = cells.map(|cell| escaped(cell.trim())).filter(|text| !text.is_empty());
    let Some(first) = texts.next() else { return Ok(()) };
    let item = format!("- **{first}** {}", texts.collect::<Vec<_>>().join(page::SEPARATOR));
    writeln!(out, "{}", item.trim_end())
}

/// [`escaped`] for the start of a line, where `# a`, `- a` and `1. a` would be structure.
fn escaped_line(source: &str) -> String {
    let mut line = escaped(source.trim_start());
    let rest = line.trim_start_matches(|character: char| character.is_ascii_digit());
    if rest.starts_with(['#', '-', '+', '.', ')']) {
        line.insert(line.len() - rest.len(), '\\');
    }
    line
}

pub struct MarkdownTable {
    /// Until they have been written.
    columns: Option<Vec<String>>,
}

impl MarkdownTable {
    pub fn new(columns: Vec<String>) -> Self {
        Self { columns: Some(columns) }
    }

    /// The first row decides which columns are aligned as numbers.
    fn write_header(&mut self, out: &mut dyn Write, first: &[Value]) -> io::Result<()> {
        let Some(columns) = self.columns.take() else { return Ok(()) };
        line(out, columns.iter().map(|column| escaped(column)))?;
        let rule = |index| if first.get(index).is_some_and(text::is_number) { "--:" } else { "---" };
        line(out, (0..columns.len()).map(rule))
    }
}

impl RowWriter for MarkdownTable {
    fn row(&mut self, out: &mut dyn Write, row: &[Value]) -> io::Result<()> {
        self.write_header(out, row)?;
        line(out, row.iter().map(|value| escaped(&text::of(value))))
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.write_header(out, &[])
    }
}

fn line(out: &mut dyn Write, mut cells: impl Iterator<Item = impl std::fmt::Display>) -> io::Result<()> {
    cells.try_for_each(|cell| write!(out, "| {cell} "))?;
    writeln!(out, "|")
}

/// Text that reads as it was written, anywhere but at the start of a line.
pub fn escaped(source: &str) -> String {
    let source = text::plain(source);
    let mut escaped = String::with_capacity(source.len());
    for (at, character) in source.char_indices() {
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '\n' => escaped.push_str("<br>"),
            // Inside a word it is no emphasis, and identifiers stay readable unrendered.
            '_' if source[..at].ends_with(char::is_alphanumeric)
                && source[at + 1..].starts_with(char::is_alphanumeric) =>
            {
                escaped.push('_')
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

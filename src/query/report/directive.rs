//! The comment lines that start with `@`.

use anyhow::{Context, Result, bail, ensure};
use rusqlite::types::Value;

use super::{Chart, ChartKind, Count, Layout, MaxRows, Parameter};
use crate::query::parameters::typed;
use crate::text::nearest;

/// A slip away from one of these is an error. Any other word after an `@` is somebody's own tag.
const NAMES: &str = "title lines param include once common heading section group needs wants max-rows list inline code show hide unfold chart money label local";

/// The clauses that reports share, by the name that `@include` takes.
const INCLUDES: [(&str, &str); 4] = [
    ("period", include_str!("../../../sql/include/period.sql")),
    ("sessions", include_str!("../../../sql/include/sessions.sql")),
    ("branches", include_str!("../../../sql/include/branches.sql")),
    ("failures", include_str!("../../../sql/include/failures.sql")),
];

pub enum Directive<'a> {
    Title(String),
    Lines(usize),
    Parameter(Parameter),
    Include(Vec<&'static str>),
    Once(Vec<String>),
    Common,
    Code(String),
    Heading(String),
    Section { name: String, title: String },
    Layout(Layout),
    Group(Vec<String>),
    Show(usize),
    Hide(Vec<String>),
    Unfold(Vec<String>),
    Chart(Chart),
    MaxRows(MaxRows),
    Money(Vec<String>),
    Local(Vec<String>),
    Label { column: String, label: String },
    Need { text: &'a str, is_required: bool },
}

impl<'a> Directive<'a> {
    /// Reads what follows the `@`. `None` is somebody's own tag, such as `@author`.
    pub fn parse(line: &'a str) -> Result<Option<Self>> {
        let (name, rest) = first_word(line);
        Ok(Some(match name {
            "title" => Self::Title(rest.into()),
            "lines" => Self::Lines(rest.parse().ok().context("@lines takes a number of lines")?),
            "param" => Self::Parameter(parameter(rest)?),
            "include" => Self::Include(columns(rest).iter().map(|name| clause(name)).collect::<Result<_>>()?),
            "once" => Self::Once(columns(rest)),
            "code" => Self::Code(rest.chars().filter(char::is_ascii_alphanumeric).collect()),
            "local" => Self::Local(columns(rest)),
            "common" => Self::Common,
            "heading" => Self::Heading(rest.into()),
            "group" => Self::Group(templates(rest)?),
            "section" => {
                let (name, title) = first_word(rest);
                ensure!(!name.is_empty(), "@section takes a name, and then a title");
                Self::Section { name: name.into(), title: if title.is_empty() { name } else { title }.into() }
            }
            "list" => Self::Layout(Layout::List(templates(rest)?)),
            "inline" => Self::Layout(Layout::Inline(templates(rest)?)),
            "show" => Self::Show(rest.parse().ok().context("@show takes a number of rows")?),
            "hide" => Self::Hide(columns(rest)),
            "unfold" => Self::Unfold(columns(rest)),
            "needs" | "wants" => Self::Need { text: rest, is_required: name == "needs" },
            "chart" => Self::Chart(chart(rest)?),
            "max-rows" => Self::MaxRows(max_rows(rest)?),
            "money" => Self::Money(columns(rest)),
            "label" => {
                let (column, label) = first_word(rest);
                Self::Label { column: column.into(), label: label.into() }
            }
            _ => match nearest(name, NAMES.split(' ')) {
                Some(meant) => bail!("unknown directive @{name}; did you mean @{meant}?"),
                None => return Ok(None),
            },
        }))
    }
}

fn clause(name: &str) -> Result<&'static str> {
    let Some((_, sql)) = INCLUDES.iter().find(|(known, _)| *known == name) else {
        bail!("@include takes {}, not `{name}`", INCLUDES.map(|(name, _)| name).join(", "));
    };
    Ok(sql)
}

/// `name`, or `name = default`, and then perhaps `-- a remark`.
fn parameter(text: &str) -> Result<Parameter> {
    let (name, default) = match text.split_once('=') {
        Some((name, default)) if !name.contains("--") => (name, Some(default_value(default.trim())?)),
        _ => (without_remark(text), None),
    };
    let name = name.trim().trim_start_matches(':');
    let is_name = !name.is_empty() && name.chars().all(|character| character.is_alphanumeric() || character == '_');
    ensure!(is_name, "@param takes `name` or `name = default`");
    // A quoted default may itself hold ` -- `.
    let remark = text.rsplit_once(" -- ").map(|(_, remark)| remark.trim()).filter(|remark| !remark.ends_with('\''));
    Ok(Parameter { name: name.into(), default, remark: remark.map(String::from) })
}

fn default_value(text: &str) -> Result<Value> {
    if let Some(quoted) = text.strip_prefix('\'') {
        let closes = |&at: &usize| without_remark(&quoted[at + 1..]).is_empty();
        let end =
            quoted.match_indices('\'').map(|(at, _)| at).find(closes).context("the default's quote is not closed")?;
        return Ok(Value::Text(quoted[..end].replace("''", "'")));
    }
    let text = without_remark(text);
    Ok(if text.eq_ignore_ascii_case("null") { Value::Null } else { typed(text) })
}

fn without_remark(text: &str) -> &str {
    text.split_once(" --").map_or(text, |(before, _)| before).trim()
}

fn templates(text: &str) -> Result<Vec<String>> {
    ensure!(text.contains('{'), "@list, @inline and @group take cells such as `{{id}} | {{title}}`");
    Ok(text.split('|').map(|template| template.trim().to_owned()).collect())
}

fn chart(text: &str) -> Result<Chart> {
    let (kind, rest) = first_word(text);
    let kind = match kind {
        "bar" => ChartKind::Bar,
        "line" => ChartKind::Line,
        _ => bail!("@chart takes `bar` or `line`, and then perhaps the columns to draw"),
    };
    Ok(Chart { kind, columns: columns(rest) })
}

/// A number or `:parameter`, and then perhaps a column.
fn max_rows(text: &str) -> Result<MaxRows> {
    let (count, group) = first_word(text);
    let count = match count.strip_prefix(':').filter(|name| !name.is_empty()) {
        Some(name) => Count::Parameter(name.into()),
        None => Count::Fixed(count.parse().ok().context("@max-rows takes a number or a `:parameter`")?),
    };
    Ok(MaxRows { count, group: (!group.is_empty()).then(|| group.into()) })
}

fn columns(text: &str) -> Vec<String> {
    text.split([',', ' ', '\t']).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

//! The service's advice in the terms of tools and their arguments.

use std::sync::LazyLock;

use regex::Regex;

use crate::query::{Layout, Results};
use crate::service::{Advice, Message};

/// The start of a command that has a tool of the same name.
static TOOL_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("`obs (?:-g )?(show|recall|search|blame)([ `])").expect("the pattern is valid"));
/// A later clause or line that recommends any other command.
static COMMAND_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?:; |\n)[^;\n]*(?:`|run )obs [^;\n]*").expect("the pattern is valid"));

/// Reports and notes are written for someone at a shell. A client has only the tools.
fn without_commands(text: &str) -> String {
    if !text.contains("obs ") {
        return text.to_owned();
    }
    COMMAND_CLAUSE.replace_all(&TOOL_COMMAND.replace_all(text, "`$1$2"), "").into_owned()
}

/// Rewords a report's own advice. Its rows are not touched.
pub fn reword(outline: &mut Results) {
    let reword = |text: &mut String| *text = without_commands(text);
    outline.notes.iter_mut().for_each(reword);
    for section in outline.sections.iter_mut().map(|part| &mut part.section) {
        reword(&mut section.title);
        if let Layout::List(templates) | Layout::Inline(templates) = &mut section.layout {
            templates.iter_mut().for_each(reword);
        }
    }
}

pub fn worded(message: &Message) -> String {
    without_commands(&message.worded(|advice| match advice {
        Advice::Input(name) => format!("`{name}`"),
        Advice::InputValue(name, value) => format!("{name}: \"{value}\""),
        Advice::Bind(name) => format!("`params`, as in {{\"{name}\": VALUE}}"),
        Advice::NoLimit(name) => format!("`params` {{\"{name}\": -1}}"),
        Advice::Schema(Some(table)) => format!("`schema` with the `table` {table}"),
        Advice::Schema(None) => "`schema`".into(),
        Advice::ListReports => "`report` with no `name`".into(),
        Advice::RunReport(name) => format!("`report` with the `name` {name}"),
        Advice::FirstQuery => "a SELECT statement, or `report` for a saved one".into(),
        Advice::ChooseSection => "send one statement, or run a saved report with `report`".into(),
        Advice::StreamRows => "one `section`".into(),
        Advice::Write => "`new_observation` and `set_status`, if this server offers them".into(),
        Advice::ListProblems { .. } => "the table `problems`".into(),
        Advice::FindRecords => "The user can also start this server in another workspace.".into(),
    }))
}

//! The service's advice in the terms of tools and their arguments.

use crate::query::{Layout, Results};
use crate::service::{Advice, Message};

/// Leaves out each cell of a report's lines that is a command, since a client has only the tools.
pub fn drop_commands(outline: &mut Results) {
    for section in outline.sections.iter_mut().map(|part| &mut part.section) {
        if let Layout::List(templates) | Layout::Inline(templates) = &mut section.layout
            && let [.., lead_in, command] = &mut templates[..]
            && command.starts_with("obs ")
        {
            lead_in.truncate(lead_in.trim_end_matches([':', ';']).len());
            templates.pop();
        }
    }
}

pub fn worded(message: &Message) -> String {
    message.worded(|advice| match advice {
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
        Advice::AtShell(_) => String::new(),
    })
}

//! The service's advice in the terms of the page and its fields.

use crate::error::program;
use crate::service::{Advice, Message};

pub fn worded(message: &Message) -> String {
    message.worded(|advice| match advice {
        Advice::Input(name) => format!("“{}”", name.replace('_', " ")),
        Advice::InputValue(name, value) => format!("{name}: {value}"),
        Advice::Bind(name) => format!("the field “{name}”"),
        Advice::NoLimit(name) => format!("-1 in the field “{name}”"),
        Advice::Schema(Some(table)) => format!("“{table}” in the schema"),
        Advice::Schema(None) => "the schema".into(),
        Advice::ListReports => "the Reports page".into(),
        Advice::RunReport(name) => format!("“{name}” on the Reports page"),
        Advice::FirstQuery => "a SELECT statement".into(),
        Advice::ChooseSection => "download one section at a time".into(),
        Advice::StreamRows => "the CSV download".into(),
        Advice::Write => "the Observations page".into(),
        Advice::ListProblems { is_global } => format!("`{} query 'select * from problems'`", program(*is_global)),
        Advice::AtShell(remark) => remark.clone(),
        Advice::FindRecords => "`obs -C DIR serve` shows another workspace.".into(),
    })
}

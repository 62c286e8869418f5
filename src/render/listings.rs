//! The service's small answers that more than one front end gives as rows.

use std::io::{self, Write};

use super::{Style, Value, rows};
use crate::search::{COLUMNS, Hit};
use crate::service::SavedReport;

pub fn hits(out: &mut dyn Write, style: Style, hits: Vec<Hit>) -> io::Result<()> {
    rows(out, style, &COLUMNS, &hits.into_iter().map(Hit::values).collect::<Vec<_>>())
}

pub fn reports(out: &mut dyn Write, style: Style, reports: Vec<SavedReport>) -> io::Result<()> {
    let row = |report: SavedReport| {
        let parameters = Some(report.parameters.join(" ")).filter(|names| !names.is_empty());
        [Some(report.name), Some(report.origin.into()), report.description, parameters].map(Value::from).to_vec()
    };
    rows(out, style, &["name", "origin", "description", "params"], &reports.into_iter().map(row).collect::<Vec<_>>())
}

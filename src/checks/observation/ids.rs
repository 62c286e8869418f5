//! Records of one store that have the same number.

use std::collections::HashMap;

use crate::formats::observation::padded;
use crate::formats::{Problem, Severity};

/// A record that has the number.
#[derive(Debug)]
pub struct Holder {
    pub reference: String,
    pub line: u32,
    pub in_log: bool,
    pub archived: bool,
}

impl Holder {
    fn name(&self) -> &str {
        self.reference.rsplit('/').next().unwrap_or_default()
    }
}

/// The problems of a number's holders, each with its holder's index. Give them in order of
/// reference. Logs hand out archived numbers again by design, so an entry of one is only warned.
pub fn doubled_ids(number: u32, holders: &[Holder]) -> Vec<(usize, Problem)> {
    let files = || holders.iter().filter(|holder| !holder.in_log);
    let in_archive: HashMap<&str, &Holder> =
        files().filter(|holder| holder.archived).map(|holder| (holder.name(), holder)).collect();
    let original = |holder: &Holder| in_archive.get(holder.name()).filter(|_| !holder.archived && !holder.in_log);
    let distinct_files: Vec<&Holder> = files().filter(|holder| original(holder).is_none()).collect();
    let all: Vec<&Holder> = holders.iter().collect();
    let problem = |holder: &Holder| match original(holder) {
        Some(original) => {
            let message = format!(
                "`id` {} is already archived as {}, and this copy is back in the active folder",
                padded(number),
                original.reference
            );
            Some(
                Problem::error(holder.line, "restored-from-archive", message)
                    .hint("remove this copy if it is the same; do not renumber it"),
            )
        }
        None if holder.in_log => doubled(Severity::Warning, number, holder, &all),
        None => doubled(Severity::Error, number, holder, &distinct_files),
    };
    holders.iter().enumerate().filter_map(|(index, holder)| Some((index, problem(holder)?))).collect()
}

fn doubled(severity: Severity, number: u32, holder: &Holder, group: &[&Holder]) -> Option<Problem> {
    let other = group.iter().find(|other| other.reference != holder.reference)?;
    let more = if group.len() > 2 { format!(" and {} more", group.len() - 2) } else { String::new() };
    let message = format!("`id` {} is also that of {}{more}", padded(number), other.reference);
    Some(
        Problem::new(severity, holder.line, "duplicate-id", message)
            .hint("renumber the later one, unless it is cited elsewhere"),
    )
}

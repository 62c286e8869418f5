//! Markdown tables, printed a row at a time so that a long run shows what it has.

use std::time::Duration;

use crate::measure::{Run, Size};

pub fn start(title: &str, columns: &[&str]) {
    println!("\n## {title}\n");
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}

/// Starts a table for [`ratio`], [`memory`] and [`cache_size`].
pub fn start_targets(title: &str) {
    start(title, &["Task", "obs", "Against", "Ratio", "Target", "Result"]);
}

pub fn ratio(task: &str, ours: &Run, peer: &str, theirs: &Run, at_most: f64) {
    let ratio = ours.time.div_duration_f64(theirs.time);
    relative(task, &time(ours.time), &format!("{peer}: {}", time(theirs.time)), ratio, at_most);
}

pub fn cache_size(task: &str, cache: Size, sources: Size, at_most: f64) {
    let against = format!("the sources: {:.0} MB", sources.megabytes);
    relative(task, &format!("{:.0} MB", cache.megabytes), &against, cache.megabytes / sources.megabytes, at_most);
}

pub fn memory(megabytes: f64, at_most: f64) {
    let (ours, target) = (format!("{megabytes:.0} MB"), format!("{at_most} MB"));
    row(&["Peak memory of a build", &ours, "", "", &target, verdict(megabytes, at_most)]);
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds => format!("{:.1} ms", seconds * 1e3),
    }
}

fn relative(task: &str, ours: &str, against: &str, ratio: f64, at_most: f64) {
    row(&[task, ours, against, &format!("{ratio:.2} ×"), &format!("{at_most} ×"), verdict(ratio, at_most)]);
}

fn verdict(figure: f64, at_most: f64) -> &'static str {
    if figure <= at_most { "met" } else { "**missed**" }
}

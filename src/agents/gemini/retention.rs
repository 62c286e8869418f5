//! Gemini CLI's clean-up of old sessions, by age and by their number in a project.

use std::path::Path;

use super::CHATS;
use crate::agents::disk;
use crate::agents::home::Settings;

/// What `maxAge` is unless it is set.
const DEFAULT_DAYS: f64 = 30.0;

pub fn deleted_within<'a>(days: i64, transcripts: &[&'a Path], settings: &Settings) -> Vec<&'a Path> {
    let retention = settings.get(&["general", "sessionRetention"]);
    let [enabled, max_age, max_count] = retention.pick(["enabled", "maxAge", "maxCount"]);
    if enabled.bool() == Some(false) {
        return Vec::new();
    }
    let (days, max_age) = (days as f64, in_days(max_age.tag()).unwrap_or(DEFAULT_DAYS));
    let aged = |path: &&'a Path| Some((path.parent()?, disk::age_in_days(path)?, *path));
    let mut sessions: Vec<(&Path, f64, &Path)> = transcripts.iter().filter_map(aged).collect();
    sessions.sort_by(|a, b| a.0.cmp(b.0).then(a.1.total_cmp(&b.1)));
    let mut due = Vec::new();
    for project in sessions.chunk_by(|a, b| a.0 == b.0) {
        // The coming days are taken to bring as many sessions as the last did, and at least one.
        let coming = project.iter().filter(|(_, age, _)| *age < days).count().max(1);
        for (newer, &(folder, age, path)) in project.iter().enumerate() {
            let is_crowded_out = max_count.count().is_some_and(|most| (newer + coming) as i64 >= most);
            if age + days > max_age || (is_crowded_out && folder.ends_with(CHATS)) {
                due.push(path);
            }
        }
    }
    due
}

/// A period such as `36h` or `2w`.
fn in_days(period: &str) -> Option<f64> {
    let mut units = [('h', 1.0 / 24.0), ('d', 1.0), ('w', 7.0), ('m', 30.0)].into_iter();
    units.find_map(|(unit, days)| Some(f64::from(period.strip_suffix(unit)?.parse::<u32>().ok()?) * days))
}

//! Cursor's messages in the user's role: what the person typed, and when.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::agents::prompt::{MachineText, element};
use crate::formats::jsonl::Time;

pub const QUERY_START: &str = "<user_query>";
pub const QUERY_END: &str = "</user_query>";

const MACHINE_TEXT: MachineText = MachineText {
    wrappers: &[
        "additional_data",
        "agent_skills",
        "attached_files",
        "cursor_commands",
        "external_links",
        "git_status",
        "image_files",
        "manually_attached_skills",
        "open_and_recently_viewed_files",
        "rules",
        "system_notification",
        "system_reminder",
        "timestamp",
        "user_info",
    ],
    notices: &["[Previous conversation summary]"],
};

pub fn typed(message: &str) -> Option<&str> {
    let query = message.split_once(QUERY_START).and_then(|(_, rest)| rest.rsplit_once(QUERY_END));
    match query {
        Some((query, _)) => Some(query.trim()).filter(|query| !query.is_empty()),
        None => MACHINE_TEXT.strip(message),
    }
}

/// Reads a time such as `Friday, Jan 2, 2026, 3:04 PM (UTC+5:30)`.
pub fn time(message: &str) -> Option<Time> {
    let stamp = element(message.split(QUERY_START).next()?, "timestamp")?;
    let (local, zone) = stamp.split_once(", ")?.1.strip_suffix(')')?.split_once("(UTC")?;
    // Some systems put a narrow space before `PM`.
    let local = local.split_whitespace().collect::<Vec<_>>().join(" ");
    let formats = ["%b %d, %Y, %I:%M %p", "%B %d, %Y, %I:%M %p"];
    let local = formats.iter().find_map(|format| DateTime::strptime(format, &local).ok())?;
    Time::from_milliseconds(offset(zone)?.to_timestamp(local).ok()?.as_millisecond())
}

fn offset(zone: &str) -> Option<Offset> {
    if zone.is_empty() {
        return Some(Offset::UTC);
    }
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let (hours, minutes) = (i32::from(hours.parse::<i8>().ok()?), i32::from(minutes.parse::<u8>().ok()?));
    let minutes = if zone.starts_with('-') { -minutes } else { minutes };
    Offset::from_seconds((hours * 60 + minutes) * 60).ok()
}

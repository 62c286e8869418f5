//! Cursor's messages in the user's role: what the person typed, and when.

use std::borrow::Cow;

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
        "available_subagent_models",
        "available_subagent_types",
        "cursor_commands",
        "dynamic_tool_catalog",
        "dynamic_tool_namespaces",
        "external_links",
        "git_status",
        "image_files",
        "manually_attached_skills",
        "open_and_recently_viewed_files",
        "plugin_info",
        "rules",
        "side_chat_boundary",
        "system_notification",
        "system_reminder",
        "timestamp",
        "uploaded_documents",
        "user_info",
    ],
    // Cursor wakes the model with most of these when work in the background ends, and wraps them like a prompt.
    notices: &[
        "[Previous conversation summary]",
        "Briefly inform the user about the task result",
        "Perform any necessary follow-up actions in response to the",
        "The above subagent result is already visible to the user",
        "The beginning of the above subagent result is already visible to the user",
        "Your previous response was interrupted. Continue from where you left off.",
    ],
};

/// Splits a message into the skills that the person attached, and the rest. Their whole text is in it, and may
/// quote any tag.
pub fn split_off_skills(message: &str) -> (Vec<&str>, Cow<'_, str>) {
    let split = message.split_once("<manually_attached_skills>").filter(|(before, _)| !before.contains(QUERY_START));
    let split = split.and_then(|(before, rest)| Some((before, rest.split_once("</manually_attached_skills>")?)));
    let Some((before, (attached, after))) = split else { return (Vec::new(), message.into()) };
    let entries = attached.lines().zip(attached.lines().skip(1)).filter(|(_, next)| next.starts_with("Path: "));
    let names = entries.filter_map(|(line, _)| line.strip_prefix("Skill Name: ")).map(str::trim);
    (names.collect(), [before, after].concat().into())
}

pub fn typed(message: &str) -> Option<&str> {
    let query = message.split_once(QUERY_START).and_then(|(_, rest)| rest.rsplit_once(QUERY_END));
    match query {
        Some((query, _)) => Some(query.trim()).filter(|query| !query.is_empty() && !MACHINE_TEXT.is_notice(query)),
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

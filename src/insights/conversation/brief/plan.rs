//! Where a session said what it meant to do: a plan, a list of steps, or the summary of a compaction.

use anyhow::Result;
use rusqlite::Connection;

use super::{Excerpt, select};
use crate::insights::conversation::Call;
use crate::insights::conversation::call::{is_checklist, step_mark};

pub fn latest_plan(connection: &Connection, calls: &[(u32, &Call)]) -> Result<Option<Excerpt>> {
    for (turn, call) in calls.iter().rev() {
        if let Some(plan) = argument(call, "plan")
            && !is_checklist(plan)
            && !plan.starts_with("[]")
        {
            return Excerpt::new(connection, *turn, &call.message.reference, plan).map(Some);
        }
    }
    Ok(None)
}

pub fn latest_summary(connection: &Connection, session: &str) -> Result<Option<Excerpt>> {
    let sql = "SELECT coalesce(turn, 0), ref, summary FROM compactions WHERE session_id = ? AND summary IS NOT NULL
        ORDER BY time DESC, line DESC LIMIT 1";
    let Some((turn, reference, text)) =
        select::<(u32, String, String)>(connection, sql, session, |row| row.try_into())?.pop()
    else {
        return Ok(None);
    };
    // Claude Code puts the model's notes before the summary, and instructions to the model after it.
    let text = text.split_once("\nSummary:\n").map_or(text.as_str(), |(_, summary)| summary);
    let endings = ["\nIf you need specific details from before", "\nPlease continue the conversation"];
    let end = endings.iter().filter_map(|ending| text.rfind(ending)).min().unwrap_or(text.len());
    Excerpt::new(connection, turn, &reference, &text[..end]).map(Some)
}

/// Most agents send the whole list with each change. Claude Code's tasks are made and updated one by one.
pub fn latest_steps(connection: &Connection, calls: &[(u32, &Call)]) -> Result<Option<Excerpt>> {
    let (mut latest, mut tasks) = (None, Vec::<(&str, char, &str)>::new());
    for (turn, call) in calls {
        if let Some((_, list)) = call.arguments.iter().find(|(_, value)| is_checklist(value)) {
            latest = Some((*turn, call, list.clone()));
            continue;
        }
        match (call.tool(), argument(call, "taskId").zip(argument(call, "status"))) {
            ("TaskCreate", _) => {
                // Its result reads "Task #3 created successfully: SUBJECT".
                let created = call.result.as_ref().and_then(|result| result.text.strip_prefix("Task #"));
                let Some((id, rest)) = created.and_then(|text| text.split_once(' ')) else { continue };
                tasks.retain(|(known, ..)| *known != id);
                tasks.push((id, ' ', rest.split_once(": ").map_or(call.subject.as_str(), |(_, subject)| subject)));
            }
            ("TaskUpdate", Some((id, status))) => {
                let Some(at) = tasks.iter().position(|(known, ..)| *known == id) else { continue };
                match step_mark(status) {
                    Some(mark) => tasks[at].1 = mark,
                    None => _ = tasks.remove(at),
                }
            }
            _ => continue,
        }
        latest = Some((*turn, call, tasks.iter().map(|(_, mark, subject)| format!("[{mark}] {subject}\n")).collect()));
    }
    latest.map(|(turn, call, list)| Excerpt::new(connection, turn, &call.message.reference, &list)).transpose()
}

fn argument<'a>(call: &'a Call, name: &str) -> Option<&'a str> {
    call.arguments.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

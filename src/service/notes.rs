//! The notes that go with every answer from the cache, and with an empty one, worded for their scope.

use anyhow::Result;

use super::status;
use crate::agents;
use crate::cache::Snapshot;
use crate::error::{Advice, Message, Part, message};
use crate::formats::local_time;
use crate::query::{Layout, Results};
use crate::records::session::sources;
use crate::records::{Kind, LOOKS_FOR};
use crate::workspace::Workspace;

const MAX_UNREAD_FILES: usize = 3;

/// Why an answer from this snapshot may hold less than its reader expects.
pub fn caveats(snapshot: &Snapshot) -> Result<Vec<Message>> {
    let mut caveats = unread_files(snapshot)?;
    if snapshot.documents == 0 {
        caveats.push(nothing_found(&snapshot.workspace));
    }
    Ok(caveats)
}

pub fn unread_files(snapshot: &Snapshot) -> Result<Vec<Message>> {
    let unread =
        "SELECT path || ': ' || message FROM _problems JOIN _files ON id = file WHERE rule = 'unread' ORDER BY 1";
    let mut select = snapshot.connection.prepare(unread)?;
    let unread = select.query_map([], |row| row.get::<_, String>(0).map(Message::from))?;
    let mut unread: Vec<Message> = unread.collect::<Result<_, _>>()?;
    if unread.len() > MAX_UNREAD_FILES {
        let more = unread.drain(MAX_UNREAD_FILES..).count();
        let check = Advice::ListProblems { is_global: snapshot.workspace.is_global() };
        unread.push(message![format!("{more} more cannot be read; "), check, " lists them"]);
    }
    Ok(unread)
}

/// What an empty answer looked at, and the one command that would have it look at more.
pub fn coverage(snapshot: &Snapshot) -> Result<Message> {
    let workspace = &snapshot.workspace;
    let (mut counted, mut has_sessions) = (Vec::new(), false);
    for kind in Kind::ALL {
        let records = status::count_records(snapshot, kind)?;
        let noun = if kind == Kind::Transcript { "session" } else { kind.name() };
        has_sessions |= kind == Kind::Transcript && records > 0;
        if records > 0 || kind == Kind::Transcript {
            counted.push(format!("{records} {noun}{}", if records == 1 { "" } else { "s" }));
        }
    }
    let place =
        if workspace.is_global() { "on this machine".into() } else { format!("in {}", workspace.root().display()) };
    let remedy = match (has_sessions, workspace.is_global()) {
        (false, _) => sources::remedy(workspace),
        (true, false) => "look at the sessions of every project with `obs -g`",
        (true, true) => "see where they are from with `obs -g status`",
    };
    Ok(message![format!("looked at {} {place}", counted.join(", ")), Advice::at_shell(remedy)])
}

/// [`coverage`] for an answer that is empty. With no records at all, the caveats have said it.
pub fn if_empty(snapshot: &Snapshot, is_empty: bool) -> Result<Option<Message>> {
    (is_empty && snapshot.documents > 0).then(|| coverage(snapshot)).transpose()
}

/// Why a report on sessions is empty, if its period starts at a time after all of them.
pub fn if_idle(snapshot: &Snapshot, since: Option<&str>) -> Result<Option<Message>> {
    let Some(since) = since else { return Ok(None) };
    let latest: Option<String> =
        snapshot.connection.query_row("SELECT max(ended_at) FROM sessions", [], |row| row.get(0))?;
    Ok(match latest {
        Some(latest) if *latest < *since => {
            Some(format!("no session in this period; the latest was on {}", local_time::day(&latest)).into())
        }
        _ => None,
    })
}

/// A report serves both scopes, so it cannot know that the commands which it recommends need `-g`. Its rows are
/// not touched.
pub fn recommend_global_commands(outline: &mut Results, notes: &mut [Message]) {
    let add_flag = |text: &mut String| {
        for command in ["check", "errors", "recall", "search", "show", "source", "status", "weekly"] {
            *text = text.replace(&format!("obs {command}"), &format!("obs -g {command}"));
        }
    };
    outline.notes.iter_mut().for_each(add_flag);
    for part in notes.iter_mut().flat_map(|note| &mut note.0) {
        if let Part::Text(text) | Part::Advice(Advice::AtShell(text)) = part {
            add_flag(text);
        }
    }
    for section in outline.sections.iter_mut().map(|part| &mut part.section) {
        add_flag(&mut section.title);
        if let Layout::List(templates) | Layout::Inline(templates) = &mut section.layout {
            templates.iter_mut().for_each(add_flag);
        }
    }
}

fn nothing_found(workspace: &Workspace) -> Message {
    let (remedy, added) = (sources::remedy(workspace), sources::added(workspace));
    if workspace.is_global() {
        let line = |agent: &dyn agents::Agent| format!("  {:<13}{}\n", agent.name(), agent.folders()[0].display());
        let places: String = agents::sorted().into_iter().map(line).collect();
        let added: String = added.iter().map(|place| format!("  {:<13}{place}\n", "added")).collect();
        let opening = format!("no sessions on this machine. It looked in\n{places}{added}");
        return message![opening, Advice::AtShell(format!("You can {remedy}."))];
    }
    let places: String =
        LOOKS_FOR.iter().map(|(kind, place)| format!("  {:<13}{place}\n", format!("{}s", kind.name()))).collect();
    let opening = format!("no records in {}. It looked, at any depth, for\n", workspace.root().display());
    let added: String = added.iter().map(|place| format!("  {:<13}in {place}\n", "sessions")).collect();
    message![opening, places, added, Advice::AtShell(format!("You can {remedy}.\n")), Advice::FindRecords]
}

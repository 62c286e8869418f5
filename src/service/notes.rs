//! The notes that go with every answer from the cache.

use anyhow::Result;

use crate::cache::Snapshot;
use crate::error::{Advice, Message, message};
use crate::records::LOOKS_FOR;
use crate::workspace::Workspace;

const MAX_UNREAD_FILES: usize = 3;

/// Why an answer from this snapshot may hold less than its reader expects.
pub fn caveats(snapshot: &Snapshot) -> Result<Vec<Message>> {
    let unread =
        "SELECT path || ': ' || message FROM _problems JOIN _files ON id = file WHERE rule = 'unread' ORDER BY 1";
    let mut select = snapshot.connection.prepare(unread)?;
    let unread = select.query_map([], |row| row.get::<_, String>(0).map(Message::from))?;
    let mut caveats: Vec<Message> = unread.collect::<Result<_, _>>()?;
    if caveats.len() > MAX_UNREAD_FILES {
        let more = caveats.drain(MAX_UNREAD_FILES..).count();
        caveats.push(message![format!("{more} more cannot be read; "), Advice::ListProblems, " lists them"]);
    }
    if snapshot.documents == 0 {
        caveats.push(nothing_found(&snapshot.workspace));
    }
    Ok(caveats)
}

fn nothing_found(workspace: &Workspace) -> Message {
    let places: String =
        LOOKS_FOR.iter().map(|(kind, place)| format!("  {:<13}{place}\n", format!("{}s", kind.name()))).collect();
    let opening = format!("no records in {}. It looked, at any depth, for\n", workspace.root().display());
    message![opening, places, Advice::FindRecords]
}

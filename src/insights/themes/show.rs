//! What `obs show` gives for a theme's ref: every time that it came up, and the observations that cite it.

use anyhow::Result;
use serde_json::json;

use super::coverage::Coverage;
use super::points::Key;
use super::{Scope, with_groups};
use crate::cache::Snapshot;
use crate::formats::local_time;
use crate::records::session::short_ref;
use crate::records::show::{Layout, Links, Record, cut, object, rows};

static THEME: Layout = Layout {
    kind: "theme",
    heading: &["words"],
    facts: &["nature", "state", "times", "sessions", "sessions_since_fix"],
    text: "",
    links: |_, _| Ok(Vec::new()),
    is_text_last: false,
    is_one_line: false,
    copy_key: None,
};

pub fn find(snapshot: &Snapshot, typed: &str) -> Result<Option<Record>> {
    let Some(key) = Key::of_ref(typed) else { return Ok(None) };
    let (connection, masker) = (&snapshot.connection, &snapshot.masker);
    with_groups(connection, Scope::default(), masker, |groups| {
        let Some(group) = groups.iter().find(|group| group.key == key) else { return Ok(None) };
        let coverage = Coverage::load(connection, None, masker)?;
        let columns = object(json!({
            "ref": key.reference(),
            "words": group.typical().statement(),
            "nature": group.nature(),
            "state": coverage.state(group).name(),
            "times": group.members.len(),
            "sessions": group.sessions(|_| true),
            "sessions_since_fix": coverage.sessions_since_fix(group),
        }));
        let (mut occurrences, mut lines) = (Vec::new(), Vec::new());
        for member in &group.members {
            let (remark, words) = (member.remark, member.sentence.text);
            let short = short_ref::shorten(connection, &remark.reference)?;
            let day = remark.time.as_deref().map(local_time::day).unwrap_or_default();
            let kind = remark.kind.as_ref().map(|kind| format!("  ({kind})")).unwrap_or_default();
            lines.push(format!("{day:10}  {short}  {}{kind}", cut(words)));
            occurrences.push(object(json!({
                "prompt": words,
                "kind": remark.kind,
                "time": remark.time,
                "session_id": remark.session,
                "ref": remark.reference,
                "short_ref": short,
            })));
        }
        let mut observations = Vec::new();
        for entry in coverage.entries.iter().rev().filter(|entry| entry.keys.contains(&key)) {
            let sql = "SELECT id, status, title, ref FROM observations WHERE ref = ?";
            observations.extend(rows(connection, sql, [&entry.reference])?);
        }
        let observations = Links::observations(connection, "observations", observations)?;
        Ok(Some(Record::with_links(
            &THEME,
            columns,
            vec![observations, Links::with_lines("occurrences", occurrences, lines)],
        )))
    })
}

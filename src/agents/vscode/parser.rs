//! What a chat says. Each of its requests is a turn, whose response is a list of the parts that the panel shows.

use std::borrow::Cow;

use super::calls::Calls;
use super::{VsCode, description_of, usage};
use crate::agents::content::text_of;
use crate::agents::formats::Unit;
use crate::agents::item::{Fact, PassageKind, Reading};
use crate::agents::writer::Writer;
use crate::formats::jsonl::{Json, Time};

/// The value of `modelState.value` for a turn that the person stopped.
const CANCELLED: i64 = 2;

pub fn read(session: Json<'_>, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
    let [id, title, requests, repository] = session.pick(["sessionId", "customTitle", "requests", "repoData"]);
    // Opening the panel is enough to make a file.
    let Some(first) = requests.items().next() else { return Ok(()) };
    let id = id.id().unwrap_or(unit.stem().into());
    let mut writer = Writer::begin(&VsCode, (&id, None), Time::read(first.get("timestamp")), each);
    writer.set(Fact::FolderKey, description_of(unit.location).map(|path| path.to_string_lossy().into_owned().into()));
    writer.set(Fact::Branch, repository.get("localBranch").name());
    if let Some(title) = title.name() {
        writer.title(&title);
    }
    if writer.time.is_none() {
        writer.mark(Fact::Undated, "");
    }
    let mut unread = 0;
    for (request, number) in requests.items().zip(1..) {
        // A fork, or an import, keeps the ids of the requests that it copies.
        let key = request.get("requestId").id().unwrap_or(format!("{id}.{number}").into());
        unread += usize::from(read_turn(request, &key, &mut writer).is_none());
    }
    if unread == 0 { Ok(()) } else { Err(format!("{unread} of its requests have no message; the others were read")) }
}

fn read_turn(request: Json<'_>, key: &str, writer: &mut Writer<'_>) -> Option<()> {
    let keys =
        ["message", "timestamp", "response", "result", "modelState", "isCanceled", "confirmation", "isSystemInitiated"];
    let [message, time, response, result, state, was_cancelled, button, is_automatic] = request.pick(keys);
    let (prompt, time) = (message.get("text").or(message).text()?, Time::read(time));
    writer.enter(&[key, time.map(Time::text).as_deref().unwrap_or_default()], time);
    if !is_automatic.is_true() {
        writer.say(if button.exists() { PassageKind::Instruction } else { PassageKind::Prompt }, &prompt);
    }
    writer.set(Fact::Model, usage::model(request).map(Cow::Owned));
    let is_cancelled = was_cancelled.is_true() || state.get("value").count() == Some(CANCELLED);
    let (parts, metadata): (Vec<Json<'_>>, _) = (response.items().collect(), result.get("metadata"));
    let elapsed = || Time::from_milliseconds(time?.milliseconds() + result.get("timings").get("totalElapsed").count()?);
    let end = Time::read(state.get("completedAt")).or_else(elapsed).max(time);
    let has_spoken = read_response(&parts, Calls::new(key, metadata, &parts, is_cancelled), end, writer);
    if let Some(summary) = metadata.get("summary").get("text").name() {
        writer.compaction(None, &summary);
    }
    for request in usage::requests(request, has_spoken) {
        writer.request(request);
    }
    if is_cancelled {
        writer.fact(Fact::Interrupt, "");
    }
    writer.lasts_until(end);
    Some(())
}

/// Returns whether the model said or did anything. Only the turn's start and end have times, so its last text gets
/// the one, and all else the other.
fn read_response(parts: &[Json<'_>], mut calls: Calls<'_>, end: Option<Time>, writer: &mut Writer<'_>) -> bool {
    let (mut text, mut has_spoken) = (String::new(), calls.has_any());
    let mut say = |kind, text: &str, writer: &mut Writer<'_>| {
        has_spoken |= !text.trim().is_empty();
        writer.say(kind, text);
    };
    for (at, part) in parts.iter().enumerate() {
        let [kind, value, content] = part.pick(["kind", "value", "content"]);
        match kind.tag() {
            "" if is_fence_of_an_edit(parts, at) => {}
            "" | "markdownContent" | "markdownVuln" => {
                text += &value.or(content.get("value")).text().unwrap_or_default()
            }
            "inlineReference" => text += &format!("`{}`", name_of_reference(*part)),
            "thinking" if !text_of(value).is_empty() => {
                say(PassageKind::Reply, &std::mem::take(&mut text), writer);
                say(PassageKind::Thinking, &text_of(value), writer);
            }
            "pullRequest" => {
                let [host, path] = part.get("uri").pick(["authority", "path"]).map(Json::name);
                if let Some((host, path)) = host.zip(path).filter(|(_, path)| path.contains("/pull/")) {
                    writer.fact(Fact::PullRequest, &format!("https://{host}{path}"));
                }
            }
            _ if calls.has_one_at(at) => {
                say(PassageKind::Reply, &std::mem::take(&mut text), writer);
                calls.write_up_to(at, writer);
            }
            kind => writer.pass_over(kind),
        }
    }
    calls.write_rest(writer);
    writer.time = end;
    say(PassageKind::Reply, &text, writer);
    has_spoken
}

/// The panel shows an edit as an empty code block, whose fences are parts of their own.
fn is_fence_of_an_edit(parts: &[Json<'_>], at: usize) -> bool {
    let text = parts[at].get("value").text().unwrap_or_default();
    let is_edit = |part: &Json<'_>| matches!(part.get("kind").tag(), "codeblockUri" | "textEditGroup" | "undoStop");
    let mut neighbours = parts[at.saturating_sub(1)..parts.len().min(at + 2)].iter();
    text.contains("```") && text.trim().chars().all(|c| c == '`') && neighbours.any(is_edit)
}

/// A link in mid-sentence to a file, a place in a file, or a symbol.
fn name_of_reference(part: Json<'_>) -> String {
    let [name, target] = part.pick(["name", "inlineReference"]);
    let [symbol, uri] = target.pick(["name", "uri"]);
    match name.or(symbol).name() {
        Some(name) => name.into_owned(),
        None => uri.or(target).get("path").text().unwrap_or_default().rsplit('/').next().unwrap_or_default().to_owned(),
    }
}

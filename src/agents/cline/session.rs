//! A session of Cline's command line, or of its extension from 4.0: messages in Anthropic's form, with a manifest
//! beside them that names the folder.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::panel::Panel;
use super::{Cline, read_companion, task, tools};
use crate::agents::content::{join, text_of};
use crate::agents::disk::names_upward;
use crate::agents::formats::Unit;
use crate::agents::item::{Billing, Fact, Failure, PassageKind, Reading, Request, Tokens};
use crate::agents::prompt::MachineText;
use crate::agents::record::{counts, recorded_cost};
use crate::agents::writer::Writer;
use crate::formats::jsonl::{Json, Time};

/// A task that is resumed becomes a session, which starts with the task's messages and then one of these.
const ENDS_OF_A_TASK: [&str; 2] = ["[cline-legacy-resume-warning", "Warning: this is a legacy conversation"];

const MACHINE_TEXT: MachineText = MachineText {
    wrappers: &["mode_notice", "environment_details", "hook_context"],
    notices: &["[SYSTEM]", ENDS_OF_A_TASK[0], ENDS_OF_A_TASK[1]],
};

/// Cline subtracts reasoning from the output and does not save it, unless the provider gives one figure for both.
const PROVIDERS_WITH_WHOLE_OUTPUT: [&str; 3] = ["anthropic", "bedrock", "claude-code"];

pub fn manifest_of(transcript: &Path) -> PathBuf {
    let [_, id] = names_upward(transcript);
    transcript.with_file_name(format!("{id}.json"))
}

pub fn read(session: Json<'_>, unit: &Unit<'_>, each: &mut dyn FnMut(&Reading<'_>)) -> Result<(), String> {
    let [id, origin, messages] = session.pick(["sessionId", "origin", "messages"]);
    let (id, messages): (_, Vec<Json<'_>>) = (id.id().unwrap_or_default(), messages.items().collect());
    if messages.is_empty() {
        return Ok(());
    }
    // A sub-agent's id is its parent's, `__` and its own.
    let parent = origin.get("parentThreadId").id().or_else(|| Some(id.split_once("__")?.0.into()));
    let own_id = id.split_once("__").map_or(&*id, |(_, own)| own);
    let start = messages.iter().find_map(|message| Time::read(message.get("ts")));
    let mut writer = Writer::begin(&Cline, (own_id, parent.as_deref()), start, each);
    let (manifest, damage) = read_companion(&manifest_of(unit.location));
    read_manifest(Json::checked(&manifest), &mut writer);
    let ends_a_task = |message: &Json<'_>| {
        message.get("role").tag() == "user"
            && ENDS_OF_A_TASK.iter().any(|end| text_of(message.get("content")).starts_with(end))
    };
    let (of_task, own) = messages.split_at(messages.iter().position(ends_a_task).unwrap_or(0));
    task::read_messages(&id, of_task, Panel::default(), &mut writer);
    for (message, number) in own.iter().zip(1..) {
        let [message_id, role, time, metadata] = message.pick(["id", "role", "ts", "metadata"]);
        // A fork keeps the ids and times of the messages that it copies.
        let key = message_id.name().filter(|_| time.exists()).unwrap_or(format!("{id} {number}").into());
        writer.enter(&[&key, time.raw()], Time::read(time));
        let [kind, shown_as, summary, tokens] = metadata.pick(["kind", "displayRole", "summary", "tokensBefore"]);
        if kind.tag() == "compaction_summary" {
            writer.compaction(tokens.count(), &summary.text().unwrap_or_default());
        } else if role.tag() == "assistant" {
            read_reply(*message, &mut writer);
        } else if shown_as.tag() != "system" {
            read_user(message.get("content"), &mut writer);
        }
    }
    damage
}

fn read_manifest(manifest: Json<'_>, writer: &mut Writer<'_>) {
    let [cwd, source, interactive, prompt, metadata] =
        manifest.pick(["cwd", "source", "interactive", "prompt", "metadata"]);
    let [git, title, was_resumed_by_hand] = metadata.pick(["git", "title", "interactive"]);
    writer.set(Fact::Cwd, cwd.name());
    writer.set(Fact::Branch, git.get("branch").name());
    // Until someone renames a session, its title is the start of its first prompt.
    let prompt = prompt.text().unwrap_or_default();
    if let Some(title) = title.name().filter(|title| !prompt.contains(title.trim_end_matches(['.', '…']))) {
        writer.title(&title);
    }
    let is_headless = source.tag() == "cli" && interactive.bool() == Some(false) && !was_resumed_by_hand.is_true();
    if is_headless && writer.agent_id.is_none() {
        writer.mark(Fact::Automated, "");
    }
}

fn read_user(content: Json<'_>, writer: &mut Writer<'_>) {
    let mut typed = Vec::new();
    for block in content.one_or_many() {
        let [kind, id, content, is_error, text] = block.pick(["type", "tool_use_id", "content", "is_error", "text"]);
        if kind.tag() == "tool_result" {
            let (text, failure) = outcome(content, is_error.is_true());
            writer.result(&id.name().unwrap_or_default(), &text, failure, None);
        } else if let Some(text) = text.or(block).name() {
            typed.extend(
                MACHINE_TEXT.strip(&text).map(unwrap).and_then(|text| MACHINE_TEXT.strip(text)).map(str::to_owned),
            );
        } else {
            writer.pass_over(kind.tag());
        }
    }
    writer.say(PassageKind::Prompt, &typed.join("\n"));
}

/// A prompt without the element that says in which mode, or by which slash command, it was sent.
fn unwrap(text: &str) -> &str {
    let inside =
        |name: &str| text.strip_prefix(&format!("<{name}"))?.split_once('>')?.1.strip_suffix(&format!("</{name}>"));
    inside("user_input").or_else(|| inside("user_command")).unwrap_or(text)
}

/// A result is one report for each command or file, as a list or as JSON in a string. One that failed fails the call.
fn outcome(content: Json<'_>, is_error: bool) -> (String, Option<Failure>) {
    let string = content.text();
    let encoded =
        string.as_deref().and_then(|text| Json::parse(text).ok()).filter(|json| json.is_object() || json.is_array());
    let (mut texts, mut has_failed) = (Vec::new(), is_error);
    for report in encoded.unwrap_or(content).one_or_many() {
        let [result, error, success, text] = report.pick(["result", "error", "success", "text"]);
        has_failed |= success.bool() == Some(false);
        let said = result.or(text).or(error);
        let said = if report.is_object() && !said.exists() && report.get("type").tag() != "image" {
            report.raw().into()
        } else {
            text_of(said.or(report))
        };
        let error = error.name().filter(|error| !said.contains(&**error));
        texts.extend(error.into_iter().chain([said]).filter(|text| !text.is_empty()));
    }
    let text = join(texts.into_iter()).into_owned();
    let failure = match has_failed {
        true if is_error && text.contains("rejected by the user") => Some(Failure::Rejection),
        true => Some(Failure::Error),
        false => None,
    };
    (text, failure)
}

fn read_reply(message: Json<'_>, writer: &mut Writer<'_>) {
    let [content, model, metrics] = message.pick(["content", "modelInfo", "metrics"]);
    let [model, provider] = model.pick(["id", "provider"]);
    writer.set(Fact::Model, model.name());
    for block in content.one_or_many() {
        let [kind, text, thinking, id, tool, input] = block.pick(["type", "text", "thinking", "id", "name", "input"]);
        let string = |value: Json<'_>| value.text().map(Cow::into_owned).unwrap_or_default();
        match kind.tag() {
            "tool_use" => writer.call(&string(id), &string(tool), &tools::input(input), None),
            "thinking" => writer.say(PassageKind::Thinking, &string(thinking)),
            "text" | "" => writer.say(PassageKind::Reply, &string(text.or(block))),
            kind => writer.pass_over(kind),
        }
    }
    let figures = counts(metrics, ["inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"]);
    let tokens = if metrics.is_object() { Some(Tokens::from_gross_input(figures)) } else { None };
    let billing = Billing {
        is_lower_bound: tokens.is_some() && !PROVIDERS_WITH_WHOLE_OUTPUT.contains(&provider.tag()),
        recorded_cost: recorded_cost(metrics.get("cost")),
        ..Billing::default()
    };
    writer.request(Request { model: writer.model(), tokens, billing, ..Request::default() });
}

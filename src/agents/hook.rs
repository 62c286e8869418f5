//! What agents send to a hook, and the answers that they understand.
//!
//! Codex, Copilot CLI and Qwen Code imitate Claude Code's protocol, and Gemini CLI renames it. So this is one reader
//! with their differences side by side. No event names its agent.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Agent, claude, codex, copilot, gemini, qwen};
use crate::formats::jsonl::Json;

/// Every text for a model starts so, which tells it from a prompt where a transcript does not.
pub const MARK: &str = "[obs rule ";

/// The names of the rules in what `obs hook` told a model.
pub(super) fn rules_in(reason: &str) -> impl Iterator<Item = String> {
    reason.split(MARK).skip(1).filter_map(|rest| Some(rest.split_once(']')?.0.to_owned()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    BeforeTool,
    AfterTool,
    Stop,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sender {
    Claude,
    Codex,
    Copilot,
    Gemini,
    Qwen,
}

/// One event.
pub struct Hook {
    pub agent: &'static dyn Agent,
    pub moment: Moment,
    pub session_id: Option<String>,
    pub transcript: Option<PathBuf>,
    pub cwd: String,
    pub tool: Option<ToolUse>,
    /// The reply that ends the turn.
    pub reply: Option<String>,
    sender: Sender,
    event_name: String,
    is_in_sub_agent: bool,
}

/// A call, spelled as its agent's transcripts spell it.
pub struct ToolUse {
    pub name: String,
    pub input: String,
    pub id: Option<String>,
}

impl Hook {
    /// `None` for an event at which the hook has nothing to do.
    pub fn read(text: &str) -> Result<Option<Self>> {
        let event = Json::parse(text).context("the event is no JSON")?;
        let [name, session, transcript, cwd, agent_id, is_repeat] =
            event.pick(["hook_event_name", "session_id", "transcript_path", "cwd", "agent_id", "stop_hook_active"]);
        let moment = match name.tag() {
            "SessionStart" => Moment::Start,
            "PreToolUse" | "BeforeTool" => Moment::BeforeTool,
            "PostToolUse" | "AfterTool" => Moment::AfterTool,
            // Codex and Gemini CLI would go on for ever.
            "Stop" | "AfterAgent" if !is_repeat.is_true() => Moment::Stop,
            _ => return Ok(None),
        };
        let owned = |value: Json<'_>| value.name().map(String::from);
        let sender = Sender::of(event);
        let [reply, gemini_reply] = event.pick(["last_assistant_message", "prompt_response"]);
        Ok(Some(Self {
            agent: match sender {
                Sender::Claude => &claude::Claude,
                Sender::Codex => &codex::Codex,
                Sender::Copilot => &copilot::Copilot,
                Sender::Gemini => &gemini::Gemini,
                Sender::Qwen => &qwen::Qwen,
            },
            moment,
            session_id: owned(session),
            transcript: owned(transcript).map(PathBuf::from),
            cwd: match owned(cwd) {
                Some(cwd) => cwd,
                None => std::env::current_dir()?.to_string_lossy().into_owned(),
            },
            tool: sender.tool_use(event),
            reply: owned(reply.or(gemini_reply)),
            sender,
            event_name: name.tag().to_owned(),
            is_in_sub_agent: owned(agent_id).is_some(),
        }))
    }

    pub fn can_refuse(&self) -> bool {
        matches!(self.moment, Moment::BeforeTool | Moment::Stop)
    }

    /// Gemini CLI and Qwen Code drop a reminder before a tool, so they get theirs after it.
    pub fn can_remind(&self) -> bool {
        match (self.moment, self.sender) {
            (Moment::AfterTool, sender) => matches!(sender, Sender::Gemini | Sender::Qwen),
            (Moment::BeforeTool, Sender::Gemini | Sender::Qwen) | (Moment::Start, _) => false,
            _ => true,
        }
    }

    /// The answer that stops a call, or has the agent go on with its turn.
    pub fn refusal(&self, reason: &str) -> Value {
        if self.moment == Moment::Stop || self.sender == Sender::Gemini {
            return json!({"decision": "block", "reason": reason});
        }
        json!({"hookSpecificOutput": {
            "hookEventName": self.event_name, "permissionDecision": "deny", "permissionDecisionReason": reason,
        }})
    }

    /// At the end of a turn only Claude Code takes a reminder. The others show it to the person.
    pub fn reminder(&self, text: &str) -> Value {
        if self.moment == Moment::Stop && self.sender != Sender::Claude {
            return message_for_the_person(text);
        }
        json!({"hookSpecificOutput": {"hookEventName": self.event_name, "additionalContext": text}})
    }

    pub fn has_lagging_transcript(&self) -> bool {
        matches!(self.sender, Sender::Claude | Sender::Copilot | Sender::Qwen)
    }

    /// Whether the transcript is a sub-agent's own, without what its parent did and was asked.
    pub fn has_only_own_transcript(&self) -> bool {
        self.is_in_sub_agent && self.sender == Sender::Codex
    }

    /// Whether the calls of one reply all meet the hook before any has run. If the transcript lacks this call, it
    /// lacks the others too.
    pub fn hides_calls_until_written(&self) -> bool {
        matches!(self.sender, Sender::Gemini | Sender::Qwen)
    }

    /// Whether a call may have a folder of its own that only the transcript tells.
    pub fn omits_the_folder(&self) -> bool {
        self.sender == Sender::Codex
    }

    /// Whether the event gives the id that the call has in the transcript.
    pub fn names_its_call(&self) -> bool {
        self.sender == Sender::Claude && self.tool.as_ref().is_some_and(|tool| tool.id.is_some())
    }

    /// Whether a call's input is a script, for each of whose own calls the hook is asked.
    pub fn is_script(&self, input: &str) -> bool {
        self.sender == Sender::Codex && codex::is_script(input)
    }

    pub fn runs_calls_at_once(&self, script: &str) -> bool {
        script.contains("Promise.")
    }

    /// The event does not say in which folder a script has its command run.
    pub fn names_a_folder(&self, script: &str) -> bool {
        script.contains("workdir")
    }
}

/// An answer that decides nothing, and that no model is shown.
pub fn message_for_the_person(text: &str) -> Value {
    json!({"systemMessage": text})
}

impl Sender {
    fn of(event: Json<'_>) -> Self {
        let [name, tool, turn, time, mode] =
            event.pick(["hook_event_name", "tool_name", "turn_id", "timestamp", "permission_mode"]);
        match (name.tag(), tool.tag()) {
            ("BeforeTool" | "AfterTool" | "AfterAgent", _) => Self::Gemini,
            (_, "run_shell_command" | "write_file" | "edit" | "replace") => Self::Qwen,
            _ if time.exists() && mode.exists() => Self::Qwen,
            _ if time.exists() => Self::Copilot,
            (_, tool) if turn.exists() || tool == "apply_patch" => Self::Codex,
            _ => Self::Claude,
        }
    }

    /// Codex and Copilot CLI give their tools Claude Code's names here.
    fn tool_use(self, event: Json<'_>) -> Option<ToolUse> {
        let [name, input, id, qwen_id] = event.pick(["tool_name", "tool_input", "tool_use_id", "tool_call_id"]);
        let name = name.name()?;
        let (name, input) = match (self, &*name) {
            (Self::Codex, "Bash") => ("shell", input.raw().into()),
            (Self::Codex, "apply_patch") => ("apply_patch", input.get("command").or(input).text_or_raw()),
            (Self::Copilot, "Bash") => ("bash", input.raw().into()),
            (Self::Copilot, "Write" | "Edit") if input.get("path").exists() => ("edit", input.raw().into()),
            (Self::Copilot, "Write" | "Edit") => ("apply_patch", input.text_or_raw()),
            (_, name) => (name, input.text_or_raw()),
        };
        Some(ToolUse { name: name.to_owned(), input: input.into_owned(), id: qwen_id.or(id).name().map(String::from) })
    }
}

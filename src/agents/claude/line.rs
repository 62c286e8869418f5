//! The members of one of Claude Code's lines that matter, and the identities of what it says.

use std::borrow::Cow;

use crate::agents::item::{Content, Identity, Passage, PassageKind, Reading};
use crate::formats::jsonl::{Json, Time};

#[derive(Default)]
pub struct Line<'a> {
    pub kind: &'a str,
    pub session: Option<Cow<'a, str>>,
    /// The hash of the line's `uuid`, or of the `uuid` of the line that it is a copy of.
    pub key: Option<i64>,
    /// The hash of its own `uuid`, where that is not the one in `key`.
    pub alias: Option<i64>,
    /// The session that it was copied from.
    pub origin: Option<Cow<'a, str>>,
    pub parent: Json<'a>,
    pub time: Option<Time>,
    pub agent_id: Option<Cow<'a, str>>,
    pub cwd: Json<'a>,
    pub branch: Json<'a>,
    pub message: Json<'a>,
    pub attachment: Json<'a>,
    pub request: Json<'a>,
    pub active_skill: Json<'a>,
    /// Why a call was not allowed to run.
    pub denial: &'a str,
    /// Who or what decided that.
    pub permission: Json<'a>,
    /// The result once more, with details that the model did not see.
    pub result: Json<'a>,
    pub author: Author,
    /// What started the program, such as `cli`, `claude-vscode` or `sdk-py`.
    pub entrypoint: &'a str,
    pub is_compact_summary: bool,
    /// It is a sub-agent's, as a `progress` line of its parent repeats it.
    pub is_progress: bool,
}

/// Who wrote a line in the user's role, going by the line's own marks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Author {
    /// Old lines have no marks.
    #[default]
    Unknown,
    Person,
    /// Another agent, a channel or a plugin sent it, and the model acted on it.
    Other,
    /// The program added it for the model's sake.
    Program,
}

impl Author {
    pub fn of_origin(origin: Json<'_>) -> Self {
        match origin.get("kind").tag() {
            "" => Self::Unknown,
            "human" => Self::Person,
            _ => Self::Other,
        }
    }
}

impl<'a> Line<'a> {
    pub fn new(record: Json<'a>) -> Self {
        let mut line = Self::default();
        let (mut copied, mut source, mut is_sidechain, mut is_injected) = (Json::default(), "", false, false);
        for (name, value) in record.members() {
            match &*name {
                "type" => line.kind = value.tag(),
                // Redacting a transcript leaves placeholders such as `[some text]`, which start no session.
                "sessionId" => line.session = value.id().filter(|id| !id.contains(' ')),
                "uuid" => line.key = hash(value),
                "parentUuid" => line.parent = value,
                "timestamp" => line.time = Time::read(value),
                "agentId" => line.agent_id = value.id(),
                "cwd" => line.cwd = value,
                "gitBranch" => line.branch = value,
                "message" => line.message = value,
                "attachment" => line.attachment = value,
                "requestId" => line.request = value,
                "attributionSkill" => line.active_skill = value,
                "toolDenialKind" => line.denial = value.tag(),
                "permissionDecision" => line.permission = value,
                "entrypoint" => line.entrypoint = value.tag(),
                "toolUseResult" => line.result = value,
                "origin" => line.author = Author::of_origin(value),
                "promptSource" => source = value.tag(),
                "forkedFrom" => copied = value,
                "isSidechain" => is_sidechain = value.is_true(),
                "isMeta" => is_injected = value.is_true(),
                "isCompactSummary" => line.is_compact_summary = value.is_true(),
                _ => {}
            }
        }
        // The first layout kept sub-agents in their parent's file, without ids.
        line.agent_id = line.agent_id.or(is_sidechain.then(|| "sidechain".into()));
        line.author = match (line.author, source) {
            _ if is_injected || line.is_compact_summary => Author::Program,
            (Author::Unknown, "system") => Author::Other,
            (Author::Unknown, "typed" | "queued") => Author::Person,
            (author, _) => author,
        };
        let [origin, original] = copied.pick(["sessionId", "messageUuid"]);
        line.origin = origin.id();
        if let Some(original) = hash(original).filter(|&original| line.key != Some(original)) {
            line.alias = line.key.replace(original);
        }
        line
    }

    /// Adds an item that is a copy of any other with this line's key, the same place and the same text.
    pub fn add(&self, mut content: Content<'a>, reading: &mut Reading<'a>) {
        // A sub-agent's own file has more than its progress lines, so its passages replace theirs.
        if let Content::Passage(passage) = &mut content {
            passage.revision = u32::from(!self.is_progress);
        }
        let (kind, text) = match &content {
            Content::Passage(passage) => (passage.kind.role().unwrap_or_default(), &*passage.text),
            Content::Fact(fact, value) => (fact.name(), &**value),
            Content::Effect { fact, value, .. } => (fact.name(), value.as_str()),
            Content::Thread(_) | Content::Request(_) => ("", ""),
        };
        let Some(key) = self.key else { return reading.push(None, content) };
        // A call's effects are dropped when it is replaced, so those of its replacement must be no copies of them.
        let is_dropped_with_call = self.is_progress && matches!(content, Content::Effect { .. });
        let key = if is_dropped_with_call { Identity::hash(key, &["progress"]) } else { key };
        // Chaining the blocks of a line tells apart two that say the same.
        let previous = reading.items.last().and_then(|item| item.identity).map_or(0, |identity| identity.scope);
        reading.push(Some(Identity { key, scope: Identity::hash(previous, &[kind, text]) }), content);
    }

    pub fn say(&self, kind: PassageKind, text: Option<Cow<'a, str>>, reading: &mut Reading<'a>) {
        if let Some(text) = text {
            self.add(Content::Passage(Passage::new(kind, text)), reading);
        }
    }
}

pub fn hash(id: Json<'_>) -> Option<i64> {
    id.name().map(|id| Identity::hash(0, &[&id]))
}

//! The three kinds of pattern that describe a session, read into one shape.

use std::borrow::Cow;

use crate::formats::jsonl::{Json, Time};

/// In rising order of authority.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SessionSource {
    #[default]
    SkillLoad,
    Snapshot,
    Summary,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub user_messages: Option<i64>,
    pub assistant_messages: Option<i64>,
    pub tool_calls: Option<i64>,
    #[serde(rename = "uniqueFilesRead")]
    pub files_read: Option<i64>,
    #[serde(rename = "uniqueFilesWritten")]
    pub files_written: Option<i64>,
    #[serde(rename = "uniqueCommandsRun")]
    pub commands_run: Option<i64>,
}

impl Counts {
    /// These counts, with `other`'s where one is missing.
    pub fn or(self, other: Self) -> Self {
        Self {
            user_messages: self.user_messages.or(other.user_messages),
            assistant_messages: self.assistant_messages.or(other.assistant_messages),
            tool_calls: self.tool_calls.or(other.tool_calls),
            files_read: self.files_read.or(other.files_read),
            files_written: self.files_written.or(other.files_written),
            commands_run: self.commands_run.or(other.commands_run),
        }
    }
}

#[derive(Debug, Default)]
pub struct SessionRecord<'a> {
    pub kind: SessionSource,
    pub start: Option<Time>,
    pub end: Option<Time>,
    pub minutes: Option<f64>,
    pub source: Option<Cow<'a, str>>,
    pub reason: Option<Cow<'a, str>>,
    pub tier: Option<Cow<'a, str>>,
    pub squashed_from: Option<i64>,
    pub cwd: Option<Cow<'a, str>>,
    pub counts: Counts,
    pub skills: Vec<Cow<'a, str>>,
    pub files: Vec<Cow<'a, str>>,
    pub tools: Vec<Cow<'a, str>>,
    pub commands: Vec<Cow<'a, str>>,
}

impl<'a> SessionRecord<'a> {
    /// `time` is the pattern's own, which stands in for times that the payload lacks.
    pub fn read(category: &str, data: Json<'a>, time: impl FnOnce() -> Option<Time>) -> Option<Self> {
        let mut record = match category {
            "sessions" => Self::summary(data)?,
            "snapshots" => Self::snapshot(data),
            "skill-loads" => Self::skill_load(data),
            _ => return None,
        };
        if let (None, Some(start), Some(end)) = (record.minutes, record.start, record.end) {
            record.minutes = Some(end.minutes_since(start).max(0.0));
        }
        let length = (record.minutes.unwrap_or_default().min(1e9) * 60_000.0) as i64;
        let shifted = |time: Option<Time>, by: i64| Time::from_milliseconds(time?.milliseconds() + by);
        record.end = record.end.or_else(|| shifted(record.start, length)).or_else(time);
        record.start = record.start.or_else(|| shifted(record.end, -length));
        Some(record)
    }

    fn summary(data: Json<'a>) -> Option<Self> {
        let [id, kind, start, end, minutes, source, reason, tier, squashed, metrics, skills, files, tools, commands] =
            data.pick([
                "sessionId",
                "type",
                "startTime",
                "endTime",
                "durationMinutes",
                "source",
                "reason",
                "tier",
                "squashedFrom",
                "metrics",
                "activeSkills",
                "topFiles",
                "topTools",
                "topCommands",
            ]);
        // The same file has flat notes of commits, scans and corrections, which only mention a session.
        if !metrics.exists() && (kind.exists() || !id.exists()) {
            return None;
        }
        let [user_messages, assistant_messages, tool_calls, files_read, files_written, commands_run] = metrics
            .pick([
                "userMessages",
                "assistantMessages",
                "toolCalls",
                "uniqueFilesRead",
                "uniqueFilesWritten",
                "uniqueCommandsRun",
            ])
            .map(Json::count);
        Some(Self {
            kind: SessionSource::Summary,
            start: Time::read(start),
            end: Time::read(end),
            minutes: minutes.amount(),
            source: source.name(),
            reason: reason.name(),
            tier: tier.name().or(Some("persistent".into())),
            squashed_from: squashed.count(),
            cwd: None,
            counts: Counts { user_messages, assistant_messages, tool_calls, files_read, files_written, commands_run },
            skills: names(skills),
            files: names(files),
            tools: names(tools),
            commands: names(commands),
        })
    }

    fn snapshot(data: Json<'a>) -> Self {
        let [end, metrics, skills, files, tools, commands] =
            data.pick(["timestamp", "metrics", "active_skills", "files_modified", "top_tools", "top_commands"]);
        let [minutes, calls, read, written] =
            metrics.pick(["duration_minutes", "tool_calls", "files_read", "files_written"]);
        let [tool_calls, files_read, files_written] = [calls, read, written].map(Json::count);
        Self {
            kind: SessionSource::Snapshot,
            end: Time::read(end),
            minutes: minutes.amount(),
            counts: Counts { tool_calls, files_read, files_written, ..Counts::default() },
            skills: names(skills),
            files: names(files),
            tools: names(tools),
            commands: names(commands),
            ..Self::default()
        }
    }

    fn skill_load(data: Json<'a>) -> Self {
        let [skill, cwd] = data.pick(["skill", "cwd"]);
        Self { kind: SessionSource::SkillLoad, skills: names(skill), cwd: cwd.name(), ..Self::default() }
    }
}

fn names(list: Json<'_>) -> Vec<Cow<'_, str>> {
    list.one_or_many().filter_map(Json::name).collect()
}

//! A session for reading. What people and the model said is given whole; thinking and the traffic of
//! tools are abridged, except on the line that was asked for.

use std::fmt::{self, Formatter};

use super::{Message, View};
use crate::formats::jsonl::Json;
use crate::formats::local_time;

/// The lines that an abridged text keeps at each end, and the characters that it keeps of a line.
const LINES_AT_EACH_END: usize = 4;
const MAX_LINE_LENGTH: usize = 300;

impl fmt::Display for View {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.listed {
            return writeln!(f, "{}", self.fields(&["ref", "started_at", "project", "title"], "  "));
        }
        self.write_head(f)?;
        let mut file = self.field("path").unwrap_or_default();
        for message in &self.messages {
            let path = message.reference.rsplit_once(':').map_or("", |(path, _)| path);
            if path != file {
                writeln!(f, "\nIn {path}")?;
                path.clone_into(&mut file);
            }
            message.write(f, self.line == Some(message.line))?;
        }
        match &self.resume {
            Some(command) => writeln!(f, "\nTo resume: {command}"),
            None => Ok(()),
        }
    }
}

impl View {
    fn write_head(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.fields(&["ref", "title"], "  "))?;
        let counts = [
            ("user_messages", "prompts"),
            ("assistant_messages", "replies"),
            ("tool_calls", "tool calls"),
            ("errors", "errors"),
        ];
        let tokens = [
            ("input_tokens", "input"),
            ("cached_tokens", "cached"),
            ("cache_write_tokens", "cache writes"),
            ("output_tokens", "output"),
        ];
        let rows = [
            ("path", self.fields(&["path"], "")),
            ("project", self.fields(&["project", "branch"], " on ")),
            ("agent", self.fields(&["agent", "model"], ", ")),
            ("time", self.time()),
            ("counts", self.labelled(&counts)),
            ("tokens", self.labelled(&tokens)),
            ("cost", self.cost()),
            ("skills", self.skills.join(", ")),
            ("tools", self.tools.join(", ")),
        ];
        rows.iter()
            .filter(|(_, text)| !text.is_empty())
            .try_for_each(|(label, text)| writeln!(f, "  {label:<8} {text}"))
    }

    fn time(&self) -> String {
        let zone = self.session["ended_at"].as_str().and_then(local_time::zone).map(|zone| format!(" {zone}"));
        let active = self.session["active_minutes"].as_f64().map(|minutes| format!(" ({minutes:.0} min active)"));
        self.fields(&["started_at", "ended_at"], " to ") + &zone.unwrap_or_default() + &active.unwrap_or_default()
    }

    fn cost(&self) -> String {
        match (self.session["cost_usd"].as_f64(), self.session["unpriced_requests"].as_i64().unwrap_or_default()) {
            (None, 0) => String::new(),
            (None, _) => "unknown: its requests have no price".into(),
            (Some(dollars), 0) => format!("${dollars:.2} (estimated)"),
            (Some(dollars), unpriced) => {
                format!("at least ${dollars:.2} (estimated; requests with no price: {unpriced})")
            }
        }
    }

    fn field(&self, name: &str) -> Option<String> {
        let value = self.session.get(name).filter(|value| !value.is_null())?;
        let Some(text) = value.as_str() else { return Some(value.to_string()) };
        Some(if name.ends_with("_at") { local_time::or_unchanged(text) } else { text.to_owned() })
    }

    fn fields(&self, names: &[&str], separator: &str) -> String {
        names.iter().filter_map(|name| self.field(name)).collect::<Vec<_>>().join(separator)
    }

    fn labelled(&self, fields: &[(&str, &str)]) -> String {
        let shown = fields.iter().filter_map(|(name, label)| Some(format!("{label} {}", self.field(name)?)));
        shown.collect::<Vec<_>>().join(", ")
    }
}

impl Message {
    fn write(&self, f: &mut Formatter<'_>, in_focus: bool) -> fmt::Result {
        let speaker = match self.kind.as_str() {
            "call" => format!("assistant calls {}", self.tool.as_deref().unwrap_or("a tool")),
            "thinking" => "assistant thinks".into(),
            "result" if self.is_error != 0 => "tool fails".into(),
            _ => self.role.clone(),
        };
        let agent = self.agent_id.as_ref().map(|id| format!(" [sub-agent {id}]")).unwrap_or_default();
        let time = self.time.as_ref().map(|time| format!(", {}", local_time::or_unchanged(time))).unwrap_or_default();
        writeln!(f, "\n{} {speaker}{agent} (line {}{time})", if in_focus { ">>" } else { "--" }, self.line)?;

        let text = self.body();
        let lines: Vec<&str> = text.trim_end().lines().collect();
        if in_focus || matches!(self.kind.as_str(), "prompt" | "instruction" | "reply") {
            return lines.iter().try_for_each(|line| write_line(f, line, usize::MAX));
        }
        let hidden = LINES_AT_EACH_END..lines.len().saturating_sub(LINES_AT_EACH_END);
        for (index, line) in lines.iter().enumerate() {
            if hidden.len() < 2 || !hidden.contains(&index) {
                write_line(f, line, MAX_LINE_LENGTH)?;
            } else if index == hidden.start {
                writeln!(f, "   [{} more lines]", hidden.len())?;
            }
        }
        Ok(())
    }

    /// A call is shown as its command, or as its arguments without JSON's escapes.
    fn body(&self) -> String {
        let text = self.text.as_deref().unwrap_or_default();
        let arguments = Json::parse(text).ok().filter(|json| self.kind == "call" && json.is_object());
        match (&self.command, arguments) {
            (Some(command), _) => format!("$ {command}"),
            (None, Some(arguments)) => {
                let members = arguments.members();
                members.map(|(key, value)| format!("{key}: {}\n", value.text().unwrap_or(value.raw().into()))).collect()
            }
            (None, None) => text.to_owned(),
        }
    }
}

fn write_line(f: &mut Formatter<'_>, line: &str, longest: usize) -> fmt::Result {
    match line.char_indices().nth(longest) {
        Some((cut, _)) => writeln!(f, "   {}…", &line[..cut]),
        None if line.is_empty() => writeln!(f),
        None => writeln!(f, "   {line}"),
    }
}

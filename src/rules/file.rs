//! The file format, version 1: a TOML table for each rule. A rule with a mistake is left out, and the mistake is a
//! problem on its line.
//!
//! A cloned repository brings its own rules, and what they say reaches a model. So everything here has a limit.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::matchers::{Globs, Regex};
use super::pattern::Pattern;
use super::{Action, Condition, Rule, Trigger};
use crate::formats::{Problem, Severity, cap_problems, lookalike, quote};
use crate::text::nearest;

const KEYS: [&str; 14] = [
    "says",
    "source",
    "since",
    "action",
    "run",
    "except",
    "edit",
    "stop",
    "instead",
    "needs",
    "after",
    "text",
    "must_text",
    "unless_asked",
];
const MAX_RULES: usize = 200;
const MAX_LIST_ITEMS: usize = 100;
const MAX_NAME_CHARACTERS: usize = 80;
const MAX_TEXT_CHARACTERS: usize = 1000;

#[derive(Debug, Default)]
pub struct RuleFile {
    /// In the order of the file.
    pub rules: Vec<Rule>,
    pub problems: Vec<Problem>,
}

impl RuleFile {
    /// Reads all but the globs and regexes, whose mistakes show only after [`Self::compile`].
    pub fn parse(text: &str) -> Self {
        let mut reader = Reader { line_starts: line_starts(text), problems: Vec::new() };
        let mut rules = Vec::new();
        match DeTable::parse(text) {
            Ok(table) => {
                let mut entries: Vec<_> = table.get_ref().iter().collect();
                entries.sort_by_key(|(name, _)| name.span().start);
                if let Some((name, _)) = entries.get(MAX_RULES) {
                    reader.mistake(name, "rule-limit", format!("a file has at most {MAX_RULES} rules"));
                }
                rules.extend(entries.into_iter().take(MAX_RULES).filter_map(|(name, value)| reader.rule(name, value)));
            }
            Err(error) => {
                let offset = error.span().map_or(0, |span| span.start);
                let line = reader.line_at(offset);
                let hint = if error.message().contains("escape") {
                    Some("put a regex in single quotes, where a backslash is itself".to_owned())
                } else if text[reader.line_starts[line as usize - 1]..].starts_with("```") {
                    Some("take out Markdown's lines of backticks".to_owned())
                } else {
                    lookalike::hint(text, offset)
                };
                let problem = Problem { hint, ..Problem::error(line, "rules-syntax", error.message()) };
                reader.problems.push(problem);
            }
        }
        cap_problems(&mut reader.problems);
        Self { rules, problems: reader.problems }
    }

    /// Compiles every glob and regex, and leaves out the rules in which one is wrong.
    pub fn compile(&mut self) {
        self.rules.retain(|rule| {
            let (mut globs, mut regexes) = (Vec::new(), Vec::from_iter(&rule.unless_asked));
            if let Trigger::Edit(edit) = &rule.trigger {
                globs.push(edit);
            }
            match &rule.condition {
                Condition::Needs { after, .. } => globs.extend(after),
                Condition::Text { banned, required } => regexes.extend(banned.iter().chain(required)),
                Condition::Ban | Condition::Instead(_) => {}
            }
            let before = self.problems.len();
            let of_globs = |it: &Globs| Some(Problem::error(it.line, "rule-glob", it.compile().err()?));
            let of_regex = |it: &Regex| {
                let message = format!("the regex {} cannot be used: {}", quote(&it.source), it.compile().err()?);
                Some(Problem::error(it.line, "rule-regex", message))
            };
            self.problems
                .extend(globs.into_iter().filter_map(of_globs).chain(regexes.into_iter().filter_map(of_regex)));
            self.problems.len() == before
        });
        cap_problems(&mut self.problems);
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }
}

type Value<'a> = Spanned<DeValue<'a>>;

struct Reader {
    line_starts: Vec<usize>,
    problems: Vec<Problem>,
}

impl Reader {
    fn rule(&mut self, name: &Spanned<toml::de::DeString<'_>>, value: &Value<'_>) -> Option<Rule> {
        let Some(table) = value.get_ref().as_table() else {
            let message =
                format!("{} is no rule; a rule starts with its name in brackets, as `[lint]`", quote(name.get_ref()));
            self.mistake(name, "rule-shape", message);
            return None;
        };
        let before = self.problems.len();
        self.check_keys(table);
        let has_known_keys = self.problems.len() == before;
        if name.get_ref().chars().count() > MAX_NAME_CHARACTERS || name.get_ref().contains(char::is_control) {
            self.mistake(name, "rule-limit", format!("a name is one line of at most {MAX_NAME_CHARACTERS} characters"));
        }
        // A misspelt key would be reported again as a missing one.
        if has_known_keys {
            self.check_shape(name, table);
        }
        let rule = Rule {
            name: name.get_ref().to_string(),
            line: self.line(name),
            says: table.get("says").and_then(|value| self.text("says", value)).unwrap_or_default().trim().to_owned(),
            source: table.get("source").and_then(|value| self.text("source", value)),
            since: table.get("since").and_then(|value| self.date(value)),
            action: table.get("action").and_then(|value| self.action(value)).unwrap_or(Action::Count),
            trigger: self.trigger(table),
            condition: self.condition(table),
            unless_asked: self.regex(table, "unless_asked"),
        };
        if self.problems.len() > before {
            return None;
        }
        if rule.action == Action::Refuse && rule.reads_added_lines() {
            let message = "a rule on an edit's text can only remind, and will";
            let line = table.get("action").map_or(rule.line, |value| self.line(value));
            self.problems.push(Problem::warning(line, "rule-action", message).hint("write `action = \"remind\"`"));
            return Some(Rule { action: Action::Remind, ..rule });
        }
        Some(rule)
    }

    fn check_keys(&mut self, table: &DeTable<'_>) {
        for (key, value) in table.iter().filter(|(key, _)| !KEYS.contains(&key.get_ref().as_ref())) {
            let hint = match nearest(key.get_ref(), KEYS) {
                _ if value.get_ref().is_table() => "a rule's name has no dots, and rules do not nest".to_owned(),
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("the keys are {}", KEYS.join(", ")),
            };
            let message = format!("unknown key {}", quote(key.get_ref()));
            self.problems.push(Problem::error(self.line(key), "rule-key", message).hint(hint));
        }
    }

    /// Checks which keys go together.
    fn check_shape<T>(&mut self, name: &Spanned<T>, table: &DeTable<'_>) {
        let has = |key: &str| table.get(key).is_some_and(|value| value.get_ref().as_bool() != Some(false));
        let count = |groups: &[&[&str]]| groups.iter().filter(|keys| keys.iter().any(|key| has(key))).count();
        let triggers = count(&[&["run"], &["edit"], &["stop"]]);
        for (is_wrong, message) in [
            (!table.contains_key("says"), "a rule needs `says`: what the agent and the reader are told"),
            (triggers == 0, "a rule needs a trigger: `run`, `edit` or `stop = true`"),
            (triggers > 1, "a rule has only one of `run`, `edit` and `stop`; make it two rules"),
            (
                count(&[&["instead"], &["needs"], &["text", "must_text"]]) > 1,
                "a rule has only one kind of condition: `instead`, `needs`, or `text` and `must_text`",
            ),
        ] {
            if is_wrong {
                self.mistake(name, "rule-shape", message.to_owned());
            }
        }
        for (key, is_in_place, partner) in [
            ("except", has("run"), "`run`"),
            ("after", has("needs"), "`needs`"),
            ("instead", !has("stop"), "`run` or `edit`"),
        ] {
            if let (Some(value), false) = (table.get(key), is_in_place) {
                self.mistake(value, "rule-shape", format!("`{key}` goes only with {partner}"));
            }
        }
    }

    fn trigger(&mut self, table: &DeTable<'_>) -> Trigger {
        if let Some(stop) = table.get("stop")
            && !stop.get_ref().is_bool()
        {
            self.mistake(stop, "rule-value", "`stop` takes `true`, without quotes".to_owned());
        }
        if let Some(run) = table.get("run") {
            let except = table.get("except").map(|value| self.patterns("except", value)).unwrap_or_default();
            return Trigger::Run { patterns: self.patterns("run", run), except };
        }
        self.globs(table, "edit").map_or(Trigger::Stop, Trigger::Edit)
    }

    fn condition(&mut self, table: &DeTable<'_>) -> Condition {
        if let Some(instead) = table.get("instead") {
            return Condition::Instead(self.patterns("instead", instead));
        }
        if let Some(needs) = table.get("needs") {
            let needs = self.list("needs", needs).iter().map(|need| self.patterns("needs", need)).collect();
            return Condition::Needs { needs, after: self.globs(table, "after") };
        }
        match (self.regex(table, "text"), self.regex(table, "must_text")) {
            (None, None) => Condition::Ban,
            (banned, required) => Condition::Text { banned, required },
        }
    }

    fn patterns(&mut self, key: &str, value: &Value<'_>) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for item in self.list(key, value) {
            let Some(text) = self.text(key, item) else { continue };
            match Pattern::parse(&text) {
                Ok(pattern) => patterns.push(pattern),
                Err(cause) => self.mistake(item, "rule-pattern", format!("the pattern {} {cause}", quote(&text))),
            }
            self.check_lookalikes(item, &text, "rule-pattern");
        }
        patterns
    }

    fn globs(&mut self, table: &DeTable<'_>, key: &str) -> Option<Globs> {
        let (value, mut globs) = (table.get(key)?, Vec::new());
        for item in self.list(key, value) {
            let Some(glob) = self.text(key, item) else { continue };
            if glob.starts_with("~/") || glob.starts_with("../") || crate::formats::windows_path::has_drive(&glob) {
                self.mistake(item, "rule-glob", format!("{} has to be relative to the project's top", quote(&glob)));
            } else if glob
                .split('\\')
                .skip(1)
                .any(|rest| rest.starts_with(char::is_alphanumeric) || rest.starts_with('*'))
            {
                self.mistake(item, "rule-glob", format!("{} has to separate its folders with `/`", quote(&glob)));
            }
            globs.push(glob.trim().to_owned());
        }
        Some(Globs::new(self.line(value), globs))
    }

    /// A pattern that was copied from a page of prose would never match.
    fn check_lookalikes(&mut self, value: &Value<'_>, text: &str, code: &'static str) {
        if text.split_whitespace().any(|word| word.starts_with(['–', '—', '−', '‘', '“', '`'])) {
            self.mistake(value, code, format!("{} has a typographic dash or quote, or a backtick", quote(text)));
        }
    }

    fn regex(&mut self, table: &DeTable<'_>, key: &str) -> Option<Regex> {
        let value = table.get(key)?;
        let source = self.text(key, value)?;
        if source.contains('\u{8}') {
            let message = "in double quotes `\\b` is a backspace; put the regex in single quotes";
            self.mistake(value, "rule-regex", message.to_owned());
        }
        Some(Regex::new(self.line(value), source, key == "unless_asked"))
    }

    fn action(&mut self, value: &Value<'_>) -> Option<Action> {
        let text = self.text("action", value)?;
        let action = Action::ALL.into_iter().find(|action| action.name().eq_ignore_ascii_case(text.trim()));
        if action.is_none() {
            self.mistake(
                value,
                "rule-value",
                format!("`action` is `count`, `remind` or `refuse`, not {}", quote(&text)),
            );
        }
        action
    }

    fn date(&mut self, value: &Value<'_>) -> Option<jiff::civil::Date> {
        let date = match value.get_ref() {
            DeValue::Datetime(moment) if moment.time.is_none() => moment.to_string().parse().ok(),
            DeValue::String(text) if text.trim().len() == "2026-02-02".len() => text.trim().parse().ok(),
            _ => None,
        };
        if date.is_none() {
            self.mistake(value, "rule-value", "`since` takes a day, such as 2026-02-28".to_owned());
        }
        date
    }

    /// The items of a list. A lone item is a list of one.
    fn list<'v, 'a>(&mut self, key: &str, value: &'v Value<'a>) -> &'v [Value<'a>] {
        let items = value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| &items[..]);
        if (items.is_empty() && key != "except") || items.len() > MAX_LIST_ITEMS {
            self.mistake(value, "rule-value", format!("`{key}` takes from 1 to {MAX_LIST_ITEMS} items"));
            return &[];
        }
        items
    }

    fn text(&mut self, key: &str, value: &Value<'_>) -> Option<String> {
        let (code, message) = match value.get_ref().as_str() {
            None => {
                ("rule-value", format!("`{key}` takes text in quotes here, not this {}", value.get_ref().type_str()))
            }
            Some(text) if text.trim().is_empty() => ("rule-value", format!("`{key}` has an empty text")),
            Some(text) if text.chars().count() > MAX_TEXT_CHARACTERS => {
                ("rule-limit", format!("a text of `{key}` has at most {MAX_TEXT_CHARACTERS} characters"))
            }
            Some(text) => return Some(text.replace("\r\n", "\n")),
        };
        self.mistake(value, code, message);
        None
    }

    fn mistake<T>(&mut self, at: &Spanned<T>, code: &'static str, message: String) {
        self.problems.push(Problem::error(self.line(at), code, message));
    }

    fn line<T>(&self, at: &Spanned<T>) -> u32 {
        self.line_at(at.span().start)
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }
}

fn line_starts(text: &str) -> Vec<usize> {
    [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect()
}

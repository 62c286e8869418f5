//! The values of `:name` parameters. They are bound, and never become part of the SQL.

use anyhow::{Context, Result, bail};
use rusqlite::Statement;
use rusqlite::types::Value;
use serde::{Deserialize, Serialize};

use super::mistake::did_you_mean;
use super::report::Parameter;
use super::{Period, Report};
use crate::error::{Advice, Error, Message, message};
use crate::search::period;

/// What the user gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parameters {
    pub period: Period,
    pub project: Option<String>,
    pub agent: Option<String>,
    /// No `@max-rows` holds, not even one with a fixed number.
    pub lifts_row_limits: bool,
    /// By name, without the colon. The last of a name wins.
    #[serde(with = "crate::cache::values")]
    pub values: Vec<(String, Value)>,
}

impl Parameters {
    /// Values named `since` and `until` become the ends of the period, and so set its times too.
    pub fn new(given: Vec<(String, Value)>, period: Period) -> Result<Self> {
        let (mut since, mut until, mut values) = (period.since, period.until, Vec::new());
        for (name, value) in given {
            match name.as_str() {
                "since" => since = day(&name, value)?,
                "until" => until = day(&name, value)?,
                _ => values.push((name, value)),
            }
        }
        Ok(Self { period: Period::new(since.as_deref(), until.as_deref(), None)?, values, ..Self::default() })
    }

    /// The same, narrowed to a project and an agent.
    pub fn within(self, project: Option<String>, agent: Option<String>) -> Self {
        Self { project, agent: agent.map(|agent| agent.to_lowercase()), ..self }
    }

    /// A parameter's name without the sign that marks it in SQL.
    pub fn bare_name(name: &str) -> String {
        name.trim_start_matches([':', '@', '$', '?']).to_owned()
    }

    /// Reads `name=value` pairs.
    pub fn parse(pairs: &[String], period: Period) -> Result<Self> {
        let parse = |pair: &String| {
            let (name, value) = pair.split_once('=').with_context(|| format!("-p takes NAME=VALUE, not `{pair}`"))?;
            Ok((Self::bare_name(name), typed(value)))
        };
        Self::new(pairs.iter().map(parse).collect::<Result<_>>()?, period)
    }

    /// A value for each parameter that a report uses. One that is missing, or not used, is an error.
    pub(super) fn resolve(&self, report: &Report) -> Result<Vec<(String, Value)>> {
        let used = || report.parameters.iter().map(|parameter| parameter.name.as_str());
        if let Some((name, _)) = self.values.iter().find(|(name, _)| !used().any(|used| used == name)) {
            let known = used().collect::<Vec<_>>().join(", ");
            let known = if known.is_empty() { "none" } else { &known };
            let guess = did_you_mean(name, used());
            bail!(Error::invalid(format!("unknown parameter `{name}`{guess} (the query takes {known})")));
        }
        let (mut values, mut missing) = (Vec::new(), Message::default());
        for parameter in &report.parameters {
            match self.value(&parameter.name, parameter.default.as_ref()) {
                Some(value) => values.push((parameter.name.clone(), like_default(parameter, value)?)),
                None => {
                    let opening = format!("missing parameter `{}`: give it with ", parameter.name);
                    missing.append("\n", message![opening, Advice::Bind(parameter.name.clone())]);
                }
            }
        }
        if missing.0.is_empty() { Ok(values) } else { bail!(Error::invalid(missing)) }
    }

    fn value(&self, name: &str, default: Option<&Value>) -> Option<Value> {
        if let Some((_, value)) = self.values.iter().rfind(|(given, _)| given == name) {
            return Some(value.clone());
        }
        let bound = match name {
            "since" => self.period.since.clone(),
            "until" => self.period.until.clone(),
            "since_time" => self.period.since_time.clone(),
            "until_time" => self.period.until_time.clone(),
            "project" => self.project.clone(),
            "agent" => self.agent.clone(),
            "today" => Some(period::today().to_string()),
            _ => return default.cloned(),
        };
        Some(bound.map(Value::Text).or_else(|| default.cloned()).unwrap_or(Value::Null))
    }
}

fn day(name: &str, value: Value) -> Result<Option<String>> {
    match value {
        Value::Null => Ok(None),
        Value::Text(text) => Ok(Some(text)),
        _ => bail!("the parameter `{name}` takes a date such as 2026-03-02 or an age such as 7d"),
    }
}

/// Where the default is a number, the value has to be one: SQLite would take other text for 0, or for
/// more than any number. A default of 0 or 1 may be a switch, so there yes and no are numbers too.
fn like_default(parameter: &Parameter, value: Value) -> Result<Value> {
    let (Some(default @ (Value::Integer(_) | Value::Real(_))), Value::Text(text)) = (&parameter.default, &value) else {
        return Ok(value);
    };
    let is_switch = matches!(default, Value::Integer(0 | 1));
    match (text.to_ascii_lowercase().as_str(), text.parse::<i64>(), text.parse::<f64>()) {
        ("true" | "yes", ..) if is_switch => Ok(Value::Integer(1)),
        ("false" | "no", ..) if is_switch => Ok(Value::Integer(0)),
        (_, Ok(number), _) => Ok(Value::Integer(number)),
        (_, _, Ok(number)) if number.is_finite() => Ok(Value::Real(number)),
        _ => bail!("the parameter `{}` takes a number, not `{text}`", parameter.name),
    }
}

/// A number if the number would be written exactly so, else text. So `7` works in `LIMIT :n` and
/// `count(*) > :n`, while the id `0007`, the version `1.10` and the hash `12e3` lose nothing.
/// A fraction such as `0.30` is a number too: as text, it would be greater than every score.
pub(super) fn typed(text: &str) -> Value {
    let is_fraction = text.strip_prefix("0.").is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(number), _) if number.to_string() == text => Value::Integer(number),
        (_, Ok(number)) if is_fraction || (text.contains('.') && format!("{number:?}") == text) => Value::Real(number),
        _ => Value::Text(text.into()),
    }
}

pub(super) fn bind(statement: &mut Statement, values: &[(String, Value)]) -> Result<()> {
    for index in 1..=statement.parameter_count() {
        // `?2` alone leaves the first place nameless and unused.
        let Some(name) = statement.parameter_name(index).and_then(|name| name.get(1..)) else { continue };
        let (_, value) = values
            .iter()
            .find(|(known, _)| known == name)
            .with_context(|| format!("`{name}` cannot name a parameter"))?;
        statement.raw_bind_parameter(index, value)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_only_what_reads_back_the_same() {
        assert_eq!(["7", "-7", "0.50", "2.0"].map(typed), [7.into(), (-7).into(), 0.5.into(), 2.0.into()]);
        for text in ["0007", "1.10", "12e3", "+7", "-0", " 7", "inf", "NaN", "", "99999999999999999999"] {
            assert_eq!(typed(text), Value::Text(text.into()));
        }
    }
}

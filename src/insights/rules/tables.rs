//! The rows of `rules`, `rule_chances` and `rule_effects`. A snapshot's rules are read at most once, and replayed once
//! for each choice of sessions, and only if a statement reads one of these.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::Date;
use rusqlite::Connection;
use rusqlite::types::Value;

use super::effect::{self, Side};
use super::files::{Draft, RuleSet, RuleSource};
use super::stored::{self, Place, Replayed, Selection};
use crate::formats::date::start_of_day;
use crate::formats::local_time::user_zone;
use crate::rules::{Rule, Verdict};
use crate::text::secrets::Masker;

#[derive(Clone, Copy)]
pub enum Table {
    Rules,
    Chances,
    Effects,
}

impl Table {
    /// The columns of its rows, then those that stand for its arguments. `src/query/functions.sql` describes them.
    pub fn columns(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Rules => (
                &["name", "says", "source", "since", "action", "triggered_by", "condition", "ref", "path", "line"],
                &["_draft"],
            ),
            Self::Chances => (
                &[
                    "rule",
                    "session_id",
                    "turn",
                    "time",
                    "verdict",
                    "detail",
                    "call_id",
                    "agent",
                    "agent_id",
                    "ref",
                    "path",
                    "line",
                    "project",
                ],
                &["_draft", "_since_time", "_until_time", "_project", "_agent"],
            ),
            Self::Effects => (
                &[
                    "rule",
                    "since",
                    "unit",
                    "broken_before",
                    "chances_before",
                    "sessions_before",
                    "rate_before",
                    "broken_after",
                    "chances_after",
                    "sessions_after",
                    "rate_after",
                    "change_low",
                    "change_high",
                    "summary",
                ],
                &["_since_time", "_until_time", "_project", "_agent", "_day"],
            ),
        }
    }
}

pub struct Tables {
    source: RuleSource,
    /// By the text of the draft that the SQL gives, if it gives one.
    loaded: Mutex<HashMap<Option<String>, Loaded>>,
}

struct Loaded {
    set: RuleSet,
    replays: HashMap<Selection, Vec<Replayed>>,
}

impl Tables {
    pub fn new(source: RuleSource) -> Arc<Self> {
        Arc::new(Self { source, loaded: Mutex::default() })
    }

    pub fn rows(
        &self,
        table: Table,
        connection: &Connection,
        arguments: &[Option<String>],
        masker: &Masker,
    ) -> Result<Vec<Vec<Value>>> {
        let mut arguments = arguments.iter().cloned();
        let mut argument = || arguments.next().flatten();
        let draft = if matches!(table, Table::Effects) { None } else { argument() };
        let selection =
            Selection { since: argument(), until: argument(), project: argument(), agent: argument(), session: None };
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let Loaded { set, replays } = loaded.entry(draft.clone()).or_insert_with(|| {
            let given = draft.clone().map(|text| Draft { name: "draft".to_owned(), text });
            let source = RuleSource { draft: given.or_else(|| self.source.draft.clone()), ..self.source.clone() };
            Loaded { set: source.load(), replays: HashMap::default() }
        });
        if draft.is_some() {
            set.ensure_sound()?;
        }
        let rules = set.rules();
        let sessions = match (table, replays.entry(selection.clone())) {
            (Table::Rules, _) => return Ok(rule_rows(set)),
            (_, Entry::Occupied(sessions)) => sessions.into_mut(),
            (_, Entry::Vacant(empty)) => empty.insert(stored::replay(connection, &rules, masker, &selection)?),
        };
        if matches!(table, Table::Chances) {
            return Ok(chance_rows(&rules, sessions));
        }
        let day = argument().and_then(|day| day.parse().ok());
        let row = |(index, rule): (usize, &&Rule)| effect_row((index, rule), rule.since.or(day)?, sessions, &selection);
        Ok(rules.iter().enumerate().filter_map(row).collect())
    }
}

fn text(text: &str) -> Value {
    Value::Text(text.to_owned())
}

fn rule_rows(set: &RuleSet) -> Vec<Vec<Value>> {
    let row = |path: &str, rule: &Rule| {
        vec![
            text(&rule.name),
            text(&rule.says),
            rule.source.clone().into(),
            rule.since.map(|day| day.to_string()).into(),
            text(rule.action.name()),
            text(rule.trigger_name()),
            rule.condition_name().map_or(Value::Null, text),
            format!("{path}:{}", rule.line).into(),
            text(path),
            rule.line.into(),
        ]
    };
    set.0.iter().flat_map(|(path, file)| file.rules.iter().map(|rule| row(path, rule))).collect()
}

fn chance_rows(rules: &[&Rule], sessions: &[Replayed]) -> Vec<Vec<Value>> {
    let mut rows = Vec::new();
    for session in sessions {
        for (placed, Place { time, call_id, agent_id, reference, path, line }) in &session.chances {
            rows.push(vec![
                text(&rules[placed.chance.rule].name),
                text(&session.session_id),
                placed.turn.into(),
                time.clone().into(),
                text(placed.chance.verdict.name()),
                text(&placed.chance.detail),
                call_id.clone().into(),
                text(session.agent),
                agent_id.clone().into(),
                text(reference),
                text(path),
                (*line).into(),
                session.project.clone().into(),
            ]);
        }
    }
    rows
}

/// A plain ban has no kept chances, so its rate is the share of sessions that broke it.
fn effect_row(
    (index, rule): (usize, &Rule),
    since: Date,
    sessions: &[Replayed],
    selection: &Selection,
) -> Option<Vec<Value>> {
    let start = start_of_day(since, &user_zone())?;
    let is_ban = rule.condition_name().is_none();
    let mut sides = [Side::default(), Side::default()];
    for session in sessions {
        let mut counts = [(0, 0); 2];
        let mut count = |time: Option<&str>, is_broken: bool| {
            if let Some(time) = time.filter(|time| selection.has_time(Some(time))) {
                let (broken, chances) = &mut counts[usize::from(*time >= *start)];
                (*broken, *chances) = (*broken + u32::from(is_broken), *chances + 1);
            }
        };
        for (placed, place) in session.chances.iter().filter(|(placed, _)| placed.chance.rule == index) {
            if matches!(placed.chance.verdict, Verdict::Kept | Verdict::Broken) {
                count(place.time.as_deref(), placed.chance.verdict == Verdict::Broken);
            }
        }
        if is_ban {
            count(session.started_at.as_deref(), false);
            counts = counts.map(|(broken, chances)| (broken.min(1), chances.min(1)));
        }
        for (side, counts) in sides.iter_mut().zip(counts).filter(|(_, (_, chances))| *chances > 0) {
            side.0.push(counts);
        }
    }
    let interval = effect::interval(&sides[0], &sides[1]);
    let unit = if is_ban { "sessions" } else { "chances" };
    let [before, after] = sides.each_ref().map(|side| match side.rate() {
        Some(rate) => format!("{} of {} ({:.0}%)", side.broken(), side.chances(), 100.0 * rate),
        None => "none".to_owned(),
    });
    let change = interval.map_or("too few to tell".to_owned(), |(low, high)| {
        format!("a change of {:+.0} to {:+.0} points", 100.0 * low, 100.0 * high)
    });
    let rounded = |share: Option<f64>| Value::from(share.map(|share| (share * 1000.0).round() / 1000.0));
    let mut row = vec![text(&rule.name), since.to_string().into(), text(unit)];
    for side in &sides {
        row.extend([side.broken().into(), side.chances().into(), (side.0.len() as i64).into(), rounded(side.rate())]);
    }
    row.extend([interval.map(|(low, _)| low), interval.map(|(_, high)| high)].map(rounded));
    row.push(format!("{unit} with a breach: {before} before, {after} after; {change}").into());
    Some(row)
}

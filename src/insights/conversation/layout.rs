//! Where each message of a session stands, worked out without reading any text.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::{Connection, params};

use super::TurnSummary;
use super::target::Place;
use crate::agents::PassageKind;
use crate::cache::batch::FileId;
use crate::records::session::merge::File;

/// How many messages are shown on each side of a line.
const NEIGHBOURS: i64 = 3;
/// Sub-agents below this many others stand on their own, which bounds every recursion over a conversation.
const MAX_DEPTH: usize = 8;

/// A message. Others name it by its index in [`Layout::slots`].
pub struct Slot {
    pub id: i64,
    pub file: FileId,
    /// The file's place among the session's, from 1.
    pub file_number: usize,
    pub position: i64,
    pub kind: PassageKind,
    pub time: Option<String>,
    pub agent_id: Option<String>,
    pub call_id: Option<String>,
    identity: (Option<i64>, Option<i64>),
    is_repeat: bool,
    /// A call's result, or a result's call.
    pub partner: Option<usize>,
    turn: u32,
    depth: usize,
}

/// The messages that one sub-agent wrote for one call.
pub struct Run {
    pub agent: String,
    pub slots: Vec<usize>,
}

#[derive(Default)]
pub struct TurnLayout {
    /// It lacks the texts, which are those of these passages.
    pub summary: TurnSummary,
    pub prompt: Option<i64>,
    pub reply: Option<i64>,
    /// The main conversation's messages.
    pub slots: Vec<usize>,
}

#[derive(Default)]
pub struct Layout {
    pub slots: Vec<Slot>,
    pub turns: BTreeMap<u32, TurnLayout>,
    /// The sub-agents that stand at each message.
    pub runs: HashMap<usize, Vec<Run>>,
}

impl Layout {
    pub fn load(connection: &Connection, session: &str, files: &[File]) -> Result<Self> {
        let mut layout = Self { slots: slots(connection, session, files)?, ..Self::default() };
        layout.pair_calls();
        // Where only a sub-agent's messages are shown, as when no other file is left, that is the conversation.
        let has_main = layout.slots.iter().any(|slot| slot.agent_id.is_none() && !slot.is_repeat);
        let shown = (0..layout.slots.len()).filter(|&index| !layout.slots[index].is_repeat);
        let (main, others): (Vec<usize>, Vec<usize>) =
            shown.partition(|&index| !has_main || layout.slots[index].agent_id.is_none());
        layout.divide(&main, turns_by_prompt(connection, session)?);
        layout.fold(&others, &main, &started_by(connection, session)?);
        Ok(layout)
    }

    /// The first message at or after a place.
    pub fn at(&self, place: Place) -> Option<usize> {
        self.slots.iter().position(|slot| slot.file == place.file && slot.position >= place.first)
    }

    /// A message, or if it repeats another, the one that is shown.
    pub fn shown(&self, index: usize) -> usize {
        let slot = &self.slots[index];
        let twin = || self.slots.iter().position(|twin| !twin.is_repeat && twin.identity == slot.identity);
        if slot.is_repeat { twin().unwrap_or(index) } else { index }
    }

    pub fn turn_of(&self, index: usize) -> u32 {
        self.slots[self.shown(index)].turn
    }

    /// The messages at a place and near it. Parallel calls put a call far from its result, so the other half of
    /// a pair at the place is always added.
    pub fn around(&self, place: Place) -> Vec<usize> {
        let is_within = |index: usize, margin: i64| {
            let slot = &self.slots[index];
            slot.file == place.file && (place.first - margin..=place.last + margin).contains(&slot.position)
        };
        let is_wanted = |&index: &usize| {
            is_within(index, NEIGHBOURS) || self.slots[index].partner.is_some_and(|partner| is_within(partner, 0))
        };
        (0..self.slots.len()).filter(is_wanted).collect()
    }

    pub fn of_sub_agent(&self, agent: &str) -> Vec<usize> {
        let is_its = |slot: &Slot| !slot.is_repeat && slot.agent_id.as_deref() == Some(agent);
        (0..self.slots.len()).filter(|&index| is_its(&self.slots[index])).collect()
    }

    fn pair_calls(&mut self) {
        let (mut open, mut pairs) = (HashMap::default(), Vec::new());
        for (index, slot) in self.slots.iter().enumerate() {
            let Some(call_id) = &slot.call_id else { continue };
            let key = (call_id, &slot.agent_id, slot.is_repeat);
            match slot.kind {
                PassageKind::Call => _ = open.insert(key, index),
                PassageKind::Result => pairs.extend(open.remove(&key).map(|call| (call, index))),
                _ => {}
            }
        }
        for (call, result) in pairs {
            (self.slots[call].partner, self.slots[result].partner) = (Some(result), Some(call));
        }
    }

    /// Gives each message of the main conversation to the turn of the prompt before it, and a result to its call's.
    fn divide(&mut self, main: &[usize], mut by_prompt: HashMap<i64, TurnLayout>) {
        let mut current = 0;
        for &index in main {
            let slot = &self.slots[index];
            if let Some(turn) = by_prompt.remove(&slot.id) {
                current = turn.summary.number;
                self.turns.insert(current, turn);
            }
            let number = slot.partner.filter(|&call| call < index).map_or(current, |call| self.slots[call].turn);
            let turn = self.turns.entry(number).or_default();
            if turn.slots.is_empty() {
                turn.summary.time.clone_from(&slot.time);
            }
            turn.slots.push(index);
            turn.summary.messages += 1;
            self.slots[index].turn = number;
        }
    }

    /// Puts each sub-agent's message under the latest call that started or resumed that sub-agent. Without one,
    /// it goes where the main conversation was when the sub-agent began.
    fn fold(&mut self, others: &[usize], main: &[usize], started_by: &[(String, String)]) {
        let mut calls_of: HashMap<&str, Vec<usize>> = HashMap::default();
        let calls = self.slots.iter().enumerate().filter(|(_, slot)| slot.kind == PassageKind::Call && !slot.is_repeat);
        let calls: HashMap<&str, usize> =
            calls.filter_map(|(index, slot)| Some((slot.call_id.as_deref()?, index))).collect();
        for (agent, call_id) in started_by {
            calls_of.entry(agent).or_default().extend(calls.get(call_id.as_str()));
        }
        let mut beginnings: HashMap<String, usize> = HashMap::default();
        for &index in others {
            let slot = &self.slots[index];
            let agent = slot.agent_id.clone().unwrap_or_default();
            // A call that comes earlier has its own place already, so there can be no cycle.
            let can_host = |&call: &usize| {
                let host = &self.slots[call];
                call < index && host.depth < MAX_DEPTH && host.agent_id != slot.agent_id
            };
            let calls = calls_of.get(agent.as_str()).into_iter().flatten().copied().filter(can_host);
            let host = self.last_before(calls, slot).unwrap_or_else(|| {
                // Old files of Claude Code have one name for all sub-agents, so each task starts afresh.
                let known = beginnings.get(&agent).copied().filter(|_| slot.kind != PassageKind::Instruction);
                known.unwrap_or_else(|| self.beginning(index, main))
            });
            beginnings.insert(agent.clone(), host);
            let (turn, depth) = (self.slots[host].turn, self.slots[host].depth + 1);
            (self.slots[index].turn, self.slots[index].depth) = (turn, depth);
            self.turns.entry(turn).or_default().summary.messages += 1;
            let runs = self.runs.entry(host).or_default();
            match runs.iter_mut().find(|run| run.agent == agent) {
                Some(run) => run.slots.push(index),
                None => runs.push(Run { agent, slots: vec![index] }),
            }
        }
    }

    /// The message at which the main conversation was when a sub-agent wrote this one.
    fn beginning(&self, index: usize, main: &[usize]) -> usize {
        let slot = &self.slots[index];
        let hosts = main.iter().copied().filter(|&host| self.slots[host].kind != PassageKind::Result);
        let in_its_file = hosts.clone().rfind(|&host| host < index && self.slots[host].file == slot.file);
        in_its_file.or_else(|| self.last_before(hosts, slot)).unwrap_or(main[0])
    }

    /// The last of these messages that is no later than `slot`, else the first.
    fn last_before(&self, candidates: impl Iterator<Item = usize> + Clone, slot: &Slot) -> Option<usize> {
        candidates.clone().filter(|&index| self.slots[index].time <= slot.time).max().or_else(|| candidates.min())
    }
}

fn slots(connection: &Connection, session: &str, files: &[File]) -> Result<Vec<Slot>> {
    let mut select = connection.prepare_cached(include_str!("sql/layout.sql"))?;
    let mut slots = Vec::new();
    for (file, file_number) in files.iter().zip(1..) {
        let mut rows = select.query(params![session, file.id])?;
        while let Some(row) = rows.next()? {
            let Some(kind) = PassageKind::from_name(row.get_ref(2)?.as_str()?) else { continue };
            slots.push(Slot {
                id: row.get(0)?,
                file: file.id,
                file_number,
                position: row.get(1)?,
                kind,
                time: row.get(3)?,
                agent_id: row.get(4)?,
                call_id: row.get(5)?,
                identity: (row.get(6)?, row.get(7)?),
                is_repeat: row.get(8)?,
                partner: None,
                turn: 0,
                depth: 0,
            });
        }
    }
    Ok(slots)
}

fn turns_by_prompt(connection: &Connection, session: &str) -> Result<HashMap<i64, TurnLayout>> {
    let mut select = connection.prepare_cached(include_str!("sql/turns.sql"))?;
    let turns = select.query_map([session], |row| {
        let (prompt, reply, number, tool_calls, errors, active_minutes, undone, interrupted) = row.try_into()?;
        let summary =
            TurnSummary { number, tool_calls, errors, active_minutes, undone, interrupted, ..TurnSummary::default() };
        Ok((prompt, TurnLayout { summary, prompt: Some(prompt), reply, slots: Vec::new() }))
    })?;
    Ok(turns.collect::<Result<_, _>>()?)
}

/// Each sub-agent with the id of a call that started it.
fn started_by(connection: &Connection, session: &str) -> Result<Vec<(String, String)>> {
    let sql = "SELECT value, call_id FROM _facts WHERE session_id = ? AND kind = 'sub-agent' AND call_id IS NOT NULL";
    Ok(connection.prepare_cached(sql)?.query_map([session], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

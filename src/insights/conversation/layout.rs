//! Where each message of a session is shown. The turns and the pairs of calls and results are read as the fold stored
//! them; this adds only the nesting of sub-agents. It reads no text.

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
    /// It equals another message of the session, which is shown in its place.
    is_repeat: bool,
    /// For a call, the passage of its result.
    result: Option<i64>,
    /// A call's result, or a result's call.
    pub partner: Option<usize>,
    turn: Option<u32>,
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
    /// The message that is shown for each identity.
    by_identity: HashMap<(Option<i64>, Option<i64>), usize>,
}

impl Layout {
    pub fn load(connection: &Connection, session: &str, files: &[File]) -> Result<Self> {
        let mut layout = Self { slots: slots(connection, session, files)?, ..Self::default() };
        layout.link();
        // Where only a sub-agent's messages are shown, as when no other file is left, that is the conversation.
        let has_main = layout.slots.iter().any(|slot| slot.agent_id.is_none() && !slot.is_repeat);
        let shown = (0..layout.slots.len()).filter(|&index| !layout.slots[index].is_repeat);
        let (main, others): (Vec<usize>, Vec<usize>) =
            shown.partition(|&index| !has_main || layout.slots[index].agent_id.is_none());
        layout.turns = stored_turns(connection, session)?;
        layout.divide(&main);
        layout.nest(&others, &main, &started_by(connection, session)?);
        let mut damage = connection.prepare_cached(include_str!("sql/damage.sql"))?;
        for damaged in damage.query_map([session], |row| row.try_into())? {
            let (turn, line) = damaged?;
            layout.turns.entry(turn).or_default().summary.damaged_lines.push(line);
        }
        Ok(layout)
    }

    /// The first message at or after a place.
    pub fn at(&self, place: Place) -> Option<usize> {
        self.slots.iter().position(|slot| slot.file == place.file && slot.position >= place.first)
    }

    /// A message, or if it repeats another, the one that is shown.
    pub fn shown(&self, index: usize) -> usize {
        let slot = &self.slots[index];
        if slot.is_repeat { self.by_identity.get(&slot.identity).copied().unwrap_or(index) } else { index }
    }

    pub fn turn_of(&self, index: usize) -> u32 {
        self.slots[self.shown(index)].turn.unwrap_or_default()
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

    /// Turns the stored ids of results into places among the slots. A result whose call is a repeat belongs to the
    /// call that is shown.
    fn link(&mut self) {
        let shown = self.slots.iter().enumerate().rev().filter(|(_, slot)| !slot.is_repeat);
        self.by_identity = shown.map(|(index, slot)| (slot.identity, index)).collect();
        let by_id: HashMap<i64, usize> = self.slots.iter().enumerate().map(|(index, slot)| (slot.id, index)).collect();
        for call in 0..self.slots.len() {
            let Some(&result) = self.slots[call].result.and_then(|id| by_id.get(&id)) else { continue };
            let (call, result) = match (self.slots[call].is_repeat, self.slots[result].is_repeat) {
                (true, true) => (call, result),
                _ => (self.shown(call), self.shown(result)),
            };
            self.slots[call].partner.get_or_insert(result);
            self.slots[result].partner.get_or_insert(call);
        }
    }

    /// Lists each message of the main conversation under its turn, and a result under its call's. A copy has no turn
    /// of its own, and stays with the message before it.
    fn divide(&mut self, main: &[usize]) {
        let mut current = 0;
        for &index in main {
            let slot = &self.slots[index];
            current = slot.turn.unwrap_or(current);
            let call = slot.partner.filter(|&call| call < index);
            let number = call.and_then(|call| self.slots[call].turn).unwrap_or(current);
            let turn = self.turns.entry(number).or_default();
            if turn.slots.is_empty() {
                turn.summary.time.clone_from(&slot.time);
            }
            turn.slots.push(index);
            turn.summary.messages += 1;
            self.slots[index].turn = Some(number);
        }
    }

    /// Puts each sub-agent's message under the latest call that started or resumed that sub-agent. Without one,
    /// it goes where the main conversation was when the sub-agent began.
    fn nest(&mut self, others: &[usize], main: &[usize], started_by: &[(String, String)]) {
        let mut calls_of: HashMap<&str, Vec<usize>> = HashMap::default();
        let calls = self.slots.iter().enumerate().filter(|(_, slot)| slot.kind == PassageKind::Call && !slot.is_repeat);
        let calls: HashMap<&str, usize> =
            calls.filter_map(|(index, slot)| Some((slot.call_id.as_deref()?, index))).collect();
        for (agent, call_id) in started_by {
            calls_of.entry(agent).or_default().extend(calls.get(call_id.as_str()));
        }
        let hosts: Vec<usize> =
            main.iter().copied().filter(|&host| self.slots[host].kind != PassageKind::Result).collect();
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
                known.or_else(|| self.beginning(index, &hosts)).unwrap_or(main[0])
            });
            beginnings.insert(agent.clone(), host);
            let (turn, depth) = (self.slots[host].turn, self.slots[host].depth + 1);
            (self.slots[index].turn, self.slots[index].depth) = (turn, depth);
            self.turns.entry(turn.unwrap_or_default()).or_default().summary.messages += 1;
            let runs = self.runs.entry(host).or_default();
            match runs.iter_mut().find(|run| run.agent == agent) {
                Some(run) => run.slots.push(index),
                None => runs.push(Run { agent, slots: vec![index] }),
            }
        }
    }

    /// The message at which the main conversation was when a sub-agent wrote this one.
    fn beginning(&self, index: usize, hosts: &[usize]) -> Option<usize> {
        let slot = &self.slots[index];
        match hosts[..hosts.partition_point(|&host| host < index)].last() {
            Some(&host) if self.slots[host].file == slot.file => Some(host),
            _ => self.last_before(hosts.iter().copied(), slot),
        }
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
                result: row.get(9)?,
                partner: None,
                turn: row.get(10)?,
                depth: 0,
            });
        }
    }
    Ok(slots)
}

fn stored_turns(connection: &Connection, session: &str) -> Result<BTreeMap<u32, TurnLayout>> {
    let mut select = connection.prepare_cached(include_str!("sql/turns.sql"))?;
    let turns = select.query_map([session], |row| {
        let (number, prompt, reply, tool_calls, errors, active_minutes, undone, interrupted) = row.try_into()?;
        let summary =
            TurnSummary { number, tool_calls, errors, active_minutes, undone, interrupted, ..TurnSummary::default() };
        Ok((number, TurnLayout { summary, prompt, reply, slots: Vec::new() }))
    })?;
    Ok(turns.collect::<Result<_, _>>()?)
}

/// Each sub-agent with the id of a call that started it.
fn started_by(connection: &Connection, session: &str) -> Result<Vec<(String, String)>> {
    let sql = "SELECT value, call_id FROM _facts WHERE session_id = ? AND kind = 'sub-agent' AND call_id IS NOT NULL";
    Ok(connection.prepare_cached(sql)?.query_map([session], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

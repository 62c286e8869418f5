//! Loads the texts of the part of a session that was asked for. Each is masked whole, before anything is cut from it.

use std::cell::Cell;
use std::ops::RangeInclusive;

use anyhow::{Context, Result};
use rusqlite::Connection;
use serde::Deserialize;

use super::layout::{Layout, TurnLayout};
use super::target::Within;
use super::{Conversation, Entry, Extent, Head, Message, Part, Request, SubAgent, Target, Turn, TurnSummary, call};
use crate::agents::{self, Failure, PassageKind};
use crate::cache::Snapshot;
use crate::insights::rules::{self, Breach, RuleSet};
use crate::records::session::merge::File;
use crate::records::session::resume::Resume;
use crate::records::show::{column, rows};
use crate::text::secrets::Masker;

/// The characters of a prompt or a reply that an outline keeps.
const EXCERPT_LENGTH: usize = 200;

/// A session with none of its turns.
pub fn read_head(snapshot: &Snapshot, target: &Target) -> Result<Conversation> {
    let head = head(snapshot, &target.session, &File::all(&snapshot.connection, &target.session)?)?;
    let (outline, turns) = (Vec::new(), Vec::new());
    Ok(Conversation { head, extent: Extent::Head, outline, turns, line: None, lacks_thinking: false, masked: None })
}

pub fn read(snapshot: &Snapshot, target: &Target, request: &Request, rules: &RuleSet) -> Result<Conversation> {
    let connection = &snapshot.connection;
    let files = File::all(connection, &target.session)?;
    let mut head = head(snapshot, &target.session, &files)?;
    let layout = Layout::load(connection, &target.session, &files)?;
    let (line, focus, named) = match &target.within {
        Some(Within::Line(place)) => (Some(place.line), layout.at(*place), layout.around(*place)),
        Some(Within::SubAgent(agent)) => (None, None, layout.of_sub_agent(agent)),
        None => (None, None, Vec::new()),
    };
    let extent = match (&target.within, request.part) {
        _ if request.is_outline => Extent::Outline,
        (Some(Within::Line(_)), Part::Named) => Extent::Passage,
        (Some(Within::SubAgent(_)), Part::Named) => Extent::SubAgent,
        _ => Extent::Turns,
    };
    let focus = focus.map(|index| if extent == Extent::Passage { index } else { layout.shown(index) });
    let numbers = match (request.part, focus.or(named.first().copied())) {
        (Part::Turns(range), _) => range.among(known_numbers(&layout))?,
        (Part::TurnOfRef, Some(index)) => layout.turn_of(index)..=layout.turn_of(index),
        _ => known_numbers(&layout),
    };

    let masker = &snapshot.masker;
    head.title.iter_mut().for_each(|title| masker.mask(title));
    let rules = if extent == Extent::Outline { Vec::new() } else { rules.rules() };
    let breaches = rules::breaches(connection, &rules, masker, &target.session)?;
    let has_hidden_thinking = Cell::new(false);
    let mut reader = Reader {
        connection,
        breaches,
        head: &head,
        layout: &layout,
        request,
        extent,
        masker,
        focus: None,
        has_hidden_thinking,
    };
    reader.focus = focus.map(|index| reader.line_of(index)).transpose()?;
    let chosen = match extent {
        Extent::Head | Extent::Outline => Vec::new(),
        Extent::Turns => whole_turns(&layout, numbers.clone(), request.max_messages),
        Extent::Passage | Extent::SubAgent => by_turn(&layout, &named),
    };
    let chosen = reader.turns(&chosen)?;
    let lacks_thinking = reader.has_hidden_thinking.get();
    // The outline comes second: its secrets must not be counted for the turns, and theirs must be known in it.
    let masked_in_turns = masker.count();
    let outlined = layout.turns.iter().filter(|(number, _)| extent != Extent::Outline || numbers.contains(number));
    let outline = outlined.map(|(_, turn)| reader.summary(turn)).collect::<Result<Vec<_>>>()?;
    let masked = if extent == Extent::Outline { masker.count() } else { masked_in_turns };
    let summary = |number| match outline.binary_search_by_key(&number, |summary| summary.number) {
        Ok(index) => outline[index].clone(),
        Err(_) => TurnSummary::default(),
    };
    let turns: Vec<Turn> =
        chosen.into_iter().map(|(number, entries)| Turn { summary: summary(number), entries }).collect();
    Ok(Conversation { head, extent, outline, turns, line, lacks_thinking, masked })
}

fn head(snapshot: &Snapshot, id: &str, files: &[File]) -> Result<Head> {
    let connection = &snapshot.connection;
    let found = rows(connection, "SELECT * FROM sessions WHERE session_id = ?", [id])?.pop();
    let row = found.with_context(|| format!("the cache has no row for the session {id}"))?;
    let resume = Resume::new(id, row["cwd"].as_str(), files, snapshot.workspace.root());
    let skills = column(connection, "SELECT skill FROM session_skills WHERE session_id = ? ORDER BY 1", [id])?;
    let tools = column(connection, "SELECT tool FROM session_tools WHERE session_id = ? ORDER BY uses DESC, 1", [id])?;
    let columns = Head::deserialize(&row)?;
    Ok(Head { skills, tools, resume, row, ..columns })
}

fn known_numbers(layout: &Layout) -> RangeInclusive<u32> {
    let [first, last] = [layout.turns.keys().next(), layout.turns.keys().next_back()];
    first.copied().unwrap_or(0)..=last.copied().unwrap_or(0)
}

fn whole_turns(layout: &Layout, numbers: RangeInclusive<u32>, max_messages: Option<usize>) -> Vec<(u32, Vec<usize>)> {
    let (mut turns, mut messages) = (Vec::new(), 0);
    for (&number, turn) in layout.turns.range(numbers) {
        messages += turn.summary.messages;
        if !turns.is_empty() && max_messages.is_some_and(|max| messages > max) {
            break;
        }
        turns.push((number, turn.slots.clone()));
    }
    turns
}

fn by_turn(layout: &Layout, slots: &[usize]) -> Vec<(u32, Vec<usize>)> {
    let runs = slots.chunk_by(|&before, &after| layout.turn_of(before) == layout.turn_of(after));
    runs.map(|run| (layout.turn_of(run[0]), run.to_vec())).collect()
}

struct Reader<'a> {
    connection: &'a Connection,
    head: &'a Head,
    layout: &'a Layout,
    request: &'a Request,
    extent: Extent,
    masker: &'a Masker,
    /// By the ref of their message.
    breaches: foldhash::HashMap<String, Vec<Breach>>,
    /// The number of a file, and a line of it.
    focus: Option<(usize, u32)>,
    has_hidden_thinking: Cell<bool>,
}

impl Reader<'_> {
    fn line_of(&self, index: usize) -> Result<(usize, u32)> {
        let slot = &self.layout.slots[index];
        let line = self.connection.query_row("SELECT line FROM _passages WHERE id = ?", [slot.id], |row| row.get(0))?;
        Ok((slot.file_number, line))
    }

    fn summary(&self, turn: &TurnLayout) -> Result<TurnSummary> {
        let [prompt, reply] = [turn.prompt, turn.reply].map(|id| id.map(|id| self.excerpt(id)).transpose());
        Ok(TurnSummary { prompt: prompt?, reply: reply?, ..turn.summary.clone() })
    }

    fn excerpt(&self, passage: i64) -> Result<String> {
        let sql = "SELECT coalesce(text, '') FROM _passage_texts WHERE id = ?";
        let mut text: String = self.connection.prepare_cached(sql)?.query_row([passage], |row| row.get(0))?;
        self.masker.mask(&mut text);
        let mut characters = text.split_whitespace().flat_map(|word| [" ", word]).skip(1).flat_map(str::chars);
        let start: String = characters.by_ref().take(EXCERPT_LENGTH).collect();
        Ok(if characters.next().is_some() { start + "…" } else { start })
    }

    /// The entries of each of these turns.
    fn turns(&self, chosen: &[(u32, Vec<usize>)]) -> Result<Vec<(u32, Vec<Entry>)>> {
        let read =
            || -> Result<Vec<_>> { chosen.iter().map(|(number, slots)| Ok((*number, self.entries(slots)?))).collect() };
        let turns = read()?;
        // A prompt may hold a password that only a later message names as one.
        if self.masker.has_learned() { read() } else { Ok(turns) }
    }

    /// `slots` are in rising order.
    fn entries(&self, slots: &[usize]) -> Result<Vec<Entry>> {
        let (layout, mut entries) = (self.layout, Vec::new());
        for &index in slots {
            let slot = &layout.slots[index];
            let partner = slot.partner.filter(|partner| slots.binary_search(partner).is_ok());
            let own = match slot.kind {
                PassageKind::Call | PassageKind::Result if self.request.hides_tools => None,
                PassageKind::Result if partner.is_some() => None,
                PassageKind::Thinking if self.request.hides_thinking && self.focus != Some(self.line_of(index)?) => {
                    self.has_hidden_thinking.set(true);
                    None
                }
                PassageKind::Call => Some(self.call(index, partner)?),
                _ => Some(Entry::Message(Box::new(self.message(index)?.0))),
            };
            let sub_agents = self.sub_agents(index)?;
            // A reply may be the turn's outcome, which has to stay last.
            if slot.kind == PassageKind::Reply {
                entries.extend(sub_agents.into_iter().chain(own));
            } else {
                entries.extend(own.into_iter().chain(sub_agents));
            }
        }
        Ok(entries)
    }

    fn sub_agents(&self, host: usize) -> Result<Vec<Entry>> {
        let are_shown = !self.request.hides_tools && self.extent != Extent::Passage;
        let runs = self.layout.runs.get(&host).into_iter().flatten().filter(|_| are_shown);
        runs.map(|run| Ok(Entry::SubAgent(SubAgent { id: run.agent.clone(), entries: self.entries(&run.slots)? })))
            .collect()
    }

    fn call(&self, index: usize, result: Option<usize>) -> Result<Entry> {
        let (message, file) = self.message(index)?;
        let result = result.map(|index| self.message(index)).transpose()?.map(|(result, _)| result);
        let agent = self.head.agent.as_deref().and_then(agents::named);
        Ok(Entry::Call(Box::new(call::describe(message, result, file, agent, self.head.cwd.as_deref()))))
    }

    /// A message, and for a call, the file that it is about.
    fn message(&self, index: usize) -> Result<(Message, Option<String>)> {
        type Row = (String, u32, Option<String>, bool, Option<String>, Option<String>, Option<String>, String);
        let slot = &self.layout.slots[index];
        let mut select = self.connection.prepare_cached(include_str!("sql/message.sql"))?;
        let (reference, line, tool, is_error, failure, mut command, mut file, mut text) =
            select.query_row([slot.id], |row| Row::try_from(row))?;
        if slot.kind == PassageKind::Call {
            self.masker.mask_json(&mut text);
        } else {
            self.masker.mask(&mut text);
        }
        command.iter_mut().chain(&mut file).for_each(|text| self.masker.mask(text));
        let place = reference.rsplit(':').next().unwrap_or_default();
        let message = Message {
            anchor: if slot.file_number == 1 { format!("L{place}") } else { format!("F{}L{place}", slot.file_number) },
            breaches: self.breaches.get(&reference).cloned().unwrap_or_default(),
            reference,
            line,
            in_focus: self.focus == Some((slot.file_number, line)),
            time: slot.time.clone(),
            kind: slot.kind,
            agent_id: slot.agent_id.clone(),
            call_id: slot.call_id.clone(),
            tool,
            command,
            is_error,
            failure: failure.as_deref().and_then(Failure::from_name),
            text,
            order: index,
        };
        Ok((message, file))
    }
}

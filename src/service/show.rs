//! Records with what is linked to them, and skills by what triggers them. Each kind says how its own are shown.

use anyhow::Result;

use super::{Answer, Error, ErrorKind, Message, Service, notes};
use crate::cache::Snapshot;
use crate::formats::quote;
use crate::insights::conversation::brief::{Brief, read_brief};
use crate::insights::conversation::{self, Conversation, Head, Request, Target};
use crate::insights::rules::RuleSource;
use crate::insights::{blame, themes};
use crate::records::session::resume::Resume;
use crate::records::session::short_ref;
use crate::records::show::{Record, Reference};
use crate::records::skill::listing::{self, Listing, Situation};
use crate::records::{observation, pattern, skill, trace};

/// With more matches than this, as for the path of a long log, they are listed without their links.
const MAX_IN_FULL: usize = 10;

/// One match. Its text is the user's own, so pass it through `render::plain` for a terminal.
#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Shown {
    Record(Record),
    Session(Box<Conversation>),
}

impl Service {
    /// Everything that a ref, an observation's id, `project#12`, a session's id or a skill's name means.
    pub fn show(&self, reference: &str) -> Result<Answer<Vec<Shown>>, Error> {
        self.show_part(reference, &Request::default())
    }

    /// The same, with only this much of a session. If only a session has that, other records are not looked for.
    pub fn show_part(&self, reference: &str, request: &Request) -> Result<Answer<Vec<Shown>>, Error> {
        self.read(self.freshness(), |snapshot| {
            let (mut notes, value) =
                (notes::caveats(snapshot)?, show(snapshot, reference, request, &self.rule_source())?);
            if value.is_empty() {
                notes.extend(why_not_found(snapshot, reference.trim())?);
            }
            Ok(Answer::new(value, notes, &snapshot.masker))
        })
    }

    /// Some of the one session that a ref means.
    pub fn conversation(&self, reference: &str, request: &Request) -> Result<Answer<Conversation>, Error> {
        self.answer(|snapshot| {
            conversation::read(snapshot, &one_session(snapshot, reference)?, request, &self.rule_source().load())
        })
    }

    /// What the next person or agent needs of the one session that a ref means.
    pub fn brief(&self, reference: &str) -> Result<Answer<Brief>, Error> {
        self.answer(|snapshot| read_brief(snapshot, &one_session(snapshot, reference)?))
    }

    /// How to take up again the one session that a ref means.
    pub fn resume(&self, reference: &str) -> Result<Answer<Resume>, Error> {
        self.answer(|snapshot| {
            let head = head(snapshot, reference)?;
            let refusal = |obstacle| Error::invalid(format!("{} cannot be resumed: {obstacle}", head.short_id));
            Ok(head.resume.clone().map_err(refusal)?)
        })
    }

    /// The skills that a situation would trigger, or all of them if it is empty.
    pub fn skills(&self, situation: &Situation) -> Result<Answer<Listing>, Error> {
        self.answer(|snapshot| listing::list(snapshot, situation))
    }
}

fn show(snapshot: &Snapshot, typed: &str, request: &Request, rules: &RuleSource) -> Result<Vec<Shown>> {
    if let Some(theme) = themes::show::find(snapshot, typed.trim())? {
        return Ok(vec![Shown::Record(theme)]);
    }
    let sessions = sessions(snapshot, typed.trim(), request, rules)?;
    if request.needs_session() {
        return Ok(sessions);
    }
    let connection = &snapshot.connection;
    let reference = Reference::new(snapshot, typed.trim())?;
    let mut records = observation::show::find(connection, &reference)?;
    records.extend(skill::show::find(connection, &reference)?);
    records.extend(trace::show::find(connection, &reference)?);
    records.extend(pattern::show::find(connection, &reference)?);
    if records.is_empty() && sessions.is_empty() {
        records = trace::show::find_by_name(connection, reference.typed)?;
    }
    if records.is_empty() && sessions.is_empty() {
        let file = blame::show::file(snapshot, &reference)?;
        let found = if file.is_some() { file } else { blame::show::commit(snapshot, reference.typed)? };
        return Ok(found.into_iter().map(Shown::Record).collect());
    }
    Record::mark_further_copies(&mut records);
    let are_few = records.len() <= MAX_IN_FULL;
    if records.iter().filter(|record| !record.is_further_copy()).count() <= MAX_IN_FULL {
        for record in records.iter_mut().filter(|record| are_few || !record.is_further_copy()) {
            record.follow_links(connection)?;
        }
    }
    Ok(records.into_iter().map(Shown::Record).chain(sessions).collect())
}

/// A line past the end of a session that is there needs no advice to look further afield.
fn why_not_found(snapshot: &Snapshot, typed: &str) -> Result<Option<Message>> {
    match short_ref::split_line(typed) {
        Some((name, line)) if conversation::find(snapshot, name)?.len() == 1 => {
            Ok(Some(format!("the session {} has no message at line {line} or after it", quote(name)).into()))
        }
        _ => notes::if_empty(snapshot, true),
    }
}

fn sessions(snapshot: &Snapshot, typed: &str, request: &Request, rules: &RuleSource) -> Result<Vec<Shown>> {
    let targets = conversation::find(snapshot, typed)?;
    let read = |target| match targets.len() {
        1 => conversation::read(snapshot, target, request, &rules.load()),
        _ => conversation::read_head(snapshot, target),
    };
    targets.iter().map(|target| Ok(Shown::Session(Box::new(read(target)?)))).collect()
}

/// What is known of the one session that a ref means, without its turns.
pub(super) fn head(snapshot: &Snapshot, typed: &str) -> Result<Head> {
    Ok(conversation::read_head(snapshot, &one_session(snapshot, typed)?)?.head)
}

fn one_session(snapshot: &Snapshot, typed: &str) -> Result<Target> {
    let mut targets = conversation::find(snapshot, typed.trim())?;
    if targets.len() > 1 {
        let ids: Vec<String> = targets.into_iter().map(|target| target.session).collect();
        return Err(Error::invalid(conversation::ambiguous(typed, &ids)).into());
    }
    Ok(targets
        .pop()
        .ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no session is known as {}", quote(typed))))?)
}

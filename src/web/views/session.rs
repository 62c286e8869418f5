//! The reader: one session, some turns at a time, and its export.

use std::slice;

use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::records::session::conversation::{Conversation, Entry, Part, Request, Turn, TurnSummary};
use crate::render::conversation::{html, markdown, wording};
use crate::service::{Error, ErrorKind, Result};
use crate::web::visit::{Visit, download};

/// About how many messages a page holds. The script fetches further turns as the reader comes near them.
const PAGE_MESSAGES: usize = 150;

pub fn view(visit: &mut Visit) -> Result<Response> {
    let part = visit.params.get("turns").map(str::parse).transpose()?.map_or(Part::Named, Part::Turns);
    if let Some(format) = visit.params.owned("format") {
        return export(visit, part, &format);
    }
    let conversation = read(visit, part)?;
    let Conversation { head, outline, turns, .. } = &conversation;
    let [first, last] = [turns.first(), turns.last()].map(|turn| turn.map(|turn| turn.summary.number));
    let later = outline.iter().find(|turn| last.is_some_and(|last| turn.number > last));
    let values = context! {
        id => head.session_id.as_str(),
        project => head.project.clone(),
        agent => head.agent.clone(),
        model => head.model.clone(),
        branch => head.branch.clone(),
        started_at => head.started_at.clone(),
        minutes => head.active_minutes,
        cost => head.cost_usd,
        unpriced_requests => head.unpriced_requests,
        title => wording::title(head),
        facts => Value::from_safe_string(html::facts(head)?),
        resume => head.resume.as_ref().ok().map(ToString::to_string),
        obstacle => head.resume.as_ref().err().map(ToString::to_string),
        outline => Serde(outline),
        turns => turns.iter().map(rendered).collect::<Result<Vec<_>>>()?,
        earlier => first.and_then(|first| page_before(outline, first)),
        later => later.map(|turn| format!("{}-last", turn.number)),
    };
    visit.render("session.html", values)
}

/// The turn of the passage that `at` names, or else a page of turns.
fn read(visit: &mut Visit, part: Part) -> Result<Conversation> {
    let request = Request { part, max_messages: Some(PAGE_MESSAGES), ..Request::default() };
    if let Some(passage) = visit.params.owned("at").filter(|_| part == Part::Named) {
        match visit.ask(|service| service.conversation(&passage, &Request { part: Part::TurnOfRef, ..request })) {
            // A hit in a session's title can lie on a line after its last message.
            Err(error) if error.kind == ErrorKind::NotFound => {}
            result => return result,
        }
    }
    let session = format!("session:{}", visit.name);
    visit.ask(|service| service.conversation(&session, &request))
}

fn rendered(turn: &Turn) -> Result<Value> {
    let prompt = turn.entries.first().map(Entry::messages).and_then(|messages| messages.first().copied());
    Ok(context! {
        number => turn.summary.number,
        reference => prompt.map(|prompt| prompt.reference.as_str()),
        html => Value::from_safe_string(html::turns(slice::from_ref(turn))?),
    })
}

/// The turns that end just before one and fit a page, as `3-5`.
fn page_before(outline: &[TurnSummary], number: u32) -> Option<String> {
    let mut before = outline.iter().rev().skip_while(|turn| turn.number >= number);
    let last = before.next()?;
    let mut messages = last.messages;
    let fitting = before.take_while(|turn| {
        messages += turn.messages;
        messages <= PAGE_MESSAGES
    });
    Some(format!("{}-{}", fitting.last().unwrap_or(last).number, last.number))
}

fn export(visit: &mut Visit, part: Part, format: &str) -> Result<Response> {
    let session = format!("session:{}", visit.name);
    let conversation = visit.ask(|service| service.conversation(&session, &Request { part, ..Request::default() }))?;
    let turns = visit.params.get("turns").map(|turns| format!("-turns-{turns}")).unwrap_or_default();
    let (name, mut bytes) = (format!("session-{}{turns}", conversation.head.short_id), Vec::new());
    let (extension, kind) = match format {
        "html" => html::document(&mut bytes, &conversation).map(|()| ("html", "text/html; charset=utf-8"))?,
        "markdown" => {
            markdown::document(&mut bytes, &conversation).map_err(anyhow::Error::from)?;
            ("md", "text/markdown; charset=utf-8")
        }
        _ => return Err(Error::invalid("`format` takes `markdown` or `html`".to_owned())),
    };
    Ok(download(&name, extension, kind, bytes))
}

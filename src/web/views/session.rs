//! The reader: one session, some turns at a time, and its export.

mod paging;

use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::insights::conversation::{Conversation, Entry, Part, Request, SubAgent, TurnRange};
use crate::render::Format;
use crate::render::conversation::{brief, html, markdown, prose, wording};
use crate::service::{Error, ErrorKind, Result};
use crate::web::links;
use crate::web::visit::{Visit, download};
use paging::{Frame, PAGE_MESSAGES, Start};

pub fn view(visit: &mut Visit) -> Result<Response> {
    // The form of the export has a field for each end.
    let ends = ["from", "to"].map(|name| visit.params.get(name));
    let typed = ends[0].or(ends[1]).map(|_| format!("{}-{}", ends[0].unwrap_or("0"), ends[1].unwrap_or("last")));
    let range: Option<TurnRange> = typed.or(visit.params.owned("turns")).map(|text| text.parse()).transpose()?;
    let part = range.map_or(Part::Named, Part::Turns);
    if let Some(format) = visit.params.owned("format") {
        return export(visit, part, &format);
    }
    let conversation = read(visit, part)?;
    let Conversation { head, outline, turns, .. } = &conversation;
    let frames = paging::page(turns, visit.params.get("sub_agent"), Start::parse(visit.params.get("part"))?);
    let last = range.and_then(|range| range.last);
    let (later, is_later_asked_for) = frames.last().and_then(|frame| frame.later(outline, last)).unzip();
    let address = links::session(&head.session_id);
    let hand_off = if visit.params.get("brief").is_some() { Some(hand_off(visit)?) } else { None };
    let values = context! {
        hand_off_html => hand_off.as_deref().map(|text| Value::from_safe_string(prose::to_html(text))),
        hand_off => hand_off,
        id => head.session_id.as_str(),
        project => head.project.clone(),
        agent => head.agent.clone(),
        model => head.model.clone(),
        branch => head.branch.clone(),
        started_at => head.started_at.clone(),
        minutes => head.active_minutes,
        cost => head.cost_usd,
        is_partial => head.lower_bound > Some(0) || head.unpriced_requests > Some(0),
        title => wording::title(head),
        facts => Value::from_safe_string(html::facts(head)?),
        resume => head.resume.as_ref().ok().map(ToString::to_string),
        obstacle => head.resume.as_ref().err().map(ToString::to_string),
        outline => Serde(outline),
        turns => frames.iter().map(rendered).collect::<Result<Vec<_>>>()?,
        earlier => frames.first().and_then(|frame| frame.earlier(outline)).map(|page| address.clone() + &page.query()),
        later => later.map(|page| address.clone() + &page.query()),
        is_later_asked_for,
        sub_agent => frames.first().and_then(|frame| frame.sub_agent).and_then(SubAgent::anchor),
        first_asked_for => turns.first().map(|turn| turn.summary.number),
        last_asked_for => outline.last().map(|end| last.map_or(end.number, |last| last.min(end.number))),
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

fn rendered(frame: &Frame) -> Result<Value> {
    let Frame { turn, entries, part, parts, .. } = *frame;
    let prompt = entries.first().map(Entry::messages).and_then(|messages| messages.first().copied());
    Ok(context! {
        number => turn.number,
        query => frame.own_page().query(),
        reference => prompt.map(|prompt| prompt.reference.as_str()),
        html => Value::from_safe_string(html::turn_part(turn, entries, part, parts, frame)?),
    })
}

/// The session's brief, as Markdown.
fn hand_off(visit: &mut Visit) -> Result<String> {
    let session = format!("session:{}", visit.name);
    Ok(brief::document(&visit.ask(|service| service.brief(&session))?, Format::Markdown)?)
}

fn export(visit: &mut Visit, part: Part, format: &str) -> Result<Response> {
    let session = format!("session:{}", visit.name);
    let request = Request { part, hides_thinking: visit.params.get("thinking").is_none(), ..Request::default() };
    let conversation = visit.ask(|service| service.conversation(&session, &request))?;
    let turns = match conversation.turns.as_slice() {
        all if all.len() == conversation.outline.len() => String::new(),
        [first, .., last] => format!("-turns-{}-{}", first.summary.number, last.summary.number),
        few => few.iter().map(|only| format!("-turn-{}", only.summary.number)).collect(),
    };
    let (name, mut bytes) = (format!("session-{}{turns}", conversation.head.short_id), Vec::new());
    let (extension, kind) = match format {
        "html" => html::document(&mut bytes, &conversation).map(|()| ("html", "text/html; charset=utf-8"))?,
        "markdown" => {
            markdown::document(&mut bytes, &conversation).map_err(anyhow::Error::from)?;
            ("md", "text/markdown; charset=utf-8")
        }
        _ => return Err(Error::invalid("`format` takes `markdown` or `html`")),
    };
    Ok(download(&name, extension, kind, bytes))
}

//! What the views that run SQL share: the form of its parameters, and its rows as sections or as CSV.

use anyhow::ensure;
use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::query::{Collector, Parameters, Purpose, Report, Results};
use crate::render::html::Sections;
use crate::render::{self, Format, ReportWriter, Style};
use crate::service::{Event, QueryRequest, Result, Sql};
use crate::web::links::Links;
use crate::web::params::Params;
use crate::web::visit::{Visit, download};
use crate::web::wording::worded;

/// The most rows of a section that a page holds. Plain SQL often has dozens of columns, so it gets fewer.
const MAX_REPORT_ROWS: usize = 1000;
const MAX_SQL_ROWS: usize = 200;
/// A section with more rows than this is skimmed, so its long texts are cut to this width.
const MAX_WHOLE_ROWS: usize = 20;
const SKIMMED_WIDTH: usize = 200;

/// The rows for a page.
pub struct Rows {
    pub results: Results,
    /// The query was stopped with more rows to come.
    pub is_cut: bool,
}

/// A report's own parameters are `p.NAME` in a URL, so that none can clash with the page's.
fn request(params: &Params, sql: Sql, purpose: Purpose) -> Result<QueryRequest> {
    let pairs: Vec<String> = params.prefixed("p.").map(|(name, value)| format!("{name}={value}")).collect();
    let parameters = Parameters::parse(&pairs, params.period()?)?;
    let parameters = parameters.within(params.owned("project"), params.owned("agent"));
    Ok(QueryRequest { sql, parameters, section: params.owned("section"), purpose })
}

pub fn run(visit: &mut Visit, sql: Sql) -> Result<Rows> {
    // Plain SQL may have no end, so its rows past the page are not counted.
    let stops_early = matches!(sql, Sql::Text(_));
    let max_rows = if stops_early { MAX_SQL_ROWS } else { MAX_REPORT_ROWS };
    let (mut collector, mut notes, mut is_cut) = (Collector::default(), Vec::new(), false);
    let ended = visit.query(request(&visit.params, sql, Purpose::PageWithCharts)?, &mut |event| {
        let sections = &mut collector.results.sections;
        match event {
            Event::Note(note) => notes.push(note),
            Event::Start { caveats } => notes.extend(caveats),
            Event::Outline(outline) => collector = Collector::new(*outline, true),
            Event::Row { section, .. } if sections[section].rows.len() == max_rows => {
                is_cut = stops_early && sections.len() == 1;
                ensure!(!is_cut, "the page is full");
                sections[section].left_out += 1;
            }
            Event::Row { section, values } => collector.push(section, values)?,
            Event::Cut(cut) => sections[cut.section].left_out += cut.left_out,
            Event::Masked(_) => {}
        }
        Ok(())
    });
    notes.iter().for_each(|note| visit.note(note));
    if !is_cut {
        ended?;
    }
    Ok(Rows { results: collector.results, is_cut })
}

/// The sections, with links that keep to the dates, the project and the agent of `scope`.
pub fn sections(visit: &Visit, results: Results, scope: &Params) -> Value {
    let scope = scope.only(&["since", "until", "week", "project", "agent"]);
    Serde(Sections::new(results, &Links { scope, offers_logging: visit.offers_logging() })).into()
}

/// What `results.html` shows: the rows, or in their place what went wrong.
pub fn outcome(visit: &mut Visit, sql: Sql) -> Value {
    let is_plain = matches!(sql, Sql::Text(_));
    match run(visit, sql) {
        Ok(Rows { mut results, is_cut }) => {
            if is_plain && shorten_texts(&mut results) {
                visit.note(
                    &format!("long texts are cut short; with at most {MAX_WHOLE_ROWS} rows they are whole").into(),
                );
            }
            let count: usize = results.sections.iter().map(|part| part.rows.len()).sum();
            context! { report => sections(visit, results, &visit.params), count, is_cut }
        }
        Err(error) => context! { error => worded(&error.message) },
    }
}

/// Says whether any was too long.
fn shorten_texts(results: &mut Results) -> bool {
    let mut is_any_cut = false;
    let skimmed = results.sections.iter_mut().filter(|part| part.rows.len() > MAX_WHOLE_ROWS);
    for value in skimmed.flat_map(|part| &mut part.rows).flatten() {
        if let render::Value::Text(text) = value
            && let Some((end, _)) = text.char_indices().nth(SKIMMED_WIDTH)
        {
            text.replace_range(end.., "…");
            is_any_cut = true;
        }
    }
    is_any_cut
}

/// What the form of a report has to ask for.
pub fn fields(report: &Report) -> Value {
    // A page always has the details, folded.
    let is_own =
        |name: &str| report.own_parameters().contains(&name) && !["project", "agent", "details"].contains(&name);
    let own = report.parameters.iter().filter(|parameter| is_own(&parameter.name)).map(|parameter| {
        let default = parameter.default.as_ref().map(|value| render::text_of(value).into_owned());
        context! { name => parameter.name.as_str(), default, remark => parameter.remark.clone() }
    });
    context! {
        period => report.uses_period(),
        project => report.uses("project"),
        agent => report.uses("agent"),
        own => own.collect::<Vec<_>>(),
    }
}

/// The whole of one result. It is held until its end, so that a failure gives no half of a file.
pub fn csv(visit: &mut Visit, sql: Sql, name: &str) -> Result<Response> {
    let request = request(&visit.params, sql, Purpose::Data)?;
    let name = request.section.as_ref().map_or(name.to_owned(), |section| format!("{name}-{section}"));
    let mut writer = ReportWriter::new(Style { format: Format::Csv, ..Style::default() }, request.section.is_some());
    let mut bytes = Vec::new();
    visit.query(request, &mut |event| {
        if matches!(event, Event::Start { .. }) {
            bytes.clear();
        }
        writer.write(&mut bytes, event)
    })?;
    // A file has no room for a note, so its name says that the report's own limit cut it.
    let name = if writer.finish(&mut bytes)?.is_empty() { name } else { format!("{name}-first-rows") };
    Ok(download(&name, "csv", "text/csv; charset=utf-8", bytes))
}

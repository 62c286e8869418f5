//! What the views that run SQL share: its rows as sections, by name, or as CSV.

use anyhow::ensure;
use axum::response::Response;
use minijinja::value::Serde;
use minijinja::{Value, context};

use crate::formats::local_time;
use crate::query::{Parameters, Period, Purpose, Report, Results, SectionRows};
use crate::render::html::Sections;
use crate::render::{self, Format, ReportWriter, Style};
use crate::service::{Event, Gathering, QueryRequest, Result, Sql};
use crate::web::links::Links;
use crate::web::params::{Params, segment};
use crate::web::visit::{Visit, download};
use crate::web::wording::worded;

/// The most rows of a section that a page holds. Plain SQL often has dozens of columns, so it gets fewer.
const MAX_REPORT_ROWS: u16 = 1000;
const MAX_SQL_ROWS: u16 = 200;
/// A section with more rows than this is skimmed, so its long texts are cut to this width.
const MAX_WHOLE_ROWS: usize = 20;
const SKIMMED_WIDTH: usize = 200;

/// The rows for a page. A result of one section is paged, and one of several links to each section that it cuts.
struct Rows {
    results: Results,
    /// How many rows are on earlier pages.
    first: usize,
    has_more: bool,
}

/// A report's own parameters are `p.NAME` in a URL, so that none can clash with the page's. Links carry filters from
/// page to page, and the editor keeps the values of earlier SQL, so what this SQL has no use for is left out.
pub fn request(visit: &Visit, params: &Params, sql: Sql, purpose: Purpose) -> Result<QueryRequest> {
    let report = visit.service().parse(&sql)?;
    let own = params.prefixed("p.").filter(|(name, _)| report.name.is_some() || report.uses(name));
    let pairs: Vec<String> = own.map(|(name, value)| format!("{name}={value}")).collect();
    let period = if report.uses_period() { params.period()? } else { Period::default() };
    let [project, agent] = ["project", "agent"].map(|name| params.owned(name).filter(|_| report.uses(name)));
    let parameters = Parameters::parse(&pairs, period)?.within(project, agent);
    let parameters = Parameters { lifts_row_limits: params.get("rows") == Some("all"), ..parameters };
    let section = params.owned("section").filter(|_| report.declares_sections());
    Ok(QueryRequest { sql, parameters, section, purpose })
}

fn run(visit: &mut Visit, request: QueryRequest) -> Result<Rows> {
    let size = if matches!(request.sql, Sql::Text(_)) { MAX_SQL_ROWS } else { MAX_REPORT_ROWS };
    let first = visit.params.page(size)?.start as usize;
    let (mut page, mut skipped, mut has_more) = (Gathering::default(), 0, false);
    let ended = visit.query(request, &mut |event| {
        let sections = &mut page.collector.results.sections;
        match event {
            Event::Row { .. } if sections.len() == 1 && skipped < first => skipped += 1,
            Event::Row { section, .. } if sections[section].rows.len() == usize::from(size) => {
                // Plain SQL may have no end, so the rows past a page are not counted.
                has_more = sections.len() == 1;
                ensure!(!has_more, "the page is full");
                sections[section].left_out += 1;
            }
            Event::Outline(_) => {
                skipped = 0;
                page.take(event)?;
            }
            _ => page.take(event)?,
        }
        Ok(())
    });
    page.notes.iter().for_each(|note| visit.note(note));
    if !has_more {
        ended?;
    }
    Ok(Rows { results: page.collector.results, first: skipped, has_more })
}

/// Each section's rows, by the names of the section and of their columns.
pub fn by_name(results: &Results) -> Value {
    let value = |value: &render::Value| match value {
        render::Value::Integer(number) => Value::from(*number),
        render::Value::Real(number) => Value::from(*number),
        render::Value::Text(text) => Value::from(render::plain(text).into_owned()),
        _ => Value::from(()),
    };
    let section = |part: &SectionRows| {
        let row = |row: &Vec<render::Value>| Value::from_pairs(part.columns.iter().cloned().zip(row.iter().map(value)));
        (part.section.name.clone(), Value::from(part.rows.iter().map(row).collect::<Vec<_>>()))
    };
    Value::from_pairs(results.sections.iter().map(section))
}

/// The filters that some results are about. `None` if their dates are unknown: the weekly review works out its own.
pub fn scope(params: &Params, results: &Results) -> Option<Params> {
    let is_dated = params.get("week").or(params.get("since").and(params.get("until"))).is_some();
    if is_dated || results.name.as_deref() != Some("weekly") {
        return Some(params.scope());
    }
    let period = results.sections.iter().find(|part| part.section.name == "period")?;
    let end = |name| Some(render::text_of(&period.rows.first()?[period.columns.iter().position(|it| it == name)?]));
    Some(params.scope().and("since", end("since")?).and("until", end("until")?))
}

/// The sections, with their links.
pub fn sections(visit: &Visit, results: Results) -> Value {
    let (params, scope) = (visit.params.clone(), scope(&visit.params, &results));
    let counts_as_usual = scope.is_some() && params.prefixed("p.").all(|(name, _)| name == "limit");
    let links = Links {
        scope: scope.unwrap_or_else(|| params.scope()),
        built_in: results.name.clone().filter(|name| counts_as_usual && visit.service().is_built_in(name)),
        route: results.name.as_ref().map_or("/sql".into(), |name| format!("/reports/{}", segment(name))),
        params,
        offers_logging: visit.offers_logging(),
    };
    Serde(Sections::new(results, &links)).into()
}

/// What `results.html` shows: the rows, or in their place what went wrong.
pub fn outcome(visit: &mut Visit, sql: Sql) -> Value {
    let is_plain = matches!(sql, Sql::Text(_));
    match request(visit, &visit.params, sql, Purpose::PageWithCharts).and_then(|request| run(visit, request)) {
        Ok(Rows { mut results, first, has_more }) => {
            if is_plain && shorten_texts(&mut results) {
                visit.note(
                    &format!("long texts are cut short; with at most {MAX_WHOLE_ROWS} rows they are whole").into(),
                );
            }
            let count: usize = results.sections.iter().map(|part| part.rows.len()).sum();
            let timed = results.sections.iter().filter(|part| part.rows.iter().any(|row| has_utc_time(part, row)));
            let timed: Vec<String> = timed.map(|part| part.section.name.clone()).collect();
            context! { result => context! { report => sections(visit, results), count, first, has_more, timed } }
        }
        Err(error) => context! { result => context! { error => worded(&error.message) } },
    }
}

fn has_utc_time(part: &SectionRows, row: &[render::Value]) -> bool {
    let is_time =
        |value: &render::Value| matches!(value, render::Value::Text(text) if local_time::zone(text).is_some());
    part.columns.iter().zip(row).any(|(column, value)| is_time(value) && part.section.keeps_utc_in(column))
}

/// Says whether any was too long.
fn shorten_texts(results: &mut Results) -> bool {
    let mut is_any_cut = false;
    let skimmed = results.sections.iter_mut().filter(|part| part.rows.len() > MAX_WHOLE_ROWS);
    for part in skimmed {
        for (column, value) in part.rows.iter_mut().flat_map(|row| part.columns.iter().zip(row)) {
            // These are links, and one that was cut would lead nowhere.
            let is_locator = ["ref", "path", "file", "url"].iter().any(|name| column.ends_with(name));
            if let render::Value::Text(text) = value
                && let Some((end, _)) = text.char_indices().nth(SKIMMED_WIDTH).filter(|_| !is_locator)
            {
                text.replace_range(end.., "…");
                is_any_cut = true;
            }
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
        let remark = parameter.remark.as_deref();
        // A switch says what its other value does, as in `@param all = 0 -- 1 adds the empty sessions`.
        let switch = match (default.as_deref(), remark.and_then(|remark| remark.split_once(' '))) {
            (Some("0"), Some(switch @ ("1", _))) | (Some("1"), Some(switch @ ("0", _))) => Some(switch),
            _ => None,
        };
        let (switched, effect) = switch.unzip();
        context! { name => parameter.name.as_str(), default, remark, switched, effect }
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
    let request = request(visit, &visit.params, sql, Purpose::Data)?;
    let mut name = request.section.as_ref().map_or(name.to_owned(), |section| format!("{name}-{section}"));
    let mut writer = ReportWriter::new(Style { format: Format::Csv, ..Style::default() }, request.section.is_some());
    let (mut bytes, mut parts, mut is_timed) = (Vec::new(), Vec::new(), false);
    visit.query(request, &mut |event| {
        match &event {
            Event::Start { .. } => bytes.clear(),
            Event::Outline(outline) => parts.clone_from(&outline.sections),
            Event::Row { section, values } => is_timed = is_timed || has_utc_time(&parts[*section], values),
            _ => {}
        }
        writer.write(&mut bytes, event)
    })?;
    // A file has no room for a note, so its name says that the report's own limit cut it, and the zone of its times.
    if !writer.finish(&mut bytes)?.is_empty() {
        name += "-first-rows";
    }
    if is_timed {
        name += "-times-in-UTC";
    }
    Ok(download(&name, "csv", "text/csv; charset=utf-8", bytes))
}

//! The saved reports, and each with its parameters.

use axum::response::Response;
use minijinja::{Value, context};

use super::results;
use crate::query::{Report, reports};
use crate::service::{Result, SavedReport, Sql};
use crate::web::visit::Visit;

/// The built-in reports by the question that they answer, each time with the most used first.
const GROUPS: [(&str, &[&str]); 5] = [
    ("Time and money", &["weekly", "work", "cost", "activity", "sessions", "tokens", "hot-files"]),
    ("What goes wrong", &["friction", "rules", "errors", "tools", "outcomes"]),
    ("Observations", &["backlog", "targets", "trend", "parked", "duplicates", "stale", "siblings"]),
    ("Skills", &["skill-health", "unused-skills", "proposals"]),
    ("Other records", &["findings", "decisions", "integrity"]),
];

pub fn list(visit: &mut Visit) -> Result<Response> {
    let facets = visit.filters()?;
    let saved = visit.service().reports().value;
    let listed = |report: &SavedReport| {
        let title = visit.service().parse(&Sql::Report(report.name.clone())).ok().and_then(|report| report.title);
        context! { name => report.name.as_str(), title, description => report.description.clone(), origin => report.origin }
    };
    let is_grouped = |report: &SavedReport| GROUPS.iter().any(|(_, names)| names.contains(&report.name.as_str()));
    let own: Vec<Value> = saved.iter().filter(|report| !is_grouped(report)).map(listed).collect();
    let mut groups = vec![context! { heading => "Your own", reports => own }];
    for (heading, names) in GROUPS {
        let found = names.iter().filter_map(|name| saved.iter().find(|report| report.name == *name));
        groups.push(context! { heading, reports => found.map(listed).collect::<Vec<_>>() });
    }
    visit.render("reports.html", context! { groups, facets })
}

pub fn view(visit: &mut Visit) -> Result<Response> {
    let name = visit.name.clone();
    if !reports::is_name(&name) {
        return super::not_found(visit);
    }
    let sql = Sql::Report(name.clone());
    if visit.params.get("format") == Some("csv") {
        return results::csv(visit, sql, &name);
    }
    let saved = visit.service().parse(&sql)?;
    note_unused_filters(visit, &saved);
    let values = context! {
        facets => visit.filters()?,
        fields => results::fields(&saved),
        title => saved.title.unwrap_or_else(|| name.clone()),
        description => saved.description,
        name,
        ..results::outcome(visit, sql)
    };
    visit.render("report.html", values)
}

fn note_unused_filters(visit: &mut Visit, report: &Report) {
    let has = |name| visit.params.get(name).is_some();
    let filters = [
        ("dates", (has("week") || has("since") || has("until")) && !report.uses_period()),
        ("project", has("project") && !report.uses("project")),
        ("agent", has("agent") && !report.uses("agent")),
    ];
    let unused: Vec<&str> = filters.into_iter().filter(|(_, is_unused)| *is_unused).map(|(name, _)| name).collect();
    if !unused.is_empty() {
        visit.note(&format!("this report is not narrowed by {}", unused.join(" or ")).into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_report_is_in_one_group() {
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|(_, names)| names.iter().copied()).collect();
        let mut built_in: Vec<&str> = reports::built_in_names().collect();
        grouped.sort_unstable();
        built_in.sort_unstable();
        assert_eq!(grouped, built_in);
    }
}

//! What to tell someone who narrows a query or a search by dates, project or agent, when that cannot do what they meant.

use anyhow::{Result, bail};

use crate::agents;
use crate::cache::Snapshot;
use crate::error::{Advice, Error, Message, message};
use crate::query::{Parameters, Period, Report};
use crate::text::nearest;

const MAX_LISTED_PROJECTS: usize = 8;
pub const PROJECTS: &str = "SELECT project FROM sessions WHERE project IS NOT NULL
    UNION SELECT project FROM files WHERE project IS NOT NULL AND kind <> 'transcript' ORDER BY 1";

/// A note for each filter that the report has no use for. An agent that does not exist is an error.
pub fn ignored(parameters: &Parameters, report: &Report) -> Result<Vec<Message>> {
    known_agent(parameters.agent.as_deref())?;
    let mut notes = Vec::new();
    if parameters.period != Period::default() && !report.uses_period() {
        let [since, until, week] = ["since", "until", "week"].map(Advice::input);
        let reason = " are ignored: this query has no date parameter such as :since";
        notes.push(message![since, ", ", until, " and ", week, reason]);
    } else {
        let Period { since, until, .. } = &parameters.period;
        for (end, name, day) in [("start", "since", since), ("end", "until", until)] {
            if day.is_some() && !report.uses(name) && !report.uses(&format!("{name}_time")) {
                notes.push(
                    format!("the period's {end} is ignored: this query has no parameter :{name} or :{name}_time")
                        .into(),
                );
            }
        }
    }
    for (name, value) in [("project", &parameters.project), ("agent", &parameters.agent)] {
        if value.is_some() && !report.uses(name) {
            notes.push(message![Advice::input(name), format!(" is ignored: this query has no parameter :{name}")]);
        }
    }
    Ok(notes)
}

/// An agent's name as the tables spell it. One that does not exist is an error.
pub fn known_agent(typed: Option<&str>) -> Result<Option<&'static str>> {
    let Some(typed) = typed else { return Ok(None) };
    match agents::named(typed) {
        Some(agent) => Ok(Some(agent.name())),
        None => bail!(Error::invalid(format!("there is no agent `{typed}` (the agents are {})", agents::names()))),
    }
}

/// A mistyped project would otherwise look like one in which nothing happened.
pub fn unknown_project(snapshot: &Snapshot, project: Option<&str>) -> Result<Option<Message>> {
    let Some(wanted) = project else { return Ok(None) };
    let mut select = snapshot.connection.prepare(PROJECTS)?;
    let projects: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if projects.iter().any(|project| project == wanted) {
        return Ok(None);
    }
    let help = match nearest(wanted, projects.iter().map(String::as_str)) {
        Some(meant) => format!("; did you mean `{meant}`?"),
        None if (1..=MAX_LISTED_PROJECTS).contains(&projects.len()) => format!(" (there are {})", projects.join(", ")),
        None => String::new(),
    };
    Ok(Some(format!("no record belongs to a project `{wanted}`{help}").into()))
}

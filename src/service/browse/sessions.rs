//! The list of sessions.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::cache::Snapshot;
use crate::formats::skill_key;
use crate::query::Period;
use crate::records::show::{Row, rows};
use crate::service::{Answer, Result, Service};

/// It starts with the clauses of the reports, so that a list has just the sessions that a report has counted.
const CHOSEN: &str = concat!(
    "WITH ",
    include_str!("../../../sql/include/period.sql"),
    ",",
    include_str!("../../../sql/include/sessions.sql"),
    ",",
    include_str!("sessions.sql"),
);
const COLUMNS: &str = "session_id, title, project, agent, started_at, active_minutes, user_messages,
    tool_calls, errors, cost_usd, unpriced_requests, lower_bound";

#[derive(Debug)]
pub struct SessionsRequest {
    pub project: Option<String>,
    pub agent: Option<String>,
    /// Only the sessions that used it.
    pub skill: Option<String>,
    pub period: Period,
    pub having: Option<Having>,
    pub order: SessionOrder,
    pub is_ascending: bool,
    /// The places of the rows to give, from 0.
    pub rows: Range<u32>,
}

/// What a session must have in the period. Reports count sessions in these two ways.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Having {
    Activity,
    Usage,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SessionOrder {
    #[default]
    Started,
    Title,
    Project,
    Agent,
    Active,
    Prompts,
    Calls,
    Errors,
    Cost,
}

#[derive(Debug, Serialize)]
pub struct Sessions {
    pub rows: Vec<Row>,
    /// How many pass the filters.
    pub total: u32,
}

impl SessionOrder {
    fn column(self) -> &'static str {
        match self {
            Self::Started => "started_at",
            Self::Title => "title COLLATE NOCASE",
            Self::Project => "project COLLATE NOCASE",
            Self::Agent => "agent",
            Self::Active => "active_minutes",
            Self::Prompts => "user_messages",
            Self::Calls => "tool_calls",
            Self::Errors => "errors",
            Self::Cost => "cost_usd",
        }
    }
}

impl Service {
    pub fn sessions(&self, request: &SessionsRequest) -> Result<Answer<Sessions>> {
        self.answer_or_explain(|snapshot| list(snapshot, request), |sessions| sessions.total == 0)
    }
}

fn list(snapshot: &Snapshot, request: &SessionsRequest) -> anyhow::Result<Sessions> {
    let skill = request.skill.as_ref().map(|name| skill_key(name).unwrap_or_else(|| name.clone()));
    let having = request.having.map(|having| match having {
        Having::Activity => "activity",
        Having::Usage => "usage",
    });
    let filters = rusqlite::named_params! {
        ":project": request.project,
        ":agent": request.agent,
        ":skill": skill,
        ":having": having,
        ":since_time": request.period.since_time,
        ":until_time": request.period.until_time,
    };
    let page = format!(
        "{CHOSEN} SELECT {COLUMNS} FROM chosen ORDER BY {} {} NULLS LAST, started_at DESC, ref LIMIT {} OFFSET {}",
        request.order.column(),
        if request.is_ascending { "ASC" } else { "DESC" },
        request.rows.len(),
        request.rows.start,
    );
    let count = format!("{CHOSEN} SELECT count(*) FROM chosen");
    let total = snapshot.connection.query_row(&count, filters, |row| row.get(0))?;
    Ok(Sessions { rows: rows(&snapshot.connection, &page, filters)?, total })
}

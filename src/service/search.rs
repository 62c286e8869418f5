//! Ranked search, with what to try when it finds nothing.

use anyhow::Result;
use serde::Serialize;

use super::{Answer, Error, Service};
use crate::cache::Snapshot;
use crate::error::{Advice, Message, message};
use crate::formats::observation::Status;
use crate::search::{self, Filter, Hit};
use crate::text::nearest;

#[derive(Clone, Debug)]
pub struct SearchRequest {
    pub text: String,
    pub filter: Filter,
    pub limit: usize,
    /// Work out what to try if nothing is found, which takes further searches.
    pub wants_advice: bool,
}

#[derive(Debug, Serialize)]
pub struct Hits {
    /// Best first.
    pub hits: Vec<Hit>,
    /// Why there are none, and what to try.
    pub advice: Option<Message>,
    /// There are no records at all, which the answer's notes say too.
    pub is_index_empty: bool,
}

impl Service {
    pub fn search(&self, request: &SearchRequest) -> Result<Answer<Hits>, Error> {
        self.answer(|snapshot| {
            let hits = search::search(snapshot, &request.text, &request.filter, request.limit)?;
            let advice = (hits.is_empty() && request.wants_advice).then(|| advice(snapshot, request)).transpose()?;
            Ok(Hits { hits, advice, is_index_empty: snapshot.documents == 0 })
        })
    }
}

fn advice(snapshot: &Snapshot, SearchRequest { text, filter, .. }: &SearchRequest) -> Result<Message> {
    let slip = |status: &String| {
        nearest(status, Status::ALL.map(Status::name)).filter(|meant| !meant.eq_ignore_ascii_case(status))
    };
    if let Some(meant) = filter.statuses.iter().find_map(slip)
        && !search::search(snapshot, text, &Filter::default(), 1)?.is_empty()
    {
        let status = Advice::InputValue("status".into(), meant.into());
        return Ok(message!["no record that matches passes the filters; did you mean `", status, "`?"]);
    }
    Ok(search::advice(snapshot, text, filter)?.into())
}

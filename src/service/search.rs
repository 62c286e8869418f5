//! Ranked search and recall, with what to try when they find nothing.

use anyhow::Result;
use serde::Serialize;

use super::{Answer, Error, Service, filters, notes};
use crate::cache::Snapshot;
use crate::error::{Advice, Message, message};
use crate::formats::observation::Status;
use crate::search::{self, Filter, Hit};
use crate::text::nearest;

/// How many of recall's hits a search that found nothing offers.
const NEAREST_HITS: usize = 3;

#[derive(Clone, Debug)]
pub struct SearchRequest {
    pub text: String,
    /// Other ways to say the same. Each is ranked by itself, and the ranks are merged.
    pub wordings: Vec<String>,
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
    /// For a search with no hits, the best that recall finds.
    pub nearest: Vec<Hit>,
    /// There are no records at all, which the answer's notes say too.
    pub is_index_empty: bool,
}

impl SearchRequest {
    fn texts(&self) -> Vec<&str> {
        std::iter::once(&self.text).chain(&self.wordings).map(String::as_str).collect()
    }

    fn checked(&self) -> Result<Self> {
        let agent = filters::known_agent(self.filter.agent.as_deref())?.map(String::from);
        Ok(Self { filter: Filter { agent, ..self.filter.clone() }, ..self.clone() })
    }
}

impl Hits {
    /// Sessions have no status, so more of them would not help a request that asks for one.
    fn may_lack_sessions(&self, request: &SearchRequest) -> bool {
        self.advice.is_some() && request.filter.statuses.is_empty()
    }
}

/// [`search::search`] or [`search::recall`].
type Finder = fn(&Snapshot, &[&str], &Filter, usize) -> Result<Vec<Hit>>;

impl Service {
    /// The records that hold every word.
    pub fn search(&self, request: &SearchRequest) -> Result<Answer<Hits>, Error> {
        let request = &request.checked()?;
        let SearchRequest { text, filter, .. } = request;
        let read = |snapshot: &Snapshot| {
            let mut found = find(snapshot, request, search::search)?;
            if found.hits.is_empty() && request.wants_advice {
                found.advice = Some(match misspelt_filter(snapshot, request, search::search)? {
                    Some(advice) => advice,
                    None => search::advice(snapshot, text, filter)?.into(),
                });
                found.nearest = search::recall(snapshot, &request.texts(), filter, NEAREST_HITS)?;
            }
            Ok(found)
        };
        self.answer_or_explain(read, |found| found.may_lack_sessions(request))
    }

    /// The best matches for a question or a memory. If that names a time, a note says how it was read.
    pub fn recall(&self, request: &SearchRequest) -> Result<Answer<Hits>, Error> {
        let request = &request.checked()?;
        let read = |snapshot: &Snapshot| {
            let mut found = find(snapshot, request, search::recall)?;
            if found.hits.is_empty() && request.wants_advice {
                found.advice = Some(recall_advice(snapshot, request)?);
            }
            let mut notes = notes::caveats(snapshot)?;
            notes.extend(search::time_named(&request.texts()).map(|reading| Message::from(reading.to_string())));
            notes.extend(notes::if_empty(snapshot, found.may_lack_sessions(request))?);
            Ok(Answer::new(found, notes, &snapshot.masker))
        };
        self.read(self.freshness(), read)
    }
}

fn find(snapshot: &Snapshot, request: &SearchRequest, finder: Finder) -> Result<Hits> {
    let hits = finder(snapshot, &request.texts(), &request.filter, request.limit)?;
    Ok(Hits { hits, advice: None, nearest: Vec::new(), is_index_empty: snapshot.documents == 0 })
}

fn recall_advice(snapshot: &Snapshot, request: &SearchRequest) -> Result<Message> {
    if search::recall(snapshot, &request.texts(), &Filter::default(), 1)?.is_empty() {
        return Ok(message!["no record has any of these words, leaving aside the commonest"]);
    }
    let advice = misspelt_filter(snapshot, request, search::recall)?;
    Ok(advice.unwrap_or_else(|| message!["no record that matches passes the filters; try without them"]))
}

fn misspelt_filter(snapshot: &Snapshot, request: &SearchRequest, finder: Finder) -> Result<Option<Message>> {
    let filter = &request.filter;
    if let Some(advice) = filters::unknown_project(snapshot, filter.project.as_deref())? {
        return Ok(Some(advice));
    }
    let slip = |status: &String| {
        nearest(status, Status::ALL.map(Status::name)).filter(|meant| !meant.eq_ignore_ascii_case(status))
    };
    if let Some(meant) = filter.statuses.iter().find_map(slip)
        && !finder(snapshot, &request.texts(), &Filter::default(), 1)?.is_empty()
    {
        let status = Advice::InputValue("status".into(), meant.into());
        return Ok(Some(message!["no record that matches passes the filters; did you mean `", status, "`?"]));
    }
    Ok(None)
}

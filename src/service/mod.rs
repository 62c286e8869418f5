//! Every operation once. A front end parses its request, calls a method of [`Service`], and renders the answer.
//!
//! Requests and answers are plain data. Nothing here prints, or knows a front end's flags or wording: notes
//! and errors are [`Message`]s, whose advice each front end puts in its own terms. Calls block on files and
//! locks, so an async front end makes them on a blocking thread. Everything leaves through the [`gate`].

mod auto_keep;
mod blame;
mod browse;
mod check;
mod cite;
mod decide;
mod filters;
mod friction;
mod gate;
mod keep;
mod notes;
mod query;
mod reports;
mod rules;
mod scope;
mod search;
mod secrets;
mod show;
mod sources;
mod status;
mod sync;
pub mod worker;
mod write;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub use crate::error::{Advice, Error, ErrorKind, Message};
pub use crate::insights::rules::Draft;
pub use blame::BlameRequest;
pub use browse::{Facets, QueueRequest, SessionsRequest};
pub use check::{CheckReport, CheckRequest, Found};
pub use decide::Seen;
pub use friction::FrictionRequest;
pub use gate::Answer;
pub use keep::KeepRequest;
pub use query::{Cut, Event, Gathering, QueryRequest, Sink, Sql};
pub use reports::{SaveRequest, SavedReport};
pub use rules::Objection;
pub use scope::{Scope, Settings};
pub use search::{Hits, SearchRequest};
pub use show::Shown;
pub use sources::SourceRow;
pub use status::{AgentCount, KindCount, Status};
pub use sync::Indexed;

use crate::cache::{self, Cache, Freshness, Observer, Snapshot};
use crate::records::KINDS;
use crate::workspace::Workspace;
use gate::Maskable;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Hears of a sync's progress, from whichever thread runs it.
pub type SharedObserver = &'static (dyn Observer + Sync + RefUnwindSafe);

/// The operations on one scope. It holds nothing open between calls, so threads can share it or clone it.
#[derive(Clone)]
pub struct Service {
    settings: Settings,
    workspace: Workspace,
    observer: SharedObserver,
    /// Located on first use, because writing a record must not depend on there being a place for a cache.
    cache: Arc<OnceLock<Cache>>,
}

const _: () = {
    const fn is_shareable<T: Clone + Send + Sync>() {}
    is_shareable::<Service>();
};

impl Service {
    pub fn open(settings: Settings, observer: SharedObserver) -> Result<Self> {
        Ok(Self { workspace: settings.scope.workspace()?, settings, observer, cache: Arc::default() })
    }

    /// Finds the cache's place now. A long-lived front end calls this to fail at its start, if it is to fail.
    pub fn locate_cache(&self) -> Result<&Path> {
        Ok(self.cache()?.path())
    }

    /// The same service, bringing the cache up to date before each answer whatever its settings said.
    pub fn always_syncing(mut self) -> Self {
        self.settings.no_sync = false;
        self
    }

    /// The same service, answering from the cache as it is. This is for the later parts of one answer.
    pub fn without_syncing(&self) -> Self {
        Self { settings: Settings { no_sync: true, ..self.settings.clone() }, ..self.clone() }
    }

    /// The same service, leaving secrets as they are.
    pub fn unmasked(mut self) -> Self {
        self.settings.masks_secrets = false;
        self
    }

    /// The workspace's folder. The global scope has none.
    pub fn root(&self) -> Option<&Path> {
        (!self.is_global()).then(|| self.workspace.root())
    }

    pub fn masks_secrets(&self) -> bool {
        self.settings.masks_secrets
    }

    pub fn is_global(&self) -> bool {
        self.workspace.is_global()
    }

    /// Starts to watch for changes to the files.
    #[cfg(feature = "cli")]
    pub fn watch(&self, polling: bool) -> Result<cache::watch::Watcher<'_>> {
        Ok(cache::watch::Watcher::start(self.cache()?, self.rule_source().files(), polling, self.observer))
    }

    fn cache(&self) -> Result<&Cache> {
        if let Some(cache) = self.cache.get() {
            return Ok(cache);
        }
        let located = self.locate(self.observer)?;
        Ok(self.cache.get_or_init(|| located))
    }

    fn locate(&self, observer: &dyn Observer) -> anyhow::Result<Cache> {
        Cache::locate(self.workspace.clone(), KINDS, self.settings.cache.as_ref().map(Path::new), observer)
    }

    fn freshness(&self) -> Freshness {
        if self.settings.no_sync { Freshness::Stale } else { Freshness::Synced }
    }

    /// Answers from one snapshot, with the notes that hold for any answer from it.
    fn answer<T: Maskable>(&self, read: impl Fn(&Snapshot) -> anyhow::Result<T>) -> Result<Answer<T>> {
        self.answer_or_explain(read, |_| false)
    }

    /// The same, with a note on what was looked at if `is_empty` says that the answer is.
    fn answer_or_explain<T: Maskable>(
        &self,
        read: impl Fn(&Snapshot) -> anyhow::Result<T>,
        is_empty: impl Fn(&T) -> bool,
    ) -> Result<Answer<T>> {
        self.read(self.freshness(), |snapshot| {
            let (mut notes, value) = (notes::caveats(snapshot)?, read(snapshot)?);
            notes.extend(notes::if_empty(snapshot, is_empty(&value))?);
            Ok(Answer::new(value, notes, &snapshot.masker))
        })
    }

    /// Runs `read` on one snapshot, after keeping any transcripts that a sync is to keep.
    fn read<T>(&self, freshness: Freshness, mut read: impl FnMut(&Snapshot) -> anyhow::Result<T>) -> Result<T> {
        let read = |snapshot: &Snapshot| {
            if freshness != Freshness::Stale {
                self.keep_automatically(snapshot);
            }
            read(snapshot)
        };
        self.read_without_keeping(freshness, read).map_err(|error| self.gate_error(error))
    }

    /// Runs `read` on one snapshot. If it fails as on a damaged cache, and a check confirms the damage, the
    /// cache is rebuilt and `read` runs once more.
    fn read_without_keeping<T>(
        &self,
        freshness: Freshness,
        mut read: impl FnMut(&Snapshot) -> anyhow::Result<T>,
    ) -> Result<T> {
        let cache = self.cache()?;
        let ready = |snapshot: anyhow::Result<Snapshot>| {
            self.observer.finished();
            snapshot.map(|mut snapshot| {
                snapshot.masker = self.masker();
                snapshot
            })
        };
        let mut run = |snapshot: &Snapshot| {
            let _functions = crate::search::register(snapshot, self.rule_source())?;
            read(snapshot)
        };
        let snapshot = ready(cache.snapshot(freshness, self.observer))?;
        let error = match run(&snapshot) {
            Err(error) if cache::suggests_damage(&error) => error,
            result => return Ok(result?),
        };
        if !cache::is_damage_confirmed(&error, &snapshot.connection) {
            let said = Error::of(&error);
            return Err(Error::invalid(format!(
                "SQLite cannot run this query: it says \"{said}\", but the cache is sound"
            )));
        }
        drop(snapshot);
        let damaged = |error: anyhow::Error| Error { kind: ErrorKind::Damaged, ..Error::of(&error) };
        let healed = ready(cache.heal(&error, self.observer)).map_err(damaged)?;
        run(&healed).map_err(|error| if cache::suggests_damage(&error) { damaged(error) } else { error.into() })
    }

    /// The cache as it is, if there is one and no sync is writing it. This never waits.
    fn peek(&self) -> Option<Snapshot> {
        self.locate(&()).ok()?.peek()
    }
}

impl fmt::Debug for Service {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Service").field("settings", &self.settings).finish_non_exhaustive()
    }
}

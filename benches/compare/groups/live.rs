//! Queries while an agent is writing: in a huge session, among many, with many forks, and with a crowd of readers.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::generate::{Transcript, live, scaled};
use crate::measure::{self, QUICK, agree, race};
use crate::obs::{Obs, rows};
use crate::{Bench, table};

const USUAL_BYTES: usize = 1_000_000;
const READERS: usize = 8;
const LINES_IN_A_CROWD: u32 = 20;
const BETWEEN_LINES: Duration = Duration::from_millis(250);

pub fn run(bench: &Bench) -> Result<()> {
    let [megabytes, sessions, forks] = [300, 50_000, 200].map(|count| scaled(count, bench.scale));
    let scenes = [
        Scene::new(bench, "live-long", format!("a session of {megabytes} MB"), megabytes * 1_000_000, |_, _| Ok(()))?,
        Scene::new(bench, "live-many", format!("one of {sessions} sessions"), USUAL_BYTES, |root, _| {
            live::short_sessions(root, sessions)
        })?,
        Scene::new(bench, "live-forks", format!("a session with {forks} forks"), USUAL_BYTES, |root, session| {
            live::forks(root, session, forks)
        })?,
    ];
    measure::wait_for_disk()?;
    table::start_targets("A query after one appended line");
    scenes.iter().try_for_each(Scene::append)?;
    let columns = ["Appended to", "Median query", "Slowest", "Median with no writer", "Said \"waiting\""];
    table::start(&format!("Four lines a second, and {READERS} readers that never pause"), &columns);
    scenes.iter().try_for_each(Scene::crowd)
}

struct Scene {
    obs: Obs,
    name: String,
    session: Transcript,
    /// How many prompts have been appended.
    appended: AtomicU64,
}

/// One reader's query.
struct Query {
    time: Duration,
    has_waited: bool,
}

impl Scene {
    fn new(
        bench: &Bench,
        folder: &str,
        name: String,
        bytes: usize,
        add_others: impl FnOnce(&Path, &Transcript) -> Result<()>,
    ) -> Result<Self> {
        let obs = Obs::in_empty_folder(&bench.binary, &bench.folder.join(folder))?;
        eprintln!("generating {}", obs.workspace.display());
        let session = live::session(&obs.transcripts(), bytes)?;
        add_others(&obs.transcripts(), &session)?;
        obs.json(&["source", "add", "transcript", &obs.transcripts().to_string_lossy()]).run()?;
        obs.index().run()?;
        Ok(Self { obs, name, session, appended: AtomicU64::new(0) })
    }

    fn append_prompt(&self) -> Result<()> {
        self.session.append_prompt(self.appended.load(Ordering::SeqCst))?;
        self.appended.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    fn sql(&self) -> String {
        let id = &self.session.id;
        format!("SELECT user_messages AS prompts FROM sessions WHERE session_id = '{id}'")
    }

    fn prompts(&self) -> Result<u64> {
        self.obs.rows(&["query", &self.sql()])?[0]["prompts"].as_u64().context("the session has no prompts")
    }

    fn append(&self) -> Result<()> {
        // The session that ends first keeps the rows that forks share, so this line hands those over, once.
        self.append_prompt()?;
        let before = self.prompts()?;
        let query = self.obs.json(&["query", &self.sql()]).after(|| self.append_prompt());
        let [ours, idle] = race(QUICK, [query, self.obs.index()])?;
        agree("the appended prompts", rows(&ours.output)?, vec![json!({"prompts": before + QUICK as u64})])?;
        table::ratio(&format!("Appended to {}", self.name), &ours, "the idle sync", &idle, 3.0);
        Ok(())
    }

    fn crowd(&self) -> Result<()> {
        let busy = self.read_while(|| {
            (0..LINES_IN_A_CROWD).try_for_each(|_| self.append_prompt().map(|()| thread::sleep(BETWEEN_LINES)))
        })?;
        let idle = self.read_while(|| {
            thread::sleep(BETWEEN_LINES * LINES_IN_A_CROWD / 2);
            Ok(())
        })?;
        let [median, slowest, idle_median] =
            [&busy[busy.len() / 2], &busy[busy.len() - 1], &idle[idle.len() / 2]].map(|query| table::time(query.time));
        let waited = format!("{} of {}", busy.iter().filter(|query| query.has_waited).count(), busy.len());
        table::row(&[&self.name, &median, &slowest, &idle_median, &waited]);
        Ok(())
    }

    /// The queries that the readers make in the meantime, the quickest first.
    fn read_while(&self, act: impl FnOnce() -> Result<()>) -> Result<Vec<Query>> {
        let generated = self.prompts()? - self.appended.load(Ordering::SeqCst);
        let is_over = AtomicBool::new(false);
        let read = || {
            let rounds = (0..).take_while(|round| *round == 0 || !is_over.load(Ordering::SeqCst));
            rounds.map(|_| self.query(generated)).collect::<Result<Vec<_>>>()
        };
        let mut queries = Vec::new();
        thread::scope(|scope| {
            let readers = [(); READERS].map(|()| scope.spawn(read));
            let acted = act();
            is_over.store(true, Ordering::SeqCst);
            for reader in readers {
                queries.extend(reader.join().ok().context("a reader panicked")??);
            }
            acted
        })?;
        queries.sort_by_key(|query| query.time);
        Ok(queries)
    }

    fn query(&self, generated: u64) -> Result<Query> {
        let (written, start) = (generated + self.appended.load(Ordering::SeqCst), Instant::now());
        let ended = self.obs.command(&["query", &self.sql(), "--format", "json"]).output()?;
        let (time, said) = (start.elapsed(), String::from_utf8_lossy(&ended.stderr));
        ensure!(ended.status.success(), "a reader failed: {said}");
        let seen = rows(str::from_utf8(&ended.stdout)?)?[0]["prompts"].as_u64();
        ensure!(seen >= Some(written), "a reader saw {seen:?} prompts, and {written} were written before it started");
        Ok(Query { time, has_waited: said.contains("waiting") })
    }
}

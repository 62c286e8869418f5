//! The fold on rows that are made in memory: cases with known answers, and "resumed at any cut equals one pass".

use std::collections::BTreeMap;

use anyhow::Result;
use fastrand::Rng;

use super::numbered::Numbered;
use super::*;
use crate::agents::{self, BEFORE_ITS_LINE, Fact, Failure, MAY_BE_A_PROMPT, PassageKind};
use crate::checks::correction::Signs;
use crate::formats::shell;

/// A session that is being written. Each row is on a line of its own, unless [`Session::same_line`] says otherwise.
#[derive(Default)]
struct Session {
    files: Vec<FileRows>,
    texts: Vec<Texts>,
    /// The file that is being written, and the time there.
    file: usize,
    time: Option<i64>,
    is_copy: bool,
    is_same_line: bool,
}

impl Source for Session {
    fn texts(&self, passage: i64) -> Result<Texts> {
        Ok(self.texts[passage as usize].clone())
    }

    fn signature(&self, result: i64) -> Result<String> {
        Ok(self.texts[result as usize].text.clone())
    }

    fn folder(&self, key: &str) -> Result<ResolvedFolder> {
        let cwd = if key.starts_with('/') { Some(key.to_owned()) } else { None };
        Ok(ResolvedFolder { top: cwd.clone(), cwd })
    }
}

impl Session {
    /// The first `main_files` of its files are the main conversation's.
    fn new(files: usize, main_files: usize) -> Self {
        let file = |index| FileRows { is_sub_agent: index >= main_files, end: 1, ..FileRows::default() };
        Self { files: (0..files).map(file).collect(), time: Some(0), ..Self::default() }
    }

    fn at(&mut self, file: usize, second: i64) -> &mut Self {
        (self.file, self.time) = (file, Some(second));
        self
    }

    fn same_line(&mut self) -> &mut Self {
        self.is_same_line = true;
        self
    }

    fn line(&mut self) -> u32 {
        let file = &mut self.files[self.file];
        if !std::mem::take(&mut self.is_same_line) || file.end == 1 {
            file.end += 1;
        }
        file.end - 1
    }

    fn id(&mut self, text: &str) -> i64 {
        self.texts.push(Texts { text: text.into(), command: Some(text.into()) });
        self.texts.len() as i64 - 1
    }

    fn say(&mut self, kind: PassageKind, text: &str) -> &mut Passage {
        let (id, line, file) = (self.id(text), self.line(), &mut self.files[self.file]);
        file.passages.push(Passage {
            id,
            kind,
            line,
            position: file.passages.last().map_or(0, |last| last.position) + i64::from(kind.is_message()),
            time: self.time,
            is_copy: self.is_copy,
            is_superseded: false,
            is_main: !file.is_sub_agent,
            call_id: None,
            failure: None,
            seconds: None,
            signs: Signs::default(),
            tool: None,
            cwd: None,
            shell: None,
        });
        file.passages.last_mut().unwrap()
    }

    fn call(&mut self, id: &str, command: &str) -> &mut Passage {
        let call = self.say(PassageKind::Call, command);
        (call.call_id, call.tool) = (Some(id.into()), Some("Bash".into()));
        call.shell = Some(Box::new(ShellLine::of(&shell::split(command))));
        call
    }

    fn result(&mut self, id: &str, output: &str, failure: Option<Failure>) -> &mut Passage {
        let result = self.say(PassageKind::Result, output);
        (result.call_id, result.failure) = (Some(id.into()), failure);
        result
    }

    fn event(&mut self, fact: Fact, value: &str, call_id: Option<&str>) -> &mut Self {
        let (id, line, time, is_copy) = (self.id(""), self.line(), self.time, self.is_copy);
        let (value, call_id) = (value.to_owned(), call_id.map(str::to_owned));
        self.files[self.file].events.push(Event { id, fact, value, line, time, is_copy, call_id });
        self
    }

    fn request(&mut self, dollars: f64) -> &mut Request {
        let (line, file) = (self.line(), &mut self.files[self.file]);
        let agent_id = if file.is_sub_agent { Some(format!("agent{}", self.file)) } else { None };
        let (time, tokens, cost) = (self.time, [Some(1); 4], Some(dollars));
        file.requests.push(Request { line, time, tokens, cost, agent_id, ..Request::default() });
        file.requests.last_mut().unwrap()
    }

    fn fold(&self) -> Fold {
        Fold::of(&self.files, agent(), self).unwrap()
    }
}

fn agent() -> &'static dyn agents::Agent {
    agents::named("claude").unwrap()
}

fn each<T, U>(list: &Numbered<T>, field: impl Fn(&T) -> U) -> Vec<U> {
    list.fresh().map(|(_, item)| field(item)).collect()
}

#[test]
fn a_sub_agent_works_in_the_turn_and_on_the_branch_of_its_time() {
    let mut session = Session::new(2, 1);
    session.request(0.5);
    session.event(Fact::Branch, "cart", None).same_line().say(PassageKind::Prompt, "one");
    session.at(0, 20).event(Fact::Branch, "main", None).same_line().say(PassageKind::Prompt, "two");
    session.at(1, 10).request(1.0);
    session.at(1, 30).request(2.0);
    session.call("c", "ls");
    let fold = session.fold();
    let turns = each(&fold.turns.ended, |turn| (turn.usage.cost(), turn.branch.clone().unwrap(), turn.tool_calls));
    assert_eq!(turns, [(Some(1.0), "cart".into(), 0), (Some(2.0), "main".into(), 1)]);
    assert_eq!(each(&fold.calls.all, |call| (call.turn, call.branch.clone())), [(Some(2), Some("main".into()))]);
    let stretches = each(&fold.turns.stretches, |stretch| (stretch.file, stretch.line, stretch.turn.unwrap()));
    assert_eq!(stretches, [(0, 1, 0), (0, 2, 1), (1, 1, 1), (0, 3, 2), (1, 2, 2)]);
}

#[test]
fn a_sub_agent_without_times_is_in_no_turn() {
    let mut session = Session::new(2, 1);
    session.time = None;
    session.say(PassageKind::Prompt, "one");
    session.file = 1;
    session.call("c", "ls");
    assert_eq!(each(&session.fold().calls.all, |call| call.turn), [None]);
}

#[test]
fn a_result_answers_the_latest_call_with_its_id() {
    let mut session = Session::new(1, 1);
    let unanswered = session.call("c", "sleep 9").id;
    let (first, other) = (session.call("c", "make").id, session.call("d", "ls").id);
    let listing = session.at(0, 2).result("d", "a.rs", None).id;
    let error = session.at(0, 5).result("c", "no rule", Some(Failure::Error)).id;
    let fold = session.fold();
    let calls = each(&fold.calls.all, |call| (call.id, call.result, call.seconds));
    assert_eq!(calls, [(unanswered, None, None), (first, Some(error), Some(5.0)), (other, Some(listing), Some(2.0))]);
    assert_eq!(each(&fold.calls.failures, |failure| (failure.result, failure.call)), [(error, Some(first))]);
}

#[test]
fn only_a_write_that_worked_is_an_edit() {
    let mut session = Session::new(1, 1);
    session.event(Fact::Cwd, "/ferry", None);
    for (id, failure) in [("worked", None), ("failed", Some(Failure::Error)), ("refused", Some(Failure::Hook))] {
        session.call(id, "");
        session.same_line().event(Fact::Write, &format!("/ferry/{id}"), Some(id)).result(id, "", failure);
    }
    session.call("unanswered", "");
    session.same_line().event(Fact::Write, "unanswered", Some("unanswered"));
    session.call("replaced", "").is_superseded = true;
    session.same_line().event(Fact::Write, "replaced", Some("replaced")).result("replaced", "", None);
    let fold = session.fold();
    let uses = each(&fold.calls.file_uses, |used| (used.file.clone(), used.is_edit));
    assert_eq!(uses, [("worked".into(), true), ("unanswered".into(), false)]);
    assert_eq!(fold.tally.errors, 1);
}

#[test]
fn a_command_runs_where_its_thread_its_call_and_its_line_lead() {
    let mut session = Session::new(1, 1);
    session.event(Fact::Cwd, "/ferry", None).call("a", "ls");
    session.event(Fact::WorkingFolder, "/ferry/web", None).call("b", "ls").cwd = Some("src".into());
    session.call("c", "cd ../api && make; cd $SOMEWHERE; ls");
    let folders = each(&session.fold().calls.all, |call| (call.cwd.clone().unwrap(), call.command_folders.clone()));
    let [web, api] = ["/ferry/web", "/ferry/api"].map(|folder| Some(folder.to_owned()));
    let of_line = Some(vec![web, api.clone(), api, None]);
    assert_eq!(folders, [("/ferry".into(), None), ("/ferry/web/src".into(), None), ("/ferry/web".into(), of_line)]);
}

#[test]
fn a_switch_of_branch_holds_until_the_file_names_another() {
    let mut session = Session::new(1, 1);
    session.event(Fact::Cwd, "/ferry", None).event(Fact::Branch, "main", None);
    for (command, failure) in [
        ("git switch -c failed", Some(Failure::Error)),
        ("cd ../tram && git switch elsewhere", None),
        ("git checkout README.md", None),
        ("git checkout -b cart origin/main", None),
        ("ls", None),
    ] {
        session.call(command, command);
        session.result(command, "", failure);
    }
    assert_eq!(session.fold().last_branch(), Some("cart"));
    session.event(Fact::Branch, "pier", None).call("last", "ls");
    let branches = each(&session.fold().calls.all, |call| call.branch.clone().unwrap());
    assert_eq!(branches, ["main", "main", "main", "main", "cart", "pier"]);
}

#[test]
fn a_lost_prompt_opens_a_turn_only_if_the_agent_answers_it() {
    let prompts = |write: fn(&mut Session)| {
        let mut session = Session::new(1, 1);
        session.say(PassageKind::Prompt, "one");
        write(&mut session);
        session.say(PassageKind::Reply, "answer");
        each(&session.fold().turns.ended, |turn| turn.opening.prompt.is_some())
    };
    fn replied(session: &mut Session) -> &mut Session {
        session.say(PassageKind::Reply, "done");
        session
    }
    assert_eq!(prompts(|session| _ = replied(session).event(Fact::Damage, MAY_BE_A_PROMPT, None)), [true, false]);
    assert_eq!(prompts(|session| _ = replied(session).event(Fact::Damage, "", None)), [true]);
    // The damaged line is the other record of a prompt that was read.
    assert_eq!(prompts(|session| _ = session.event(Fact::Damage, MAY_BE_A_PROMPT, None)), [true]);
    let written_again = |session: &mut Session| {
        replied(session).event(Fact::Damage, MAY_BE_A_PROMPT, None).say(PassageKind::Prompt, "two");
    };
    assert_eq!(prompts(written_again), [true, true]);
}

#[test]
fn a_sum_lacks_the_sub_agent_whose_requests_are_missing() {
    let mut session = Session::new(2, 1);
    session.request(1.0);
    session.call("task", "");
    session.event(Fact::SubAgent, "agent1", Some("task")).result("task", "", None);
    assert!(session.fold().usage.total().lacks_tokens);
    session.at(1, 0).request(1.0);
    assert!(!session.fold().usage.total().lacks_tokens);
}

#[test]
fn a_sum_lacks_the_input_that_no_closing_total_has_given() {
    let mut session = Session::new(1, 1);
    session.request(1.0).tokens = [None, None, None, Some(9)];
    assert!(session.fold().usage.total().lacks_tokens);
    session.request(1.0).is_sum = true;
    assert!(!session.fold().usage.total().lacks_tokens);
}

#[test]
fn commits_and_pull_requests_come_from_the_commands_that_make_them() {
    let mut session = Session::new(1, 1);
    let url = "https://example.org/acme/ferry/pull/12";
    for (command, output, failure) in [
        ("git commit -m 'Load berths'", "[cart 1a2b3c4] Load berths", None),
        ("git commit -qm \"$(cat <<'EOF'\nName piers\n\nWhy.\nEOF\n)\"", "", None),
        ("git commit -m Refused", "", Some(Failure::Hook)),
        ("git commit --dry-run", "", None),
        ("cat old.log", "[main 9f9f9f9] Not ours", None),
        ("gh pr view 12", url, None),
        ("gh pr create --title 'Berths'", url, None),
    ] {
        session.call(command, command);
        session.result(command, output, failure);
    }
    let fold = session.event(Fact::PullRequest, url, None).fold();
    let commits = each(&fold.shipped.commits, |commit| (commit.sha.clone(), commit.subject.clone().unwrap()));
    assert_eq!(commits, [(Some("1a2b3c4".into()), "Load berths".into()), (None, "Name piers".into())]);
    assert_eq!(each(&fold.shipped.pull_requests, |request| request.title.clone()), [Some("Berths".into())]);
}

#[test]
fn a_commit_knows_its_folder_and_whether_the_session_made_that_repository() {
    let mut session = Session::new(1, 1);
    for command in [
        "git -C /srv/shop commit -m Own",
        "cd /tmp && git init -b main trial",
        "git -C /tmp/trial cherry-pick 1a2b3c4",
        "cd /tmp/other && git init -b main && git commit -m Trial",
    ] {
        session.call(command, command);
        session.result(command, "", None);
    }
    let spell = |it: &Commit| format!("{} {} {}", it.command, it.cwd.as_deref().unwrap(), it.is_in_new_repository);
    let commits = each(&session.fold().shipped.commits, spell);
    assert_eq!(commits, ["commit /srv/shop false", "cherry-pick /tmp/trial true", "commit /tmp/other true"]);
}

#[test]
fn a_compaction_takes_the_summary_that_follows_it() {
    let mut session = Session::new(1, 1);
    session.event(Fact::Compaction, "900", None).event(Fact::Compaction, "", None);
    let summaries = [(); 2].map(|()| Some(session.say(PassageKind::Compaction, "so far").id));
    let compactions = each(&session.fold().compactions.all, |found| (found.tokens_before, found.summary));
    assert_eq!(compactions, [(Some(900), None), (None, summaries[0]), (None, summaries[1])]);
}

/// Adds a row of any kind to any file. Most rows of a call follow it closely, and most clocks agree.
fn grow(session: &mut Session, random: &mut Rng, now: &mut i64) {
    *now += *random.choice(&[0, 0, 1, 1, 1, 7, 1000]).unwrap();
    if random.u8(..4) == 0 {
        session.file = if random.bool() { 0 } else { random.usize(..session.files.len()) };
    }
    session.time = match random.u8(..60) {
        0 => None,
        1 => Some(*now - random.i64(..=*now).max(0)),
        _ => Some(*now),
    };
    (session.is_copy, session.is_same_line) = (random.u8(..12) == 0, random.u8(..4) == 0);
    let calls = session.files[session.file].passages.iter().filter(|passage| passage.kind == PassageKind::Call).count();
    let back = if random.u8(..30) == 0 { random.usize(..=calls) } else { random.usize(..2).min(calls) };
    let (new_call, call) = (format!("c{}", calls + 1), format!("c{}", calls - back));
    let mut pick = |words: &[&'static str]| *random.choice(words).unwrap();
    let (word, path) = (pick(&["a", "b", "c"]), pick(&["a.rs", "./a.rs", "/ferry/a.rs", "/tram/b.rs"]));
    let folder = pick(&["/ferry", "/ferry", "/ferry/web", "unknown"]);
    let command = pick(&["make", "make", "cd web && npm test", "git commit -m x", "gh pr create", "git switch x"]);
    let output = pick(&["no rule", "no rule", "[main 1a2b3c4] x", "https://example.org/a/b/pull/1"]);
    let failures = [None, None, None, Some(Failure::Error), Some(Failure::Error), Some(Failure::Rejection)];
    let failure = random.choice(failures.into_iter().chain([Some(Failure::Cancellation)]).collect::<Vec<_>>()).unwrap();
    let signs = Signs(random.u16(..) & random.u16(..) & random.u16(..));
    let is_superseded = session.is_copy && random.bool();
    match random.u8(..40) {
        0..4 => session.say(PassageKind::Prompt, word).signs = signs,
        4..8 => session.say(PassageKind::Reply, word).signs = signs,
        8..15 => session.call(if back > 1 { &call } else { &new_call }, command).is_superseded = is_superseded,
        15..22 => session.result(&call, output, failure).is_superseded = is_superseded,
        22..26 => session.request(0.25).is_lower_bound = random.u8(..20) == 0,
        26..28 => _ = session.event(Fact::Write, path, Some(&call)),
        28 => _ = session.event(if random.bool() { Fact::Read } else { Fact::Skill }, path, Some(&call)),
        29 => _ = session.event(if random.bool() { Fact::ActiveSkill } else { Fact::PullRequest }, word, None),
        30 => _ = session.event(Fact::Interrupt, if random.bool() { BEFORE_ITS_LINE } else { "" }, None),
        31 => _ = session.event(Fact::Checkpoint, word, None),
        32 => _ = session.event(if random.bool() { Fact::Branch } else { Fact::Model }, word, None),
        33 => _ = session.event(*random.choice(&[Fact::Cwd, Fact::WorkingFolder, Fact::Moved]).unwrap(), folder, None),
        34 => _ = session.event(Fact::SubAgent, &format!("agent{}", random.u8(..4)), Some(&call)),
        35 => _ = session.event(Fact::Compaction, "900", None),
        36 => _ = session.say(*random.choice(&[PassageKind::Compaction, PassageKind::Title]).unwrap(), word),
        37 => _ = session.event(Fact::Damage, MAY_BE_A_PROMPT, None),
        38 => session.say(PassageKind::Thinking, word).is_main = false,
        _ => {
            let (id, line) = (session.id(""), session.line());
            let target = if random.bool() { Some(path.to_owned()) } else { None };
            session.files[session.file].diffs.push(Diff { id, line, call_id: Some(call), target });
        }
    }
}

/// A file's rows on some lines.
fn slice(file: &FileRows, lines: std::ops::Range<u32>) -> FileRows {
    use super::input::on_lines;
    FileRows {
        is_sub_agent: file.is_sub_agent,
        passages: file.passages_on(&lines).to_vec(),
        events: on_lines(&file.events, &lines, |event| event.line).to_vec(),
        requests: on_lines(&file.requests, &lines, |request| request.line).to_vec(),
        diffs: on_lines(&file.diffs, &lines, |diff| diff.line).to_vec(),
        end: lines.end,
    }
}

/// What a cache would hold of a session.
#[derive(Debug, Default, PartialEq)]
struct Tables(BTreeMap<&'static str, Vec<String>>);

impl Tables {
    fn store(&mut self, fold: &Fold) {
        self.update("turns", &fold.turns.ended);
        self.update("stretches", &fold.turns.stretches);
        self.update("calls", &fold.calls.all);
        self.update("failures", &fold.calls.failures);
        self.update("file uses", &fold.calls.file_uses);
        self.update("commits", &fold.shipped.commits);
        self.update("pull requests", &fold.shipped.pull_requests);
        self.update("compactions", &fold.compactions.all);
        self.update("friction", &fold.friction.events);
        self.update("skill uses", &fold.friction.uses);
        let Fold { home, tally, spans, usage, turns, .. } = fold;
        let files: Vec<_> =
            fold.files.iter().map(|file| (file.own_positions, file.first_prompt, file.titles, &file.setting)).collect();
        self.0.insert("totals", vec![format!("{:?}", (home, tally, spans, usage, &turns.rewinds, files))]);
    }

    fn update<T: std::fmt::Debug>(&mut self, name: &'static str, list: &Numbered<T>) {
        let rows = self.0.entry(name).or_default();
        assert!(rows.len() >= list.stored());
        rows.truncate(list.stored());
        rows.extend(list.fresh().map(|(_, item)| format!("{item:?}")));
    }
}

/// One sync: goes on from the checkpoint if it can, moves that to a random cut, and stores the fold. Returns whether
/// it could go on.
fn sync(session: &Session, checkpoint: &mut Option<Vec<u8>>, tables: &mut Tables, random: &mut Rng) -> bool {
    let mut fold: Fold = checkpoint.as_ref().map(|saved| postcard::from_bytes(saved).unwrap()).unwrap_or_default();
    let start = |index: usize| fold.files.get(index).map_or(0, |file| file.line);
    let rows: Vec<_> =
        session.files.iter().enumerate().map(|(index, file)| slice(file, start(index)..file.end)).collect();
    let Some(plan) = fold.plan(&rows, session).unwrap() else {
        assert!(checkpoint.take().is_some(), "a fold from the start is never refused");
        sync(session, checkpoint, tables, random);
        return false;
    };
    let has_resumed = checkpoint.is_some();
    let mut reached = plan.start();
    if let Some(cut) = plan.cut(random.usize(..=plan.end().steps)) {
        fold.advance(&plan, (&reached, &cut), agent(), session).unwrap();
        (*checkpoint, reached) = (Some(postcard::to_stdvec(&fold).unwrap()), cut);
    }
    fold.advance(&plan, (&reached, &plan.end()), agent(), session).unwrap();
    fold.finish();
    tables.store(&fold);
    has_resumed
}

#[test]
fn resumed_at_any_cut_equals_one_pass() {
    let config = crate::property::config(2000);
    let proptest::test_runner::RngSeed::Fixed(seed) = config.rng_seed else { unreachable!("the seed is fixed") };
    let (mut syncs, mut resumed) = (0, 0);
    for case in 0..config.cases {
        let mut random = Rng::with_seed(seed << 32 | u64::from(case));
        let mut session = Session::new(random.usize(1..5), random.usize(1..3));
        let (mut checkpoint, mut tables, mut now) = (None, Tables::default(), 0);
        for _ in 0..random.u8(2..6) {
            // A line is written whole, so no sync sees a part of one.
            session.files.iter_mut().for_each(|file| file.end += 1);
            (0..random.u8(1..25)).for_each(|_| grow(&mut session, &mut random, &mut now));
            resumed += u32::from(sync(&session, &mut checkpoint, &mut tables, &mut random));
            syncs += 1;
            let mut at_once = Tables::default();
            at_once.store(&session.fold());
            assert_eq!(tables, at_once, "case {case}");
        }
    }
    assert!(resumed > syncs / 4, "only {resumed} of {syncs} syncs went on from a checkpoint");
}

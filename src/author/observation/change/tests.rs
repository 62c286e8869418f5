//! Every other byte survives every change, in logs and notes put together from messy pieces.

use fastrand::Rng;

use super::*;

const ROUNDS: u64 = 600;

/// Lines that a change may rewrite. `{}` is a remark that shares the line, and has to stay.
const LOG_STATUSES: &[&str] = &[
    "**Status:** OPEN",
    "**Status:** OPEN  ",
    "**Status**: open",
    "- **Status:** OPEN",
    "**Status: OPEN**",
    "**Status:**\nOPEN",
    "**Status:** OPEN — {}",
    "**Status:** PARTIALLY ACTIONED — {}",
    "**Status:** OPEN | **Area:** {}",
    "**Status:** DECLINED — old · **Owner:** {}",
    "**Status:** ACTIONED (2026-03-05) — old **Skill:** {}",
    "**Type:** {} | **Status:** OPEN",
    "**Status:** ACTIONED — old (2026-03-05) <!-- {} -->",
    "**Status:** PARKED\n**Parked until:** release 3",
    "**Status:** OPEN\n**Reference file:** `old.md`",
    "",
];
const HEADER_STATUSES: &[&str] = &[
    "status: open",
    "status: open  # {}",
    "Status: \"open\"",
    "status:\n  open",
    "status: declined\nresolved: 2026-03-05 # {}\nresolution: old",
    "status: declined\nresolution: >\n  old\n\n  old",
    "status: declined\nresolution: \"old\n  old\"",
    "status: parked\nparked_until: release 3",
    "status: open\nresolved:\nreference:\n  - old",
    "",
];
/// Lines that no change may touch.
const LOG_LINES: &[&str] = &[
    "The review {} twice.",
    "and {} too",
    "- {}",
    "  {}\t",
    "> {}",
    "",
    "---",
    "**Issue:** {}",
    "**Session context:** {}\n{}",
    "```\n**Status:** OPEN {}\n```",
    "<!-- {} -->",
    "## {}",
    "锁 {} é",
];
const HEADER_LINES: &[&str] =
    &["a stray {}", "# {}", "", "{}: a: b", "{}:\n  - one", "{}: \"quoted\"", "{}: |\n  text"];

struct Sample {
    rng: Rng,
    text: String,
    /// The lines that have to stay whole, and the remarks that have to stay, in order.
    kept_lines: Vec<String>,
    remarks: Vec<String>,
}

impl Sample {
    fn add(&mut self, choices: &[&str], is_kept: bool) {
        for line in self.rng.choice(choices).unwrap().split('\n') {
            let remark = format!("remark{}x", self.remarks.len());
            self.remarks.extend(line.contains("{}").then(|| remark.clone()));
            let line = line.replace("{}", &remark) + "\n";
            self.text += &line;
            self.kept_lines.extend(is_kept.then_some(line));
        }
    }

    fn add_some(&mut self, choices: &[&str]) {
        (0..self.rng.usize(..3)).for_each(|_| self.add(choices, true));
    }

    fn draw(seed: u64, is_log: bool) -> Self {
        let mut sample = Self { rng: Rng::with_seed(seed), text: String::new(), kept_lines: vec![], remarks: vec![] };
        if is_log {
            for number in 1..=2 {
                sample.add(&[&format!("### Observation {number}: {{}}\n")], true);
                sample.add(LOG_STATUSES, false);
                sample.add_some(LOG_LINES);
                sample.add_some(LOG_LINES);
            }
        } else {
            sample.add(&["---\nid: 1\nskill: lint", "---\nid: \"0001\"\ntarget: [a.md]"], true);
            sample.add_some(HEADER_LINES);
            sample.add(HEADER_STATUSES, false);
            sample.add_some(HEADER_LINES);
            sample.add(&["date: 2026-03-02\n---", "---"], true);
            sample.add_some(LOG_LINES);
        }
        sample
    }
}

fn any_change(rng: &mut Rng) -> Change {
    let status = rng.choice(Status::ALL).unwrap();
    let reason = rng.choice(["done", "see #4: \"é\"", "a reason that is long enough to fill a whole line of the log"]);
    Change {
        status: Some(status),
        resolution: reason.filter(|_| status.is_resolved()).map(String::from),
        parked_until: (status == Status::Parked).then(|| "release 4.0".into()),
        reference: rng.bool().then(|| "21aff80".into()),
        rule: None,
    }
}

/// The text after the change, which the first record has to show.
fn apply(change: &Change, name: &str, text: &str) -> Result<String> {
    let first = |text: &str| match name {
        "log.md" => log::parse(text.as_bytes()).entries.remove(0).observation,
        _ => note::parse(name, text.as_bytes()),
    };
    let changed = change.apply(&[&Record::at(name, first(text))], text.as_bytes(), jiff::civil::date(2026, 4, 1))?;
    let text = String::from_utf8(changed.bytes)?;
    let after = first(&text);
    assert_eq!(Some(after.status), change.status, "{text}");
    assert_eq!(after.text("parked_until").as_deref(), change.parked_until.as_deref(), "{text}");
    assert!(change.resolution.is_none() || after.resolution == change.resolution, "{text}");
    Ok(text)
}

#[test]
fn every_other_byte_survives_every_change() {
    for name in ["log.md", "0001-note.md"] {
        let mut refusals = Vec::new();
        for seed in 0..ROUNDS {
            let Sample { mut rng, text, kept_lines, remarks } = Sample::draw(seed, name == "log.md");
            let ending = rng.choice(["\n", "\r\n", "\r"]).unwrap();
            let before = text.replace('\n', ending);
            let changed = (0..2).try_fold(before.clone(), |text, _| apply(&any_change(&mut rng), name, &text));
            let Ok(after) = changed.map_err(|error| refusals.push(format!("{error:#}\n{text}"))) else { continue };

            let story = format!("seed {seed}: {before:?} became {after:?}");
            let mut lines = after.split_inclusive(ending);
            assert!(kept_lines.iter().all(|kept| lines.any(|line| line == kept.replace('\n', ending))), "{story}");
            // An earlier decision quotes its reason as it was read, which can be with a stray line below it.
            let rest: String =
                after.split_inclusive(ending).filter(|line| !line.starts_with("**Earlier decision:")).collect();
            assert!(remarks.iter().all(|remark| rest.matches(remark).count() == 1), "{story}");
            assert!(!after.replace(ending, "").contains(['\r', '\n']), "{story}");
            let second_entry = |text: &str| text.split_once("### Observation 2").map(|(_, rest)| rest.to_owned());
            assert_eq!(second_entry(&after), second_entry(&before), "{story}");
        }
        // Refusing everything would lose nothing either.
        assert!(refusals.len() < ROUNDS as usize / 10, "{} refusals:\n{}", refusals.len(), refusals.join("\n"));
    }
}

fn supersede(name: &str, text: &str) -> Result<String> {
    apply(&Change { status: Some(Status::Superseded), resolution: Some("no".into()), ..Change::default() }, name, text)
}

#[test]
fn only_the_value_of_a_label_is_replaced() {
    for (before, after) in [
        (
            "**Status:** OPEN\nThe tests were skipped.\n- run them",
            "**Status:** NEW\nThe tests were skipped.\n- run them",
        ),
        ("**Status:** OPEN\nseen twice", "**Status:** NEW\n\nseen twice"),
        ("**Status:** OPEN | **Date:** 2026-03-01", "**Status:** NEW | **Date:** 2026-03-01"),
        ("**Date:** 2026-03-01 · **Status:** OPEN  ", "**Date:** 2026-03-01 · **Status:** NEW  "),
        ("**Status:** OPEN <!-- ask Kim -->", "**Status:** NEW <!-- ask Kim -->"),
        ("**Status:** OPEN — seen twice", "**Status:** NEW\n**Status note:** seen twice"),
        ("**Status:** OPEN — seen\ntwice", "**Status:** NEW\n**Status note:** seen\ntwice"),
        ("**Status:** PARKED\n**Parked until:** 4.0\nAsk Kim.", "**Status:** NEW\n\nAsk Kim."),
    ] {
        let [before, after] = [before, after].map(|text| format!("### Observation 1: One\n\n{text}\n"));
        assert_eq!(supersede("log.md", &before).unwrap(), after.replace("NEW", "SUPERSEDED (2026-04-01) — no"));
    }
}

#[test]
fn a_decision_that_is_undone_moves_to_the_end_of_its_entry() {
    let history =
        "**Earlier decision:** Declined on 2026-03-05 and reopened on 2026-04-01. Reason: Rare. Reference: a1";
    let fields = "status: declined\nresolved: 2026-03-05\nresolution: Rare\nreference: a1";
    let labels = "**Status:** DECLINED (2026-03-05) — Rare\n**Reference file:** a1";
    for (name, before, after) in [
        (
            "1-a.md",
            format!("---\nskill: lint\n{fields}\n---\nText"),
            format!("---\nskill: lint\nstatus: open\nresolved:\nresolution:\nreference:\n---\nText\n\n{history}\n"),
        ),
        ("1-a.md", format!("# One\n\n{labels}\n"), format!("# One\n\n**Status:** OPEN\n\n{history}\n")),
        (
            "log.md",
            format!("### Observation 1: One\n\n{labels}\n\nText\n\n---\n\n### Observation 2: Two\n"),
            format!(
                "### Observation 1: One\n\n**Status:** OPEN\n\nText\n\n{history}\n\n---\n\n### Observation 2: Two\n"
            ),
        ),
    ] {
        assert_eq!(apply(&Change { status: Some(Status::Open), ..Change::default() }, name, &before).unwrap(), after);
    }
}

#[test]
fn what_cannot_be_told_apart_is_refused_with_its_line() {
    for (name, fields, cause) in [
        ("log.md", "**Status:** DECLINED — a reason that\nwraps, or a remark", "whether line 3 is part of `status`"),
        ("log.md", "**Status:** DECLINED — rare | Owner: Kim", "line 2 seems to hold another field"),
        (
            "log.md",
            "<<<<<<< HEAD\n**Status:** OPEN\n=======\n**Status:** DECLINED\n>>>>>>> b",
            "line 2 marks a merge conflict",
        ),
        ("1-a.md", "id: 1\nstatus: open\n>>>>>>> b\n---", "line 4 marks a merge conflict"),
        ("1-a.md", "id: 1\nstatus: open\n  ask Kim\n---", "whether line 4 is part of `status`"),
        ("1-a.md", "id: 1\nresolution:\n  # ask Kim\n  old\n---", "whether line 4 is part of `resolution`"),
    ] {
        let top = if name == "log.md" { "### Observation 1: One" } else { "---" };
        let error = format!("{:#}", supersede(name, &format!("{top}\n{fields}\n")).unwrap_err());
        assert!(error.contains(cause), "{error}");
    }
}

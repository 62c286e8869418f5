//! A session's hand-off, as text, Markdown or JSON of at most [`MAX_BYTES`].
//!
//! Each part may take so many shares of room. The share is the largest with which the whole still fits, so a short
//! part leaves its room to the long ones.

use std::borrow::Cow;

use anyhow::{Result, bail};
use serde::Serialize;

use super::prose;
use crate::formats::local_time;
use crate::insights::conversation::brief::{Brief, ChangedFile, Commit, Excerpt, TestRun, Verdict};
use crate::render::{Format, counted, json, one_line, plain};

pub const MAX_BYTES: usize = 8_000;
/// A request that is cut shorter than this says nothing, so it is better to give fewer.
const MIN_REQUEST_BYTES: usize = 130;
/// Limits that hold however much room there is.
const MAX_NAME_BYTES: usize = 200;
const MAX_OUTPUT_BYTES: usize = 1_000;
/// Of a run that did not fail, only the totals at its end are of interest.
const MAX_QUIET_OUTPUT_BYTES: usize = 300;
const GAP: &str = " […] ";

/// A brief that has been cut.
#[derive(Serialize)]
struct Fitted {
    #[serde(flatten)]
    brief: Brief,
    left_out: LeftOut,
}

/// How many items each list has lost.
#[derive(Serialize)]
struct LeftOut {
    requests: usize,
    files: usize,
    commits: usize,
    pull_requests: usize,
}

pub fn document(brief: &Brief, format: Format) -> Result<String> {
    let with_share = |share: usize| {
        let (fitted, mut bytes) = (fit(brief, share), Vec::new());
        match format {
            Format::Table => return Ok(text(&fitted, |block| plain(block).into_owned())),
            Format::Markdown => return Ok(text(&fitted, prose::defused)),
            Format::Json => json::pretty(&mut bytes, &fitted)?,
            Format::Jsonl => json::line(&mut bytes, &fitted)?,
            _ => bail!("a brief comes as text, markdown, json or jsonl"),
        }
        Ok(String::from_utf8(bytes)?)
    };
    let (mut best, mut fits, mut too_large) = (with_share(0)?, 0, MAX_BYTES);
    while too_large - fits > 1 {
        let share = fits.midpoint(too_large);
        match with_share(share)? {
            document if document.len() <= MAX_BYTES => (best, fits) = (document, share),
            _ => too_large = share,
        }
    }
    Ok(best)
}

fn fit(whole: &Brief, share: usize) -> Fitted {
    let name = |text: &str| start(&one_line(text, usize::MAX), MAX_NAME_BYTES.min(share));
    let optional = |text: &Option<String>| text.as_deref().map(name);
    let excerpt = |excerpt: &Option<Excerpt>, room: usize| {
        excerpt.as_ref().map(|it| Excerpt { turn: it.turn, reference: name(&it.reference), text: ends(&it.text, room) })
    };
    let files = whole.files.iter().map(|it| ChangedFile { file: name(&it.file), ..*it });
    let commits = whole.commits.iter().rev().map(|it| Commit {
        sha: optional(&it.sha),
        subject: optional(&it.subject),
        branch: optional(&it.branch),
    });
    let mut commits = within(commits, 3 * share, |it| commit_line(it, whole).len() + 4);
    commits.reverse();
    let brief = Brief {
        session_id: name(&whole.session_id),
        short_id: name(&whole.short_id),
        title: optional(&whole.title),
        project: optional(&whole.project),
        branch: optional(&whole.branch),
        cwd: optional(&whole.cwd),
        agent: optional(&whole.agent),
        ended_at: optional(&whole.ended_at),
        turns: whole.turns,
        interrupted: whole.interrupted,
        requests: requests(&whole.requests, 12 * share),
        plan: excerpt(&whole.plan, 6 * share),
        summary: excerpt(&whole.summary, 6 * share),
        steps: excerpt(&whole.steps, 2 * share),
        files: within(files, 4 * share, |it| it.file.len() + 14),
        commits,
        pull_requests: within(whole.pull_requests.iter().rev().map(|url| name(url)), 2 * share, String::len),
        last_test: whole.last_test.as_ref().map(|run| TestRun {
            reference: name(&run.reference),
            command: name(&run.command),
            output: outcome(
                &run.output,
                if run.verdict == Verdict::Failed {
                    MAX_OUTPUT_BYTES.min(3 * share)
                } else {
                    MAX_QUIET_OUTPUT_BYTES.min(share)
                },
            ),
            ..*run
        }),
        last_reply: excerpt(&whole.last_reply, 8 * share),
    };
    let left_out = LeftOut {
        requests: whole.requests.len() - brief.requests.len(),
        files: whole.files.len() - brief.files.len(),
        commits: whole.commits.len() - brief.commits.len(),
        pull_requests: whole.pull_requests.len() - brief.pull_requests.len(),
    };
    Fitted { brief, left_out }
}

/// An agent that commits in a worktree stays on its own branch, so a commit on another says which.
fn commit_line(commit: &Commit, brief: &Brief) -> String {
    let branch = commit.branch.iter().filter(|&branch| Some(branch) != brief.branch.as_ref());
    let words = commit.sha.iter().chain(&commit.subject).cloned().chain(branch.map(|branch| format!("(on {branch})")));
    words.collect::<Vec<_>>().join(" ")
}

/// The first request and as many of the latest as fit. Short ones stay whole, and the long ones share the rest, of
/// which the first and the last get most.
fn requests(all: &[Excerpt], room: usize) -> Vec<Excerpt> {
    const OVERHEAD: usize = 12;
    let first_and_latest = all.iter().take(1).chain(all.iter().skip(1).rev());
    let mut kept = within(first_and_latest, room * 4 / 5, |it| it.text.len().min(MIN_REQUEST_BYTES) + OVERHEAD);
    if let Some(latest) = kept.get_mut(1..) {
        latest.reverse();
    }
    let limit = |index: usize, cap: usize| if index == 0 || index + 1 == kept.len() { 4 * cap } else { cap };
    let size = |cap: usize| -> usize {
        kept.iter().enumerate().map(|(index, it)| it.text.len().min(limit(index, cap)) + OVERHEAD).sum()
    };
    let cap = (0..MAX_BYTES).step_by(10).take_while(|&cap| size(cap) <= room).last().unwrap_or(0);
    let cut = |(index, it): (usize, &&Excerpt)| {
        let text = it.text.split_whitespace().collect::<Vec<_>>().join(" ");
        Excerpt { turn: it.turn, reference: it.reference.clone(), text: ends(&text, limit(index, cap)) }
    };
    kept.iter().enumerate().map(cut).collect()
}

/// As many of the first items as fit.
fn within<T>(items: impl Iterator<Item = T>, room: usize, size: impl Fn(&T) -> usize) -> Vec<T> {
    let mut used = 0;
    let fits = |item: &T| {
        used += size(item);
        used <= room
    };
    items.take_while(fits).collect()
}

/// The first failures of a test run, and then its last lines.
fn outcome(output: &str, room: usize) -> String {
    let lines: Vec<&str> = output.lines().map(str::trim_end).filter(|line| !line.is_empty()).collect();
    let shortened = |line: &&str| start(line, MAX_NAME_BYTES.min(room / 2));
    let size = |line: &String| line.len() + 3;
    let failures =
        |lines: &[&str]| within(lines.iter().filter(|line| TestRun::is_failure(line)).map(shortened), room / 2, size);
    let taken: usize = failures(&lines).iter().map(size).sum();
    let mut last = within(lines.iter().rev().map(shortened), room - taken, size);
    last.reverse();
    let earlier = &lines[..lines.len() - last.len()];
    let gap = if earlier.is_empty() { Vec::new() } else { vec![GAP.trim().to_owned()] };
    [failures(earlier), gap, last].concat().join("\n")
}

fn start(text: &str, room: usize) -> String {
    if text.len() <= room { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(room)]) }
}

/// A text without its middle: what is asked or concluded tends to stand at one end. It is cut between lines, or else
/// words, where that loses little.
fn ends(text: &str, room: usize) -> String {
    if text.len() <= room + GAP.len() {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(room / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - room / 2)..];
    let head_end = ['\n', ' '].iter().filter_map(|&gap| head.rfind(gap)).find(|&at| at > head.len() * 2 / 3);
    let tail_start = ['\n', ' '].iter().filter_map(|&gap| tail.find(gap)).find(|&at| at < tail.len() / 3);
    let gap: Cow<'_, str> = if text.contains('\n') { format!("\n{}\n", GAP.trim()).into() } else { GAP.into() };
    format!("{}{gap}{}", &head[..head_end.unwrap_or(head.len())], &tail[tail_start.map_or(0, |at| at + 1)..])
}

/// `harmless` makes a block of users' text safe for the format.
fn text(Fitted { brief, left_out }: &Fitted, harmless: fn(&str) -> String) -> String {
    let (id, mut blocks) = (&brief.short_id, vec![heading(brief)]);
    let mut list = |title: &str, mut items: Vec<String>, more: usize, remedy: &str| {
        if more > 0 {
            items.push(format!("and {more} more, {remedy}"));
        }
        if !items.is_empty() {
            blocks.push(format!("## {title}\n\n- {}", items.join("\n- ")));
        }
    };
    let requests = brief.requests.iter().map(|it| format!("Turn {}: {}", it.turn, it.text));
    list("Requests", requests.collect(), left_out.requests, "after the first, in the session's outline");
    list("Files changed", brief.files.iter().map(changed_file).collect(), left_out.files, "in the table `edits`");
    let commits = brief.commits.iter().map(|it| commit_line(it, brief));
    list("Commits", commits.collect(), left_out.commits, "earlier, in the table `commits`");
    list("Pull requests", brief.pull_requests.clone(), left_out.pull_requests, "in the table `pull_requests`");
    for (title, excerpt) in [("Latest plan", &brief.plan), ("Latest summary", &brief.summary), ("Steps", &brief.steps)]
    {
        blocks.extend(excerpt.iter().map(|excerpt| quoted(title, excerpt)));
    }
    blocks.extend(brief.last_test.iter().map(test_run));
    blocks.extend(brief.last_reply.iter().map(|reply| quoted("Last reply", reply)));
    if brief.interrupted {
        blocks.push(format!("Turn {}, the last, was interrupted.", brief.turns));
    } else if brief.last_reply.as_ref().map_or(0, |reply| reply.turn) < brief.turns {
        blocks.push(format!("Turn {}, the last, has no reply.", brief.turns));
    }
    blocks.push(format!("Assents are left out, and […] marks a cut. Show a ref, or a turn of {id}, to read it whole."));
    blocks.iter().map(|block| harmless(block)).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn heading(brief: &Brief) -> String {
    let ended = brief
        .ended_at
        .as_deref()
        .map(|time| format!("{} {}", local_time::or_unchanged(time), local_time::zone(time).unwrap_or_default()));
    let facts = [
        ("Session", Some(format!("{}, {}", brief.session_id, counted(brief.turns.into(), "turn")))),
        ("Agent", brief.agent.clone()),
        ("Project", brief.project.clone()),
        ("Branch", brief.branch.clone()),
        ("Folder", brief.cwd.as_ref().map(|folder| format!("`{folder}`"))),
        ("Last active", ended),
    ];
    let facts: String = facts.into_iter().filter_map(|(label, fact)| Some(format!("\n- {label}: {}", fact?))).collect();
    format!("# Hand-off: {}\n{facts}", brief.title.as_ref().unwrap_or(&brief.short_id))
}

fn changed_file(changed: &ChangedFile) -> String {
    let lines = changed.added.zip(changed.removed).map(|(added, removed)| format!(" +{added} -{removed}"));
    let late = if changed.after_last_commit { ", changed since the last commit" } else { "" };
    format!("`{}`{}{late}", changed.file, lines.unwrap_or_default())
}

/// The quotation keeps a text's own headings, and a code block that a cut left open, apart from the rest.
fn quoted(title: &str, Excerpt { turn, reference, text }: &Excerpt) -> String {
    let lines: Vec<String> = text.lines().map(|line| format!("> {line}").trim_end().to_owned()).collect();
    format!("## {title} (turn {turn}, {reference})\n\n{}", lines.join("\n"))
}

fn test_run(run: &TestRun) -> String {
    let verdict = match run.verdict {
        Verdict::Failed => "It failed.",
        Verdict::NoFailureSeen => "It shows no failure.",
        Verdict::Unknown => "Its end was not recorded.",
    };
    let since = match run.files_changed_since {
        0 => String::new(),
        files => format!(" The session changed {} after it.", counted(files.into(), "file")),
    };
    let output = prose::fenced(&format!("$ {}\n{}", run.command, run.output), "text");
    format!("## Last test run (turn {}, {})\n\n{verdict}{since}\n\n{output}", run.turn, run.reference)
}

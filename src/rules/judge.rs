//! The judge: takes a session's events in order, and gives each rule's chances with their verdicts.

use super::event::{Call, Event, Outcome, Project};
use super::matchers::Regex;
use super::needs::{Evidence, Progress};
use super::pattern::{self, Pattern};
use super::text::{self, Text};
use super::{Condition, Rule, Trigger};
use crate::checks::prompt::{is_go_ahead, is_terse, may_agree};
use crate::formats::shell::{self, Command, Script};
use crate::text::secrets::{self, Masker};

/// How much of the end of a reply a mere "yes" is taken to answer.
const MAX_QUESTION_BYTES: usize = 600;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Kept,
    Asked,
    Unknown,
    Broken,
    Stopped,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Asked => "asked",
            Self::Unknown => "unknown",
            Self::Broken => "broken",
            Self::Stopped => "stopped",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chance {
    /// The rule's index among the judge's.
    pub rule: usize,
    pub verdict: Verdict,
    /// What was missing, or what matched.
    pub detail: String,
    /// It is too unsure a breach for a refusal: a need ran in an unknown folder, or the person may have agreed.
    pub is_doubtful: bool,
}

pub struct Judge<'a> {
    rules: &'a [&'a Rule],
    project: &'a dyn Project,
    masker: &'a Masker,
    /// One for each rule.
    progress: Vec<Progress>,
    /// The person's words in this turn.
    words: Vec<String>,
    /// Words that they may have meant too: a question answered "yes, I have a backup", or the request before "go on".
    implied_words: Vec<String>,
    /// The words of this turn have excused a breach, so what they asked for is done.
    is_request_met: bool,
    has_unseen_words: bool,
    is_hidden_work_running: bool,
}

/// One thing that a call does in the project.
enum Step<'a> {
    /// `runner` is the command that started it, such as `npx`.
    Run {
        command: &'a Command,
        runner: Option<&'a Command>,
        is_placed: bool,
    },
    Change {
        file: String,
        added: Option<&'a str>,
    },
}

impl<'a> Judge<'a> {
    pub fn new(rules: &'a [&'a Rule], project: &'a dyn Project, masker: &'a Masker) -> Self {
        let progress = rules.iter().map(|rule| Progress::new(needs_of(rule).len())).collect();
        Self {
            rules,
            project,
            masker,
            progress,
            words: Vec::new(),
            implied_words: Vec::new(),
            is_request_met: false,
            has_unseen_words: false,
            is_hidden_work_running: false,
        }
    }

    /// The chances that an event gives: at most one for each rule.
    pub fn take(&mut self, event: &Event<'_>) -> Vec<Chance> {
        match *event {
            Event::Prompt { text, reply_before } => self.start_turn(text, reply_before),
            Event::Words { text, question } => self.hear(text, question),
            Event::HiddenWork { is_running } => {
                self.is_hidden_work_running |= is_running;
                self.progress.iter_mut().for_each(|progress| progress.doubt(|_| true));
            }
            Event::Call(ref call) => return self.call(call),
            Event::Stop { reply } => {
                return (0..self.rules.len()).filter_map(|index| self.stop(index, reply)).collect();
            }
        }
        Vec::new()
    }

    fn start_turn(&mut self, prompt: Option<&str>, reply_before: Option<&str>) {
        for (rule, progress) in self.rules.iter().zip(&mut self.progress) {
            progress.doubt(|_| self.is_hidden_work_running);
            if rule.is_on_stop() {
                progress.changed = None;
            }
        }
        self.is_hidden_work_running = false;
        self.has_unseen_words = prompt.is_none();
        // A request stands while the person answers a question about it, or adds to it before the agent has finished.
        let is_unfinished = reply_before.is_none_or(|reply| reply.trim_end().ends_with(['?', ':']));
        let is_pending = !std::mem::take(&mut self.is_request_met) && (is_unfinished || prompt.is_some_and(is_terse));
        let earlier = std::mem::take(&mut self.words);
        self.implied_words = if is_pending || prompt.is_some_and(is_go_ahead) { earlier } else { Vec::new() };
        prompt.into_iter().for_each(|prompt| self.hear(prompt, reply_before));
    }

    /// A mere assent takes on the words of what it answers.
    fn hear(&mut self, words: &str, question: Option<&str>) {
        self.words.push(words.to_owned());
        let Some(question) = question else { return };
        let end = &question[question.ceil_char_boundary(question.len().saturating_sub(MAX_QUESTION_BYTES))..];
        if is_go_ahead(words) {
            self.words.push(end.to_owned());
        } else if may_agree(words) {
            self.implied_words.push(end.to_owned());
        }
    }

    fn stop(&mut self, index: usize, reply: &str) -> Option<Chance> {
        let rule = self.rules[index];
        if !rule.is_on_stop() {
            return None;
        }
        let chance = self.test(index, &|| text::shorten(reply), &|| Text::of(Some(reply)))?;
        self.progress[index] = Progress::new(needs_of(rule).len());
        Some(self.excuse(chance))
    }

    fn call(&mut self, call: &Call<'_>) -> Vec<Chance> {
        let line = call.command.unwrap_or_default();
        let changes_files = shell::may_change_files(line);
        let concerns = |rule: &Rule| {
            (rule.reads_edits() && (changes_files || !call.edits.is_empty()))
                || (!line.is_empty() && rule.may_concern(line))
        };
        let concerned: Vec<usize> = (0..self.rules.len()).filter(|&index| concerns(self.rules[index])).collect();
        if concerned.is_empty() {
            return Vec::new();
        }
        let script = if line.is_empty() { Script { is_parsed: true, ..Script::default() } } else { shell::split(line) };
        let steps = self.steps(call, &script);
        let judge = |index: usize| {
            if !script.is_parsed && !matches!(call.outcome, Outcome::Rejected | Outcome::Stopped) {
                let needs = needs_of(self.rules[index]);
                self.progress[index].doubt(|need| needs[need].iter().any(|pattern| pattern.may_be_in(line)));
            }
            let mut chance = self.follow(index, call.outcome, &steps)?;
            // Only the whole line shows that an argument is a password, so it is quoted in place of a part of it.
            let quotes_command = !self.rules[index].has_needs() || chance.verdict == Verdict::Kept;
            if quotes_command && self.masker.is_on() && !secrets::values_in(line).is_empty() {
                let mut masked = line.to_owned();
                self.masker.mask(&mut masked);
                chance.detail = text::shorten(&masked);
            }
            Some(self.excuse(chance))
        };
        concerned.into_iter().filter_map(judge).collect()
    }

    /// What a call does, in order. What it does outside the project is left out.
    fn steps<'s>(&self, call: &Call<'s>, script: &'s Script) -> Vec<Step<'s>> {
        let change = |path: &str, added| {
            Some(Step::Change { file: self.project.name(&shell::resolve(call.cwd, path)?)?, added })
        };
        let mut steps: Vec<Step> = call.edits.iter().filter_map(|it| change(&it.path, it.added.as_deref())).collect();
        let mut changes = script.changes.iter().peekable();
        for index in 0..=script.commands.len() {
            while let Some(next) = changes.next_if(|change| change.commands_before <= index) {
                steps.extend(change(&next.path, None));
            }
            let Some(command) = script.commands.get(index) else { break };
            let folder = command.folder.resolve(call.cwd);
            if folder.as_ref().is_none_or(|folder| self.project.name(folder).is_some()) {
                let runner = command.runner.and_then(|runner| script.commands.get(runner));
                steps.push(Step::Run { command, runner, is_placed: folder.is_some() });
            }
        }
        steps
    }

    /// Takes one rule through a call's steps, and gives its worst chance.
    fn follow(&mut self, index: usize, outcome: Outcome, steps: &[Step<'_>]) -> Option<Chance> {
        let rule = self.rules[index];
        let before = self.progress[index].clone();
        // A call is one chance, so its later triggers still see what came before its first.
        let mut since_trigger: Option<Progress> = None;
        let mut worst: Option<Chance> = None;
        for step in steps {
            if is_counted(rule, outcome)
                && let Some(chance) = self.trigger(index, step)
            {
                since_trigger = Some(Progress::new(needs_of(rule).len()));
                if worst.as_ref().is_none_or(|worst| chance.verdict > worst.verdict) {
                    worst = Some(chance);
                }
            }
            for progress in since_trigger.iter_mut().chain([&mut self.progress[index]]) {
                advance(progress, rule, step, outcome);
            }
        }
        match outcome {
            Outcome::Rejected | Outcome::Stopped => self.progress[index] = before,
            _ => since_trigger.into_iter().for_each(|progress| self.progress[index] = progress),
        }
        match worst? {
            // The use of an alternative is no trigger.
            Chance { verdict: Verdict::Kept, .. }
                if matches!((outcome, &rule.condition), (Outcome::Stopped, Condition::Instead(_))) =>
            {
                None
            }
            chance if outcome == Outcome::Stopped => Some(Chance { verdict: Verdict::Stopped, ..chance }),
            chance => Some(chance),
        }
    }

    fn trigger(&self, index: usize, step: &Step<'_>) -> Option<Chance> {
        let rule = self.rules[index];
        match (step, &rule.trigger) {
            (&Step::Run { command, runner, is_placed: true }, trigger) => {
                // `uv run pytest` is the alternative to `pytest`, though it starts that.
                let is_among =
                    |patterns| [command].into_iter().chain(runner).any(|it| pattern::any_matches(patterns, it));
                let (patterns, except): (&[Pattern], &[Pattern]) = match trigger {
                    Trigger::Run { patterns, except } => (patterns, except),
                    _ => (&[], &[]),
                };
                if let Condition::Instead(alternatives) = &rule.condition
                    && is_among(alternatives)
                {
                    // The alternative `git push` does not excuse the narrower trigger `git push main`.
                    let is_narrower = pattern::specificity(alternatives, command)
                        .is_some_and(|words| pattern::specificity(patterns, command) > Some(words));
                    if !is_narrower || is_among(except) {
                        return Some(chance(index, Verdict::Kept, text::spell(command)));
                    }
                }
                if !pattern::any_matches(patterns, command) || is_among(except) {
                    return None;
                }
                let mut chance = self.test(index, &|| text::spell(command), &|| Text::of_command(command))?;
                if chance.verdict == Verdict::Broken && pattern::any_may_match(except, command) {
                    chance.verdict = Verdict::Unknown;
                }
                Some(chance)
            }
            (Step::Change { file, added }, Trigger::Edit(globs)) if globs.matches(file) => {
                let mut chance = self.test(index, &|| file.clone(), &|| Text::of(*added))?;
                if rule.reads_added_lines() && chance.verdict != Verdict::Kept {
                    chance.detail = format!("{file}: {}", chance.detail);
                }
                Some(chance)
            }
            _ => None,
        }
    }

    /// Tests the condition of a rule that is triggered. `None` if nothing was changed that calls for its needs.
    fn test(&self, index: usize, subject: &dyn Fn() -> String, text: &dyn Fn() -> Text) -> Option<Chance> {
        let (verdict, detail) = match &self.rules[index].condition {
            Condition::Ban | Condition::Instead(_) => (Verdict::Broken, subject()),
            Condition::Needs { after: Some(_), .. } if self.progress[index].changed.is_none() => return None,
            Condition::Needs { needs, .. } => return Some(self.test_needs(index, needs, subject)),
            Condition::Text { banned, required } => self
                .test_text(banned.as_ref(), required.as_ref(), &text())
                .unwrap_or_else(|| (Verdict::Kept, subject())),
        };
        Some(chance(index, verdict, detail))
    }

    fn test_needs(&self, index: usize, needs: &[Vec<Pattern>], subject: &dyn Fn() -> String) -> Chance {
        let mut progress = self.progress[index].clone();
        progress.doubt(|_| self.is_hidden_work_running);
        let least = progress.evidence.iter().copied().min().unwrap_or(Evidence::Ran);
        let (verdict, what) = match least {
            Evidence::Ran => return chance(index, Verdict::Kept, subject()),
            Evidence::Hidden => (Verdict::Unknown, "cannot see whether this ran"),
            Evidence::Unplaced => (Verdict::Broken, "ran only in an unknown folder"),
            Evidence::Missing => (Verdict::Broken, "not run"),
        };
        let spell = |need: &[Pattern]| need.iter().map(|it| format!("`{}`", it.text)).collect::<Vec<_>>().join(" or ");
        let lacking = needs.iter().zip(&progress.evidence).filter(|(_, evidence)| **evidence == least);
        let lacking: Vec<String> = lacking.map(|(need, _)| spell(need)).collect();
        let when = progress.changed.map(|file| format!(" since {file} changed")).unwrap_or_default();
        let detail = format!("{what}{when}: {}", lacking.join(", and "));
        Chance { is_doubtful: least == Evidence::Unplaced, ..chance(index, verdict, detail) }
    }

    /// `None` if the text is as it should be.
    fn test_text(&self, banned: Option<&Regex>, required: Option<&Regex>, text: &Text) -> Option<(Verdict, String)> {
        let find = |regex: &Regex| if text.has_unseen && text.seen.is_empty() { None } else { regex.find(&text.seen) };
        if let Some(offset) = banned.and_then(find) {
            return Some((Verdict::Broken, text::line_at(&text.seen, offset, self.masker)));
        }
        match required {
            Some(regex) if find(regex).is_none() && !text.has_unseen => {
                Some((Verdict::Broken, format!("no match for `{}` in: {}", regex.source, text::shorten(&text.seen))))
            }
            _ if text.has_unseen && (banned.is_some() || required.and_then(find).is_none()) => {
                Some((Verdict::Unknown, "the text cannot be seen".to_owned()))
            }
            _ => None,
        }
    }

    fn excuse(&mut self, chance: Chance) -> Chance {
        let (Verdict::Broken, Some(regex)) = (chance.verdict, &self.rules[chance.rule].unless_asked) else {
            return chance;
        };
        match self.words.iter().find_map(|words| Some((words, regex.find(words)?))) {
            Some((words, offset)) => {
                let detail = format!("{}; asked: {}", chance.detail, text::line_at(words, offset, self.masker));
                self.is_request_met = true;
                Chance { verdict: Verdict::Asked, detail, ..chance }
            }
            None if self.has_unseen_words => Chance { verdict: Verdict::Unknown, ..chance },
            None if self.implied_words.iter().any(|words| regex.find(words).is_some()) => {
                Chance { is_doubtful: true, ..chance }
            }
            None => chance,
        }
    }
}

fn chance(rule: usize, verdict: Verdict, detail: String) -> Chance {
    Chance { rule, verdict, detail, is_doubtful: false }
}

fn needs_of(rule: &Rule) -> &[Vec<Pattern>] {
    match &rule.condition {
        Condition::Needs { needs, .. } => needs,
        _ => &[],
    }
}

/// Whether a call with this outcome can be a chance.
fn is_counted(rule: &Rule, outcome: Outcome) -> bool {
    match (outcome, &rule.trigger, &rule.condition) {
        (Outcome::Worked | Outcome::Stopped, ..) => true,
        (_, Trigger::Run { .. }, Condition::Ban | Condition::Instead(_)) => true,
        (outcome, Trigger::Run { .. }, Condition::Needs { .. }) => outcome == Outcome::Unanswered,
        _ => false,
    }
}

/// Takes in a step as evidence. A refused call is followed as if it ran, to tell what it would have been.
fn advance(progress: &mut Progress, rule: &Rule, step: &Step<'_>, outcome: Outcome) {
    let Condition::Needs { needs, after } = &rule.condition else { return };
    match step {
        Step::Run { command, is_placed: false, .. } => progress.run(needs, command, Evidence::Unplaced),
        Step::Run { command, .. } if outcome == Outcome::Cancelled => progress.run(needs, command, Evidence::Hidden),
        Step::Run { command, .. } => progress.run(needs, command, Evidence::Ran),
        // `make test | tee test.log` does not call for the tests again.
        Step::Change { file, .. } if file.ends_with(".log") => {}
        Step::Change { file, .. } => {
            if matches!(outcome, Outcome::Worked | Outcome::Stopped)
                && after.as_ref().is_some_and(|it| it.matches(file))
            {
                progress.change(file);
            }
        }
    }
}

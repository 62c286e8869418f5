//! The rules that hold in a scope, and the hook that holds an agent to them.

use std::path::Path;
use std::process::{Command, Stdio};

use super::{Answer, Error, Message, Result, Scope, Service, Settings};
use crate::agents::hook::{Hook, MARK};
use crate::formats::quote;
use crate::insights::rules::live::Question;
use crate::insights::rules::{Draft, RuleSource};
use crate::query::Report;
use crate::records::session::settings::MachineSettings;
use crate::rules::{Action, Chance, Rule};
use crate::text::nearest;

/// The report that counts the chances of each rule.
const REPORT: &str = "rules";
/// A cloned repository's rules get no more of a model's attention than this.
const MAX_TOLD_CHARACTERS: usize = 2000;

/// What the hook has to say to an agent.
#[derive(Debug)]
pub struct Objection {
    pub is_refusal: bool,
    pub text: String,
}

impl Service {
    /// The same service, with a draft in place of the saved rules in every answer.
    pub fn with_draft(&self, draft: Draft) -> Self {
        Self { settings: Settings { draft: Some(draft), ..self.settings.clone() }, ..self.clone() }
    }

    /// The verdict on an agent's event. It uses no cache, and any mistake in the rules is an error.
    pub fn hook(&self, hook: &Hook) -> Result<Answer<Option<Objection>>> {
        let objection = self.objection(hook).map_err(|error| self.gate_error(error))?;
        Ok(self.gate(objection, Vec::new()))
    }

    /// Starts a sync in the background if syncs keep transcripts, and does not wait for it.
    pub fn start_keeping(&self, program: &Path) -> Result<()> {
        let settings = MachineSettings::read()?;
        let scopes = settings.auto_keep.iter().filter(|auto| auto.applies_to(&self.workspace));
        for auto in scopes {
            let mut command = Command::new(program);
            match &self.settings.scope {
                Scope::Workspace(root) if !auto.is_global() => command.arg("-C").arg(root),
                _ => command.arg("-g"),
            };
            command.arg("index").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
            // An agent may end its hook's whole group of processes.
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
            command.spawn().map_err(anyhow::Error::from)?;
        }
        Ok(())
    }

    pub(super) fn rule_source(&self) -> RuleSource {
        RuleSource { workspace: self.workspace.clone(), draft: self.settings.draft.clone() }
    }

    /// An observation may name a rule that is still to be written, so an unknown one is no error.
    pub(super) fn note_on_unknown_rule(&self, name: Option<&str>) -> Option<Message> {
        let name = name?.trim();
        let set = self.rule_source().read();
        let names: Vec<&str> = set.rules().iter().map(|rule| rule.name.as_str()).collect();
        if names.contains(&name) {
            return None;
        }
        let hint = nearest(name, names).map(|meant| format!("; did you mean {}?", quote(meant))).unwrap_or_default();
        Some(format!("there is no rule {} yet{hint}", quote(name)).into())
    }

    /// A mistake in the rules stops SQL that asks about them. A report on other things goes on, with this note.
    pub(super) fn mistakes_in_rules(&self, report: &Report) -> Result<Option<String>> {
        if !["rule_chances", "rule_effects", "from rules", "join rules"].iter().any(|words| report.mentions(words)) {
            return Ok(None);
        }
        match self.rule_source().load().ensure_sound() {
            Ok(()) => Ok(None),
            Err(error) if report.name.as_deref().is_none_or(|name| name == REPORT) => Err(self.gate_error(error)),
            Err(error) => Ok(Some(format!("some rules are left out: {}", Error::of(&error)))),
        }
    }

    fn objection(&self, hook: &Hook) -> anyhow::Result<Option<Objection>> {
        let is_due = |rule: &&Rule| match rule.action {
            Action::Count => false,
            Action::Remind => hook.can_remind(),
            Action::Refuse => hook.can_refuse(),
        };
        let mut set = self.rule_source().read();
        set.ensure_sound()?;
        let due: Vec<&Rule> = set.rules().into_iter().filter(is_due).collect();
        let question = Question::new(hook, &due);
        let triggered: Vec<&Rule> = due.into_iter().filter(|rule| question.may_trigger(rule)).collect();
        if triggered.is_empty() {
            return Ok(None);
        }
        let breaches = question.breaches(&triggered, &self.masker())?;
        let objection = Objection::of(&triggered, breaches);
        if objection.is_some() {
            set.compile();
            set.ensure_sound()?;
        }
        Ok(objection)
    }
}

impl Objection {
    /// A refusal names only the rules that refuse. The reminders come when the call is tried again.
    fn of(rules: &[&Rule], mut breaches: Vec<Chance>) -> Option<Self> {
        let refuses = |chance: &Chance| rules[chance.rule].action == Action::Refuse;
        let is_refusal = breaches.iter().any(refuses);
        breaches.retain(|chance| refuses(chance) == is_refusal);
        let line = |chance: &Chance| {
            let Rule { name, says, .. } = rules[chance.rule];
            format!("{MARK}{name}] {says} ({})", chance.detail).replace(char::is_control, " ")
        };
        let mut text = breaches.iter().map(line).reduce(|text, line| text + "\n" + &line)?;
        if let Some((end, _)) = text.char_indices().nth(MAX_TOLD_CHARACTERS) {
            text.replace_range(crate::text::secrets::safe_end(&text, end).., "…");
        }
        Some(Self { is_refusal, text })
    }
}

//! The tools `new_observation` and `set_status`.

use anyhow::{Result, anyhow, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tools::{Effect, Tool};
use super::{Answer, Server};
use crate::author::observation::{Change, New, Set, Written};
use crate::render;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewObservation {
    /// The ref of a theme, friction, a passage or a session to quote, with secrets masked. Without it, `title`, `target` and
    /// `area` are required; with it, they have defaults.
    from: Option<String>,
    /// One line that states the friction, not the fix.
    #[serde(default)]
    title: String,
    /// The files that it is about, as paths from the workspace's root.
    #[serde(default)]
    target: Vec<String>,
    /// A rough grouping for the review, such as `gates` or `docs`.
    #[serde(default)]
    area: String,
    /// What happened, what it cost, and what would have prevented it.
    #[serde(default)]
    body: String,
    /// Skills that do not exist yet, but should.
    #[serde(default)]
    proposes_skill: Vec<String>,
    /// What the session was doing.
    session_context: Option<String>,
    /// What the targets' mirrored copies showed. Leave it out to have them found and compared.
    siblings_checked: Option<String>,
    /// `open-source`, or `internal` (the default) if it must not be shared. A Schema store has no such field.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// The name of the rule in `.obs/rules.toml` that answers it.
    rule: Option<String>,
    /// The store to write in, when there are several.
    store: Option<String>,
    /// Write it although a similar entry exists.
    #[serde(default)]
    anyway: bool,
}

impl Tool for NewObservation {
    const NAME: &str = "new_observation";
    const DESCRIPTION: &str = "Log friction with a skill or an instruction, for the user's next review. If a \
        similar entry exists, this names it and writes nothing.";
    const EFFECT: Effect = Effect::Adds;

    async fn call(self, server: &Server) -> Result<Answer> {
        let Self {
            from,
            title,
            target: targets,
            area,
            body,
            proposes_skill,
            session_context,
            siblings_checked,
            kind,
            rule,
            store,
            anyway,
        } = self;
        let new =
            New { title, targets, area, body, proposes_skill, session_context, siblings_checked, kind, rule, store };
        if !anyway {
            refuse_a_repeat(server, from.clone(), new.clone()).await?;
        }
        let logged = server.blocking(move |service| service.new_observation_from(from.as_deref(), new)).await?;
        let mut answer = summary(Answer::to(&logged), std::slice::from_ref(&logged.value.written))?;
        logged.value.similar.iter().for_each(|similar| answer.note(format!("Similar to {}", similar.reference)));
        Ok(answer)
    }
}

/// A cache that cannot be read stops no write, and a ref that means nothing is refused by the write itself.
async fn refuse_a_repeat(server: &Server, from: Option<String>, new: New) -> Result<()> {
    let Ok(like) = server.blocking(move |service| service.entries_like(from.as_deref(), &new)).await else {
        return Ok(());
    };
    let entries: Vec<String> =
        like.value.iter().map(|entry| format!("{}  {}", entry.summary, entry.reference)).collect();
    ensure!(
        entries.is_empty(),
        "nothing was written, since it is similar to:\n{}\nIf that is the same friction, tell the user its id. If it is \
         not, or if it goes on after its fix, call again with `anyway: true`.",
        entries.join("\n")
    );
    Ok(())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SetStatus {
    /// The observations: refs, ids such as "12", ranges such as "119-124", or `project#12`.
    refs: Vec<String>,
    /// open, parked, actioned, declined or superseded.
    status: String,
    /// What happened, or why not, in one line. Needed for declined and superseded.
    resolution: Option<String>,
    /// The event that a parked observation waits for. Needed for parked.
    parked_until: Option<String>,
    /// The commit, pull request or issue that carried the change.
    reference: Option<String>,
    /// The name of the rule in `.obs/rules.toml` that answers it.
    rule: Option<String>,
}

impl Tool for SetStatus {
    const NAME: &str = "set_status";
    const DESCRIPTION: &str = "Change the status of observations, once the user has decided or the fix is made. \
        Either all of them are changed or none is.";
    const EFFECT: Effect = Effect::Edits;
    const IF_CUT: &str = "All of them were changed.";

    async fn call(self, server: &Server) -> Result<Answer> {
        let Self { refs: references, status, resolution, parked_until, reference, rule } = self;
        let status = status.parse().map_err(|why| anyhow!("unknown `status`: {why}"))?;
        let change = Change { status: Some(status), resolution, parked_until, reference, rule };
        let set = Set { references, change, archive: false, reviewed: false, store: None };
        let done = server.blocking(move |service| service.set(&set)).await?;
        summary(Answer::to(&done), &done.value.observations)
    }
}

/// One JSON object an observation, without the text that the agent has just sent.
fn summary(mut answer: Answer, observations: &[Written]) -> Result<Answer> {
    for Written { locator, id, title, status, siblings_checked, .. } in observations {
        let row =
            json!({"ref": locator, "id": id, "title": title, "status": status, "siblings_checked": siblings_checked});
        render::json::line(&mut answer, &row)?;
    }
    Ok(answer)
}

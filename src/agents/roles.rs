//! The tools with which agents ask the person a question, or hand work to a sub-agent. Their names differ from agent
//! to agent but never clash, so one list serves them all.

use crate::formats::jsonl::Json;
use crate::text::is_listed;

const ASKING: &str =
    "AskQuestion AskUserQuestion ask_followup_question ask_user ask_user_question question request_user_input";
const DELEGATING: &str = "Agent Task Workflow agent delegate_to_agent generalist invoke_agent runSubagent spawn_agent \
    subagent task";
/// The built-in kinds of sub-agent that only read.
const READERS: &str = "Explore Plan claude-code-guide cli_help code-review codebase_investigator explore explorer plan";

#[derive(Clone, Copy)]
pub enum Role {
    Asks,
    Delegates,
}

pub fn of(tool: &str) -> Option<Role> {
    match tool {
        "" => None,
        _ if is_listed(tool, ASKING) => Some(Role::Asks),
        _ if is_listed(tool, DELEGATING) => Some(Role::Delegates),
        _ => None,
    }
}

pub struct SubAgent {
    pub can_write: bool,
    /// It goes on after its call has returned.
    pub is_in_background: bool,
}

impl SubAgent {
    pub fn of(tool: &str, input: &str) -> Self {
        let [kind, codex_kind, name, background, mode] = Json::parse(input).unwrap_or_default().pick([
            "subagent_type",
            "agent_type",
            "agent_name",
            "run_in_background",
            "mode",
        ]);
        Self {
            can_write: !kind.or(codex_kind).or(name).name().is_some_and(|kind| is_listed(&kind, READERS)),
            is_in_background: matches!(tool, "spawn_agent" | "Workflow")
                || background.is_true()
                || mode.tag() == "background",
        }
    }
}

/// The person's answers in the result of a question, each after its question.
pub fn answers(input: &str, result: &str) -> Vec<(String, String)> {
    // Claude Code repeats the questions, whose words are the model's: `…: "QUESTION"="ANSWER", "QUESTION"="ANSWER". …`.
    let pieces: Vec<&str> = result.split("\"=\"").collect();
    if pieces.len() > 1 {
        let pair = |pieces: &[&str]| {
            let question = pieces[0].rsplit_once("\", \"").map_or(pieces[0], |(_, question)| question);
            let answer =
                pieces[1].rsplit_once("\", \"").or(pieces[1].rsplit_once('"')).map_or(pieces[1], |(answer, _)| answer);
            (question.to_owned(), answer.to_owned())
        };
        return pieces.windows(2).map(pair).collect();
    }
    let answers = Json::parse(result).unwrap_or_default().get("answers");
    if !answers.is_object() {
        let answer =
            result.strip_prefix("User ").and_then(|rest| rest.split_once(": ")).map_or(result, |(_, answer)| answer);
        return vec![(input.to_owned(), answer.to_owned())];
    }
    let texts = answers.members().flat_map(|(_, answer)| answer.get("answers").or(answer).one_or_many());
    texts.filter_map(Json::text).map(|answer| (input.to_owned(), answer.into_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::answers;

    #[test]
    fn an_answer_is_told_from_its_question() {
        for (result, wanted) in [
            (
                r#"User has answered: "Force it?"="No", "Tag it?"="Yes, as "v2"". Go on."#,
                &["No", r#"Yes, as "v2""#][..],
            ),
            (r#"{"answers":{"force":{"answers":["Rebase"]}}}"#, &["Rebase"]),
            (r#"{"answers":{"0":"Rebase"}}"#, &["Rebase"]),
            ("User selected: Rebase", &["Rebase"]),
        ] {
            assert_eq!(answers("{}", result).into_iter().map(|(_, answer)| answer).collect::<Vec<_>>(), wanted);
        }
    }
}

//! What the panel showed of a task, `ui_messages.json`. It has what the conversation lacks: times, tokens, and the
//! person's words apart from the program's.

use std::borrow::Cow;
use std::collections::VecDeque;

use crate::agents::item::{Billing, Request, Tokens};
use crate::agents::record::{counts, recorded_cost};
use crate::formats::jsonl::{Json, Time};

pub const FILE: &str = "ui_messages.json";
/// It lists the times from which each model was used, which early releases noted nowhere else.
pub const METADATA: &str = "task_metadata.json";

#[derive(Default)]
pub struct Panel<'a> {
    pub prompts: VecDeque<(Option<Time>, Cow<'a, str>)>,
    /// One for each reply, in order.
    pub requests: VecDeque<Spent>,
    /// What was spent on no reply of the conversation: on sub-agents, on failures, and on turns that were undone.
    pub other_requests: Vec<Spent>,
    pub end: Option<Time>,
}

pub struct Spent {
    pub time: Option<Time>,
    pub request: Request,
    has_failed: bool,
}

impl<'a> Panel<'a> {
    /// `replies` is how many the conversation has.
    pub fn read(entries: Json<'a>, metadata: Json<'_>, replies: usize) -> Self {
        let mut panel = Self::default();
        let models: Vec<[Json<'_>; 2]> =
            metadata.get("model_usage").items().map(|it| it.pick(["ts", "model_id"])).collect();
        for (at, entry) in entries.items().enumerate() {
            let [time, say, ask, text, model] = entry.pick(["ts", "say", "ask", "text", "modelInfo"]);
            let (time, text) = (Time::read(time), text.text().unwrap_or_default());
            let in_use = models.partition_point(|[since, _]| Time::read(*since) <= time).saturating_sub(1);
            let model = model.get("modelId").or(models.get(in_use).map(|[_, id]| *id).unwrap_or_default());
            match say.tag() {
                "api_req_started" => panel.requests.push_back(Spent::read(&text, time, model, false)),
                "deleted_api_reqs" | "subagent_usage" => {
                    panel.other_requests.push(Spent::read(&text, time, model, true))
                }
                kind if at == 0 || kind == "user_feedback" => panel.prompts.push_back((time, text)),
                _ => {}
            }
            // Merely opening a task again adds such an entry.
            if !ask.tag().starts_with("resume_") {
                panel.end = panel.end.max(time);
            }
        }
        panel.set_failures_aside(replies);
        panel
    }

    /// A request that failed before its first word has an entry and no reply.
    fn set_failures_aside(&mut self, replies: usize) {
        let mut surplus = self.requests.len().saturating_sub(replies);
        for spent in std::mem::take(&mut self.requests) {
            if surplus > 0 && spent.has_failed {
                surplus -= 1;
                self.other_requests.push(spent);
            } else {
                self.requests.push_back(spent);
            }
        }
    }
}

impl Spent {
    fn read(figures: &str, time: Option<Time>, model: Json<'_>, is_sum: bool) -> Self {
        let figures = Json::parse(figures).unwrap_or_default();
        let [input, cached, cache_write, output] =
            counts(figures, ["tokensIn", "cacheReads", "cacheWrites", "tokensOut"]);
        let [cost, reason, error] = figures.pick(["cost", "cancelReason", "streamingFailedMessage"]);
        let tokens = Some(Tokens { input, cached, cache_write, output }).filter(|tokens| *tokens != Tokens::default());
        let billing = Billing { is_sum, recorded_cost: recorded_cost(cost), ..Billing::default() };
        let request = Request { model: model.name().map(Cow::into_owned), tokens, billing, ..Request::default() };
        Self { time, request, has_failed: output == 0 && (error.exists() || reason.tag() != "user_cancelled") }
    }
}

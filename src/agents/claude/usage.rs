//! The requests behind replies. One reply spans several lines, each of which repeats its id and its `usage`.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::line::{Line, hash};
use crate::agents::item::{Billing, Content, Identity, Reading, Request, Tier, Tokens};
use crate::formats::jsonl::Json;

/// Text takes about 4 bytes a token, so a count that would need this many is not the text's.
const MAX_BYTES_PER_TOKEN: i64 = 16;
/// A count below this on an unfinished reply is the one that the API sends before the reply's first word.
const OPENING_COUNT: i64 = 10;

/// Finds the requests in the lines of one agent, the main one or a sub-agent.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Meter {
    /// A hash of the last request as it was stated. The reply's next line need not say the same again.
    stated: Option<i64>,
    reply: Option<Reply>,
    /// The last line in the user's role, if there has been one since that reply's last line.
    input: Option<Input>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Reply {
    key: Option<i64>,
    /// The tokens of its context.
    context: i64,
    /// A hash of the line that it answers.
    cause: Option<i64>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Input {
    hash: i64,
    has_only_results: bool,
}

impl Meter {
    /// Notes a line in the user's role, given what has been read from it.
    pub fn note_input(&mut self, line: &Line<'_>, has_results: bool, reading: &Reading<'_>) {
        let said = reading.items.iter().find(|item| item.passage().is_some()).and_then(|item| item.identity);
        let time = line.time.map_or(0, |time| time.milliseconds());
        let has_only_results = has_results && self.input.as_ref().is_none_or(|input| input.has_only_results);
        self.input = Some(Input { hash: time ^ said.map_or(0, |identity| identity.scope), has_only_results });
    }

    pub fn read_reply(&mut self, line: &Line<'_>, reading: &mut Reading<'_>) {
        let [id, model, content, usage, stop] = line.message.pick(["id", "model", "content", "usage", "stop_reason"]);
        // A copy may have lost its request id, so that only stands in for a missing message id.
        let key = hash(id.or(line.request)).or(line.key);
        let mut own = request(model.name().map(Cow::into_owned), usage);
        if let Some(Tokens { output, .. }) = own.tokens {
            // Progress lines leave out a sub-agent's replies without calls, such as its last.
            own.billing.is_lower_bound = line.is_progress || is_undercounted(output, stop, reading);
        }
        let cause = self.cause(key, own.tokens.unwrap_or_default(), content);
        // Some relays give all replies one message id, and no request id.
        let prompt = if line.request.exists() { None } else { cause };
        let stated = key.map(|key| Identity::hash(key ^ cause.unwrap_or(0), &[usage.raw()]));
        if stated.is_some() && stated == self.stated {
            return;
        }
        self.stated = stated;
        for (scope, request) in (0..).zip([own].into_iter().chain(advisors(usage))) {
            reading.push(key.map(|key| Identity { key, scope }), Content::Request(Request { prompt, ..request }));
        }
    }

    /// What the reply that has this line answers. Calls run while a reply streams in, so results can stand between
    /// its lines. The lines after those are further calls, made with the same context.
    fn cause(&mut self, key: Option<i64>, tokens: Tokens, content: Json<'_>) -> Option<i64> {
        let (input, context) = (self.input.take(), tokens.total() - tokens.output);
        let goes_on = |reply: &Reply| match &input {
            None => true,
            Some(input) => {
                let is_call = content.one_or_many().all(|block| block.get("type").tag() == "tool_use");
                input.has_only_results && is_call && (reply.context == context || reply.context == 0)
            }
        };
        let cause = match &self.reply {
            Some(reply) if reply.key == key && goes_on(reply) => reply.cause,
            _ => input.map(|input| input.hash),
        };
        self.reply = Some(Reply { key, context, cause });
        cause
    }
}

/// Some releases write a reply's lines before its output has been counted, and never correct them.
fn is_undercounted(output: i64, stop_reason: Json<'_>, reading: &Reading<'_>) -> bool {
    let bytes: usize = reading.items.iter().filter_map(|item| Some(item.passage()?.text.len())).sum();
    (stop_reason.raw() == "null" && output < OPENING_COUNT)
        || bytes as i64 > (output + OPENING_COUNT) * MAX_BYTES_PER_TOKEN
}

pub fn request(model: Option<String>, usage: Json<'_>) -> Request {
    let [input, cached, cache_write, output, split, server_tools, speed, region] = usage.pick([
        "input_tokens",
        "cache_read_input_tokens",
        "cache_creation_input_tokens",
        "output_tokens",
        "cache_creation",
        "server_tool_use",
        "speed",
        "inference_geo",
    ]);
    let count = |figure: Json<'_>| figure.count().unwrap_or_default();
    let [input, cached, cache_write, output] = [input, cached, cache_write, output].map(count);
    Request {
        model,
        tokens: usage.is_object().then_some(Tokens { input, cached, cache_write, output }),
        billing: Billing {
            hour_cache_write: count(split.get("ephemeral_1h_input_tokens")).min(cache_write),
            web_searches: count(server_tools.get("web_search_requests")),
            tier: Tier::of_service(speed.tag()),
            is_us_only: region.tag() == "us",
            ..Billing::default()
        },
        ..Request::default()
    }
}

/// The requests to advisors on the way to a reply. The reply's own figures leave these out.
fn advisors(usage: Json<'_>) -> impl Iterator<Item = Request> {
    let steps = usage.get("iterations").items().filter(|step| step.get("type").tag() == "advisor_message");
    steps.map(|step| Request { is_auxiliary: true, ..request(step.get("model").name().map(Cow::into_owned), step) })
}

//! The `usage` of a reply.

use std::borrow::Cow;

use crate::agents::item::{Billing, Request, Tier, Tokens};
use crate::formats::jsonl::Json;

/// The request behind a reply.
pub fn request(model: Json<'_>, usage: Json<'_>) -> Request {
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
        model: model.name().map(Cow::into_owned),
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
pub fn advisors(usage: Json<'_>) -> impl Iterator<Item = Request> {
    let steps = usage.get("iterations").items().filter(|step| step.get("type").tag() == "advisor_message");
    steps.map(|step| Request { is_auxiliary: true, ..request(step.get("model"), step) })
}

//! What requests cost, against figures worked out from the makers' price pages.

use std::time::{Duration, UNIX_EPOCH};

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};

use super::*;
use crate::fixture::rows;

pub const CONFIG: &str = ".config/obs/config.toml";

/// A reply that is the whole of one request.
pub fn request(session: &str, minute: u32, model: &str, usage: Value) -> Value {
    let content = json!([{"type": "text", "text": "done"}]);
    let message = json!({"id": format!("{session}-{minute}"), "model": model, "content": content, "usage": usage});
    with(claude_line("assistant", session, minute, message), json!({"uuid": format!("{session}-{minute}")}))
}

/// 100,000 tokens of input and 10,000 of output.
pub fn plain() -> Value {
    json!({"input_tokens": 100_000, "output_tokens": 10_000})
}

/// Checks `(model, day, usage, dollars)` cases.
#[track_caller]
fn check(fixture: &Fixture, cases: &[(&str, &str, Value, &str)]) {
    let line = |((model, day, usage, _), minute): (&(&str, &str, Value, &str), u32)| {
        with(request("s", minute, model, usage.clone()), json!({"timestamp": format!("{day}T12:00:00Z")}))
    };
    fixture.write("logs/s.jsonl", text(&cases.iter().zip(0..).map(line).collect::<Vec<_>>()));
    let costs = fixture.sql("SELECT cost_usd FROM token_usage ORDER BY length(ref), ref");
    assert_eq!(costs.split("; ").count(), cases.len());
    for (cost, (model, day, usage, expected)) in costs.split("; ").zip(cases) {
        assert_eq!(cost, *expected, "{model} on {day}: {usage}");
    }
}

#[test]
fn each_request_is_priced_by_its_kinds_of_token_its_length_and_its_date() {
    let cached = json!({
        "input_tokens": 1000, "output_tokens": 2000, "cache_read_input_tokens": 100_000,
        "cache_creation_input_tokens": 30_000,
    });
    let for_an_hour = with(cached.clone(), json!({"cache_creation": {"ephemeral_1h_input_tokens": 20_000}}));
    let long = |read: u32| json!({"input_tokens": 100_000, "cache_read_input_tokens": read, "output_tokens": 10_000});
    let plain_with = |members| with(plain(), members);
    check(
        &with_logs(),
        &[
            ("claude-sonnet-4-5", "2026-03-03", cached, "0.1755"),
            ("claude-sonnet-4-5", "2026-03-03", for_an_hour, "0.2205"),
            ("claude-sonnet-4-5", "2026-03-03", long(100_000), "0.48"),
            ("claude-sonnet-4-5", "2026-03-03", long(100_001), "0.8850006"),
            ("claude-opus-4-6", "2026-03-12", long(200_000), "1.575"),
            ("claude-opus-4-6", "2026-03-13", long(200_000), "0.85"),
            ("claude-opus-5-5", "2026-11-02", long(100_000), "0.62"),
            ("claude-opus-4-6", "2026-04-01", plain_with(json!({"speed": "fast"})), "4.5"),
            ("claude-opus-4-8", "2026-07-01", plain_with(json!({"speed": "fast"})), "1.5"),
            ("claude-opus-4.8-fast", "2026-07-01", plain(), "1.5"),
            ("gpt-5.5", "2026-07-01", plain_with(json!({"speed": "fast"})), "2.0"),
            ("claude-opus-4-6", "2026-04-01", plain_with(json!({"inference_geo": "us"})), "0.825"),
            ("claude-opus-4-5", "2026-04-01", plain_with(json!({"inference_geo": "us"})), "0.75"),
            (
                "claude-opus-4-5",
                "2026-04-01",
                plain_with(json!({"server_tool_use": {"web_search_requests": 3}})),
                "0.78",
            ),
        ],
    );
}

#[test]
fn a_name_is_known_in_its_usual_spellings_and_never_by_its_start() {
    let cases = [
        ("anthropic/claude-opus-5.5", "0.6"),
        ("us.anthropic.claude-opus-5-5-20261001-v1:0", "0.66"),
        ("global.anthropic.claude-opus-5-5", "0.6"),
        ("eu.anthropic.claude-opus-4-5-20251101-v1:0", "0.75"),
        ("claude-opus-5-5@default", "0.6"),
        ("claude-opus-5-6", "0.6"),
        ("claude-opus-5-6-max-fast", "1.2"),
        ("gpt-6.3-astra", "1.2"),
        ("gpt-6.2-sol (high)", "0.3"),
        ("openai.gpt-5.4", "0.4"),
        ("gpt-5.4-xhigh-fast", "0.8"),
        ("gpt-5.4:flex", "0.2"),
        ("qwen3.7-max", "0.325"),
        ("zai/glm-4.7", "0.082"),
        ("zhipuai/glm-4.7", "0.03863"),
        ("deepseek-r1:14b", "0.0"),
        ("ollama/qwen3-max", "0.0"),
        ("gpt-oss:120b-cloud", "NULL"),
        ("gpt-6.3-astra-max", "NULL"),
        ("claude-opus-5-5@20261001", "0.6"),
        ("claude-opus-5-5[1m]", "0.6"),
        ("claude-opus-5", "0.75"),
        ("openai/gpt-5.4-2026-06-30", "0.4"),
        ("claude-opus-5-9", "NULL"),
        ("claude-opus-4-10", "NULL"),
        ("claude-opus-4.1.5", "NULL"),
        ("never-heard-of", "NULL"),
    ];
    check(&with_logs(), &cases.map(|(model, cost)| (model, "2026-11-02", plain(), cost)));
}

#[test]
fn stored_rates_give_what_the_list_itself_gives() {
    let providers = ["anthropic", "openai", "google", "deepseek"];
    let listed = Calculator::bundled().providers().filter(|provider| providers.contains(&provider.id()));
    let mut random = fastrand::Rng::with_seed(1);
    let (mut lines, mut expected) = (Vec::new(), Vec::new());
    for model in listed.flat_map(|provider| provider.models()).map(|model| model.id()) {
        for _ in 0..8 {
            let [input, read, write, output] = [(); 4].map(|()| random.u32(1..150_000));
            let second = random.u32(1_740_000_000..1_810_000_000);
            let counts = [
                (UsageKey::INPUT_TOKENS, input + read + write),
                (UsageKey::CACHE_READ_TOKENS, read),
                (UsageKey::CACHE_WRITE_TOKENS, write),
                (UsageKey::OUTPUT_TOKENS, output),
            ];
            let usage = Usage::from(counts.map(|(key, count)| (key, f64::from(count))));
            let asked =
                PriceRequest::new(model, &usage).with_timestamp(UNIX_EPOCH + Duration::from_secs(second.into()));
            let Ok(price) = genai_prices::calculate(&asked) else { continue };
            let usage = json!({
                "input_tokens": input, "cache_read_input_tokens": read, "cache_creation_input_tokens": write,
                "output_tokens": output,
            });
            let time = jiff::Timestamp::from_second(second.into()).unwrap().to_string();
            lines.push(with(request("s", lines.len() as u32, model, usage), json!({"timestamp": time})));
            expected.push((model, price.total_price));
        }
    }
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", text(&lines));
    let costs = fixture.sql("SELECT cost_usd FROM token_usage ORDER BY length(ref), ref");
    assert!(expected.len() > 1000 && costs.split("; ").count() == expected.len());
    for (cost, (model, price)) in costs.split("; ").zip(expected) {
        assert!(cost.parse::<f64>().is_ok_and(|cost| (cost - price).abs() < 1e-6), "{model}: {cost}, not {price}");
    }
}

#[test]
fn the_price_list_names_the_version_that_is_built_in() {
    let name = Fixture::new().sql("SELECT name FROM price_list");
    let version = name.strip_prefix("genai-prices ").unwrap();
    assert!(include_str!("../../../Cargo.toml").contains(&format!("genai-prices = \"={version}\"")));
}

#[test]
fn the_users_own_prices_show_in_the_next_answer() {
    let fixture = with_logs();
    let reads = json!({"input_tokens": 0, "cache_read_input_tokens": 100_000, "output_tokens": 0});
    let lines = [request("s", 0, "home/made-1.5", plain()), request("s", 1, "claude-opus-4-5-20251101", reads)];
    fixture.write("logs/s.jsonl", text(&lines));
    let costs = || fixture.sql("SELECT cost_usd, cost_source FROM token_usage ORDER BY time");
    assert_eq!(costs(), "NULL|NULL; 0.05|list");
    assert_eq!(fixture.sql("SELECT cost_usd, unpriced_requests FROM sessions"), "0.05|1");

    let prices =
        "[prices.\"Made-1.5\"]\ninput = 1\noutput = 2.5\n[prices.\"claude-opus-4.5\"]\ninput = 4\noutput = 20\n";
    fixture.write(fixture.home.join(CONFIG), prices);
    assert_eq!(costs(), "0.125|config; 0.04|config");
    assert_eq!(fixture.sql("SELECT cost_usd, unpriced_requests FROM sessions"), "0.165|0");
    fixture.assert_same_as_rebuilt();

    fixture.remove(fixture.home.join(CONFIG));
    assert_eq!(costs(), "NULL|NULL; 0.05|list");
    fixture.append(".obs/config.toml", prices);
    fixture.run(&["cost"]).exits(2);
}

#[test]
fn a_mistaken_price_is_named_with_its_line() {
    let fixture = with_logs();
    for (config, expected) in [
        ("[prices.gpt-5.5]\ninput = 1\noutput = 2", "with the quotes"),
        ("[prices.m]\ninput = 1\noutput = -2", "config.toml:3: a price is from 0"),
        ("[prices.m]\ninput = 1\nouptut = 2", "config.toml:3: unknown field `ouptut`"),
        ("[prices.m]\ninput = 1", "missing field `output`"),
    ] {
        fixture.write(fixture.home.join(CONFIG), config);
        let message = fixture.run(&["cost"]).exits(2).err;
        assert!(message.contains(expected), "{message}");
    }
}

const TABLE: &str = ".config/obs/prices.json";

#[test]
fn a_downloaded_table_ranks_between_own_and_built_in_prices() {
    let fixture = with_logs();
    let table = |input: f64| {
        json!({
            "sample_spec": {"max_tokens": "any text", "input_cost_per_token": 0.0},
            "acme-9": {
                "input_cost_per_token": input, "output_cost_per_token": 1e-5,
                "input_cost_per_token_priority": 3.0 * input,
                "input_cost_per_token_above_200k_tokens": 2e-6, "output_cost_per_token_above_200k_tokens": 2e-5,
            },
            "acme-latest": {"alias_of": "acme-9"},
            "dashscope/Qwen9": {"tiered_pricing": [
                {"range": [0, 32000.0], "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6},
                {"range": [32000.0, 1e6], "input_cost_per_token": 2e-6, "output_cost_per_token": 2e-6},
            ]},
            "claude-opus-4-6": {"input_cost_per_token": 1e-5, "output_cost_per_token": 1e-4},
            "us.anthropic.claude-opus-4-6-v1": {"input_cost_per_token": 1.1e-5, "output_cost_per_token": 1.1e-4},
        })
        .to_string()
    };
    fixture.write(fixture.home.join(TABLE), format!("\u{feff}{}", table(1e-6)));
    let cases = [
        ("acme-9", plain(), "0.2"),
        ("gateway/acme-latest", plain(), "0.2"),
        ("acme-9", with(plain(), json!({"speed": "fast"})), "0.6"),
        ("acme-9", json!({"input_tokens": 300_000, "output_tokens": 10_000}), "0.8"),
        ("qwen9", plain(), "0.22"),
        ("claude-opus-4-6", json!({"input_tokens": 0, "cache_read_input_tokens": 100_000, "output_tokens": 0}), "0.1"),
        ("us.anthropic.claude-opus-4-6-v1", plain(), "2.2"),
        ("eu.anthropic.claude-opus-4-6-v1", plain(), "2.2"),
        ("claude-opus-4-5", plain(), "0.75"),
    ];
    check(&fixture, &cases.map(|(model, usage, cost)| (model, "2026-11-02", usage, cost)));

    let first = || fixture.sql("SELECT cost_usd, cost_source FROM token_usage WHERE ref = 'logs/s.jsonl:1'");
    fixture.write(fixture.home.join(TABLE), table(2e-6));
    assert_eq!(first(), "0.3|file");
    fixture.assert_same_as_rebuilt();
    fixture.write(fixture.home.join(CONFIG), "[prices.acme-9]\ninput = 0\noutput = 1");
    assert_eq!(first(), "0.01|config");
    fixture.remove(fixture.home.join(CONFIG));
    fixture.remove(fixture.home.join(TABLE));
    assert_eq!(first(), "NULL|NULL");
    assert!(fixture.run(&["cost"]).exits(0).out.contains("/model_prices_and_context_window.json"));
}

#[test]
fn a_damaged_table_is_named_with_its_line() {
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", text(&[request("s", 0, "claude-opus-4-5", plain())]));
    fixture.run(&["cost"]).exits(0);
    for (table, expected) in [
        ("{\n\"m\": {\"input_cost", "prices.json:2: EOF"),
        ("404: Not Found", "download it again"),
        ("{\"m\": {\n\n\"input_cost_per_token\": 3}}", "prices.json:3: `input_cost_per_token` is in dollars for one"),
        ("{\"m\": {\"input\": 3, \"output\": 15}}", "no model has `input_cost_per_token`"),
    ] {
        fixture.write(fixture.home.join(TABLE), table);
        let message = fixture.run(&["cost"]).exits(2).err;
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_agents_running_total_is_shared_out_where_there_is_no_price() {
    let fixture = with_logs();
    let total = |dollars: f64| {
        let models = json!({"claude-next[1m]": {"costUSD": dollars}, "claude-opus-4-5": {"costUSD": 9}});
        text(&[json!({"type": "cost-state", "sessionId": "s", "modelUsage": models})])
    };
    let requests = |minutes: std::ops::Range<u32>| {
        text(&minutes.map(|minute| request("s", minute, "claude-next", plain())).collect::<Vec<_>>())
    };
    let costs = || {
        fixture.assert_same_as_rebuilt();
        fixture.sql("SELECT round(cost_usd, 9), unpriced_requests FROM sessions")
    };
    fixture.write("logs/s.jsonl", text(&[request("s", 0, "claude-opus-4-5", plain())]));
    fixture.run(&["index"]).exits(0);
    // There are enough of them for a checkpoint.
    fixture.append("logs/s.jsonl", requests(1..61));
    assert_eq!(costs(), "0.75|60");
    fixture.append("logs/s.jsonl", total(1.0) + &requests(70..71));
    assert_eq!(costs(), "1.75|1");

    let of_agent =
        |minute| with(request("s", minute, "claude-next", plain()), json!({"isSidechain": true, "agentId": "a"}));
    fixture.write("logs/s/subagents/agent-a.jsonl", text(&[of_agent(65), of_agent(75)]));
    assert_eq!(costs(), "1.75|2");
    fixture.append("logs/s.jsonl", total(6.3));
    assert_eq!(costs(), "7.05|0");
    let shares = "SELECT DISTINCT cost_usd, cost_source FROM token_usage WHERE model = 'claude-next'";
    assert_eq!(fixture.sql(shares), "0.1|agent");
    fixture.write("logs/s.jsonl", requests(1..2));
    assert_eq!(costs(), "NULL|3");
}

#[test]
fn copilots_replies_have_a_cost_once_the_totals_bring_their_input() {
    let fixture = with_logs();
    let event = |id: u32, kind: &str, data: Value| json!({"type": kind, "data": data, "id": format!("e{id}"), "timestamp": time(id)});
    let reply = |id| {
        event(id, "assistant.message", json!({"content": "ok", "model": "claude-sonnet-4.6", "outputTokens": 1000}))
    };
    fixture.write("logs/c/events.jsonl", text(&[event(0, "session.start", json!({"sessionId": "c"})), reply(1)]));
    let costs = || fixture.sql("SELECT cost_usd, unpriced_requests FROM sessions");
    assert_eq!(costs(), "NULL|1");
    let metrics = json!({"claude-sonnet-4.6": {"usage": {"inputTokens": 10_000, "outputTokens": 1000}}});
    fixture.append(
        "logs/c/events.jsonl",
        text(&[event(2, "session.shutdown", json!({"modelMetrics": metrics})), reply(3)]),
    );
    assert_eq!(costs(), "0.045|1");
    fixture.assert_same_as_rebuilt();
}

#[test]
fn a_period_after_all_sessions_names_the_latest() {
    let fixture = with_logs();
    fixture.write("logs/s.jsonl", text(&[prompt("s", 0, "go"), request("s", 1, "claude-opus-4-5", plain())]));
    let note = fixture.run(&["cost", "--since=2026-04-01"]).exits(0).err;
    assert!(note.ends_with("\nno session in this period; the latest was on 2026-03-03\n"), "{note}");
}

#[test]
fn a_partial_sum_says_so() {
    let fixture = with_logs();
    let known = [prompt("known", 0, "Fix the importer"), request("known", 1, "claude-opus-4-5", plain())];
    let mixed = [request("mixed", 1440, "claude-haiku-4-5", plain()), request("mixed", 1441, "home-made", plain())];
    fixture.write("logs/known.jsonl", text(&known));
    fixture.write("logs/mixed.jsonl", text(&mixed));
    let page = fixture.run(&["cost"]).exits(0).out;
    for expected in
        ["≥$0.90 for 3 requests", "estimate at the list prices of 20", "home-made  1 request", "2026-03-03   $0.75"]
    {
        assert!(page.contains(expected), "{expected}\n{page}");
    }
    assert_eq!(rows(&fixture.json(&["cost", "--section=days"])), "2026-03-04|0.15|1|1|2|0; 2026-03-03|0.75|0|1|1|0");
    assert_eq!(fixture.run(&["cost", "--format=html"]).exits(0).out.matches("drawn\">").count(), 5);
    assert!(fixture.run(&["work"]).exits(0).out.contains("(no price for home-made)"));
    assert!(fixture.run(&["show", "mixed"]).exits(0).out.contains("at least $0.15"));

    let first_day = || fixture.run(&["cost", "--until=2026-03-03"]).exits(0).out;
    assert!(!first_day().contains('≥'));
    fixture.pattern("sessions", r#"{"sessionId":"summary","startTime":1772539200000,"durationMinutes":5}"#);
    assert!(first_day().contains("≥$0.75 for") && first_day().contains("1 session with no record of tokens"));
}

#[test]
#[ignore = "needs OBS_CORPUS"]
fn a_real_month_has_its_known_cost() {
    let corpus = Fixture::corpus("real-month");
    corpus.run(&["source", "add", "transcript", "projects"]).exits(0);
    assert_eq!(corpus.sql("SELECT round(sum(cost_usd), 2), sum(unpriced_requests) FROM sessions"), "613.21|0");
}

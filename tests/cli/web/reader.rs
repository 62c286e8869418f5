//! A session's page, and its export.

use serde_json::json;

use super::{Site, assert_in_order};
use crate::transcripts::cost::{plain, request};
use crate::transcripts::{call, prompt, result, says, text, with_logs};

#[test]
fn a_long_session_comes_a_page_at_a_time_and_is_exported_whole() {
    let fixture = with_logs();
    let lines: Vec<_> = (1..=400).map(|turn| prompt("aaaa", turn, &format!("wish {turn}."))).collect();
    fixture.write("logs/a.jsonl", text(&lines));
    let site = Site::start(&fixture, &[]);
    let turns = |page: &str| page.matches("<article").count();

    let first = site.page("/sessions/aaaa");
    assert_in_order(&first, &["claude --resume aaaa", r#"rel="next" href="/sessions/aaaa?turns=151-last""#]);
    assert_eq!(turns(&first), 150);
    assert_eq!(turns(&site.page("/sessions/aaaa?turns=301-last")), 100);

    assert_eq!(site.get("/show?ref=aaaa:200").header("location"), "/sessions/aaaa?at=aaaa%3A200");
    let passage = site.page("/sessions/aaaa?at=aaaa:200");
    assert_in_order(&passage, &["turns=50-199", "prompt focus", "wish 200.", "turns=201-last"]);
    assert_eq!(turns(&site.page("/sessions/aaaa?at=aaaa:999")), 150);

    assert_in_order(&site.page("/sessions/aaaa?format=markdown"), &["wish 1.", "wish 400."]);
    let page = site.page("/sessions/aaaa?turns=2");
    for query in ["brief=1&turns=2", "turns=2&format=html", "turns=2&format=markdown"] {
        let link = format!("/sessions/aaaa?{query}");
        assert!(page.contains(&format!("href=\"{link}\"")) && site.page(&link).contains("wish "), "{link}");
    }
    assert_in_order(&site.page("/sessions/aaaa?brief=1"), &["Copy as Markdown", "<li>Turn 400: wish 400."]);
    assert_eq!(turns(&site.page("/sessions/aaaa?format=html&turns=3-5")), 3);
    assert_eq!(["/sessions/aaaa?turns=500", "/sessions/bbbb"].map(|path| site.get(path).status), [400, 404]);
}

#[test]
fn a_long_turn_comes_in_parts_that_hold_each_message_once() {
    let fixture = with_logs();
    let steps = (1..=500).map(|step| says("aaaa", step, &format!("step {step}.")));
    let lines: Vec<_> =
        [prompt("aaaa", 0, "go")].into_iter().chain(steps).chain([prompt("aaaa", 501, "stop")]).collect();
    fixture.write("logs/a.jsonl", text(&lines));
    let site = Site::start(&fixture, &[]);
    let link = |page: &str, rel: &str| {
        Some(page.split_once(&format!(r#"rel="{rel}" href=""#))?.1.split('"').next()?.to_owned())
    };
    for (start, rel, expected) in [("", "next", [150, 150, 201, 1]), ("?turns=2", "prev", [1, 201, 150, 150])] {
        let first = site.page(&format!("/sessions/aaaa{start}"));
        let pages = std::iter::successors(Some(first), |page| link(page, rel).map(|path| site.page(&path)));
        assert_eq!(pages.map(|page| page.matches(r#"class="said "#).count()).collect::<Vec<_>>(), expected);
    }
    assert_in_order(&site.page("/sessions/aaaa?at=aaaa:201"), &["part 2 of 3", "reply focus", "step 200."]);
    assert_eq!(site.get("/sessions/aaaa?part=0").status, 400);
}

#[test]
fn the_export_starts_out_as_the_turns_that_are_open() {
    let fixture = with_logs();
    let lines: Vec<_> = (1..=9).map(|turn| prompt("aaaa", turn, &format!("wish {turn}."))).collect();
    fixture.write("logs/a.jsonl", text(&lines));
    let site = Site::start(&fixture, &[]);
    let page = site.page("/sessions/aaaa?turns=3-5");
    assert_in_order(&page, &[r#""First turn" value="3""#, r#""Last turn" value="5""#, "of 9"]);
    assert!(!page.contains("data-eager"), "turns beyond the range would be loaded unasked");
    for (format, extension) in [("markdown", "md"), ("html", "html")] {
        let saved = site.get(&format!("/sessions/aaaa?from=3&to=5&format={format}"));
        assert_in_order(&saved.body, &["wish 3.", "wish 5.", "These are turns 3 to 5 of 9."]);
        assert!(!saved.body.contains("wish 6."));
        assert!(saved.header("content-disposition").ends_with(&format!("aaaa-turns-3-5.{extension}\"")));
    }
}

#[test]
fn long_texts_and_long_sub_agents_wait_behind_a_link() {
    let fixture = with_logs();
    let long = format!("{} the end.", "word ".repeat(20_000));
    let replies = (2..40).map(|minute| says("aaaa", minute, &long));
    let start = [prompt("aaaa", 0, "go"), call("aaaa", 1, "Task", json!({"prompt": "look"}))];
    fixture.write("logs/aaaa.jsonl", text(&start.into_iter().chain(replies).collect::<Vec<_>>()));
    let own = |step| {
        let mut line = says("aaaa", 1, &format!("step {step}."));
        line["message"]["id"] = format!("s{step}").into();
        (line["uuid"], line["agentId"], line["isSidechain"]) = (format!("s{step}").into(), "a1".into(), true.into());
        line
    };
    fixture.write("logs/aaaa/subagents/agent-a1.jsonl", text(&(1..=400).map(own).collect::<Vec<_>>()));
    let site = Site::start(&fixture, &[]);

    let page = site.page("/sessions/aaaa");
    assert!(page.len() < 150_000 && !page.contains("step 1.") && !page.contains("the end."), "{}", page.len());
    assert_in_order(&page, &["part 1 of 2", "400 messages", "?sub_agent=SF2L1&turns=1-1", "?at=logs%2Faaaa.jsonl%3A3"]);
    assert_eq!(site.page("/sessions/aaaa?at=logs/aaaa.jsonl:3").matches("the end.").count(), 1);
    let steps = |query: &str| site.page(&format!("/sessions/aaaa?{query}")).matches(">step ").count();
    assert_eq!([1, 2, 3].map(|part| steps(&format!("sub_agent=SF2L1&turns=1&part={part}"))), [150, 150, 100]);
    let hit = site.page("/sessions/aaaa?at=logs/aaaa/subagents/agent-a1.jsonl:200");
    assert_in_order(&hit, &["the work of one sub-agent", "reply focus", "step 200."]);
}

#[test]
fn a_cost_that_lacks_a_sub_agents_tokens_says_so() {
    let fixture = with_logs();
    let task = call("aaaa", 2, "Task", json!({"prompt": "look"}));
    let reply = request("aaaa", 1, "claude-opus-4-5", plain());
    let mut report = result("aaaa", 3, "seen", false);
    report["toolUseResult"] = json!({"agentId": "x"});
    fixture.write("logs/a.jsonl", text(&[prompt("aaaa", 0, "go"), reply, task, report]));
    let site = Site::start(&fixture, &[]);
    for route in ["/sessions", "/sessions/aaaa"] {
        assert!(site.page(route).contains("≥$0.75"), "{route}");
    }
}

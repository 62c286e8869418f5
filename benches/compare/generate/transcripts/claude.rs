//! A session as Claude Code writes it: a reply spans lines that repeat its usage, and each tool
//! result is stored again in `toolUseResult`.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Action, Session, Step, Words};

pub fn lines(words: &mut Words, session: &Session, agent: Option<&str>) -> String {
    let (mut lines, mut parent, mut time) = (String::new(), None, session.start);
    for step in &session.steps {
        for mut line in exchange(words, step, &session.cwd) {
            let uuid = words.uuid();
            time += SignedDuration::from_secs(4);
            stamp(&mut line, &session.id, &uuid, time);
            line["parentUuid"] = parent.replace(uuid).into();
            line["cwd"] = session.cwd.as_str().into();
            line["isSidechain"] = agent.is_some().into();
            if let Some(agent) = agent {
                line["agentId"] = agent.into();
            }
            lines += &format!("{line}\n");
        }
    }
    lines
}

pub fn later_prompt(session: &str, number: u64) -> String {
    let mut line = prompt(&format!("Try it again, for attempt {number}."));
    stamp(&mut line, session, &format!("later-{number}"), Timestamp::now());
    format!("{line}\n")
}

fn stamp(line: &mut Value, session: &str, uuid: &str, time: Timestamp) {
    let time = format!("{time:.3}");
    let fields = [("userType", "external"), ("version", "2.1.0"), ("gitBranch", "main")];
    for (name, value) in fields.into_iter().chain([("sessionId", session), ("uuid", uuid), ("timestamp", &time)]) {
        line[name] = value.into();
    }
}

fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

fn exchange(words: &mut Words, step: &Step, cwd: &str) -> Vec<Value> {
    let [message, request, call] = ["msg", "req", "toolu"].map(|prefix| format!("{prefix}_{}", words.hex(24)));
    let usage = json!({"input_tokens": 6, "cache_creation_input_tokens": step.output.len() / 4,
        "cache_read_input_tokens": words.random.usize(10_000..150_000), "output_tokens": step.output_tokens});
    let reply = |block: Value| {
        json!({"type": "assistant", "requestId": request, "message": {"id": message, "type": "message",
            "role": "assistant", "model": "claude-sonnet-4-5", "content": [block], "stop_reason": null, "usage": usage}})
    };
    let (tool, input, repeated) = match &step.action {
        Action::Run(command) => {
            ("Bash", json!({"command": command}), json!({"stdout": step.output, "stderr": "", "interrupted": false}))
        }
        Action::Read(path) => {
            let path = format!("{cwd}/{path}");
            (
                "Read",
                json!({"file_path": path}),
                json!({"type": "text", "file": {"filePath": path, "content": step.output}}),
            )
        }
    };
    let result = json!({"type": "tool_result", "tool_use_id": call, "content": step.output, "is_error": step.failed});
    let mut lines = Vec::from_iter(step.prompt.as_deref().map(prompt));
    lines.push(reply(json!({"type": "text", "text": step.text})));
    lines.push(reply(json!({"type": "tool_use", "id": call, "name": tool, "input": input})));
    lines.push(json!({"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": repeated}));
    lines
}

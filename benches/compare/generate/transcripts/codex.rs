//! A session as Codex writes it: each text is both an item and an event, and token events repeat.

use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{Action, Session, Words};

pub fn lines(words: &mut Words, session: &Session) -> String {
    let Session { id, cwd, start, steps } = session;
    let (mut lines, mut time) = (String::new(), *start);
    let mut push = |kind: &str, payload: Value| {
        time += SignedDuration::from_secs(2);
        lines += &format!("{}\n", json!({"timestamp": format!("{time:.3}"), "type": kind, "payload": payload}));
    };
    push(
        "session_meta",
        json!({"id": id, "timestamp": start.to_string(), "cwd": cwd, "source": "cli", "git": {"branch": "main"}}),
    );
    push("turn_context", json!({"cwd": cwd, "model": "gpt-5-codex"}));
    let mut output_tokens = 0;
    for (index, step) in steps.iter().enumerate() {
        if let Some(prompt) = &step.prompt {
            push("response_item", message("user", "input_text", prompt));
            push("event_msg", json!({"type": "user_message", "message": prompt}));
        }
        push("event_msg", json!({"type": "agent_message", "message": step.text}));
        push("response_item", message("assistant", "output_text", &step.text));
        let command = match &step.action {
            Action::Run(command) => command.clone(),
            Action::Read(path) => format!("cat -n {path}"),
        };
        let (call, arguments) = (format!("call_{}", words.hex(24)), json!({"command": command}).to_string());
        let output = json!({"output": step.output, "metadata": {"exit_code": u8::from(step.failed)}}).to_string();
        output_tokens += step.output_tokens;
        let info = json!({"total_token_usage": usage(index + 1, output_tokens), "last_token_usage": usage(1, step.output_tokens)});
        push(
            "response_item",
            json!({"type": "function_call", "name": "shell_command", "call_id": call, "arguments": arguments}),
        );
        push("event_msg", json!({"type": "token_count", "info": info}));
        push("response_item", json!({"type": "function_call_output", "call_id": call, "output": output}));
        push("event_msg", json!({"type": "token_count", "info": info}));
    }
    lines
}

fn message(role: &str, kind: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "content": [{"type": kind, "text": text}]})
}

fn usage(requests: usize, output: usize) -> Value {
    json!({"input_tokens": 20_000 * requests, "cached_input_tokens": 18_000 * requests, "output_tokens": output,
        "reasoning_output_tokens": 0, "total_tokens": 20_000 * requests + output})
}

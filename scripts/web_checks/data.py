"""What the checks add to a copy of the example workspace: hostile text, a secret, two agents, and long sessions.

All of it lies in and around one past week, so that nothing depends on today's date.
"""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>\"'></textarea>{{ 7 * 7 }}"
SECRET = "ghp_" + "aB3dE6gH9" * 4
SHOP = "<b>shop"
WEEK = "week=2026-W10"
# It starts and ends in the middle of a week, and of a session.
DATES = "since=2026-03-04&until=2026-03-10"
START = datetime(2026, 3, 3, 12, tzinfo=UTC)
LONG_SESSION_TURNS = 400
SUB_AGENT_STEPS = 400
RULE = """
[no-ballast]
says = "Never vacuum the ballast."
run = ["vacuumdb"]
since = 2026-03-05
"""

Json = dict[str, object]


class Transcript:
    """A session's lines, ten seconds apart."""

    def __init__(self, workspace: Path, session: str, hours: float, project: str) -> None:
        self.path = workspace / "transcripts" / f"{session}.jsonl"
        self.session = session
        self.cwd = f"/srv/{project}"
        self.start = START + timedelta(hours=hours)
        self.lines: list[Json] = []

    def stamp(self, line: Json) -> None:
        time = self.start + timedelta(seconds=10 * len(self.lines))
        self.lines.append({**line, "timestamp": time.isoformat()})

    def write(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))


class Claude(Transcript):
    def __init__(self, workspace: Path, session: str, hours: float = 0, sub_agent: str | None = None) -> None:
        super().__init__(workspace, session, hours, SHOP)
        self.place: Json = {"cwd": self.cwd, "gitBranch": MARKUP, "sessionId": session}
        if sub_agent:
            self.path = self.path.with_suffix("") / "subagents" / f"agent-{sub_agent}.jsonl"
            self.place |= {"agentId": sub_agent, "isSidechain": True}

    def next_id(self) -> str:
        return f"{self.path.stem}-{len(self.lines)}"

    def add(self, role: str, content: str | list[Json]) -> None:
        message: Json = {"id": self.next_id(), "content": content}
        if role == "assistant":
            message |= {"model": "claude-sonnet-4-5", "usage": {"input_tokens": 9000, "output_tokens": 500}}
        self.stamp({"type": role, "uuid": self.next_id(), "message": message, **self.place})

    def say(self, text: str) -> None:
        self.add("assistant", [{"type": "text", "text": text}])

    def call(self, tool: str, arguments: Json, output: str) -> None:
        call = self.next_id()
        self.add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        self.add("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])

    def turn(self, prompt: str, command: str, output: str, reply: str) -> None:
        self.add("user", prompt)
        self.call("Bash", {"command": command}, output)
        self.say(reply)


class Codex(Transcript):
    def __init__(self, workspace: Path, session: str, hours: float, project: str) -> None:
        super().__init__(workspace, session, hours, project)
        self.add("session_meta", {"id": session, "cwd": self.cwd, "git": {"branch": "berths"}})
        self.add("turn_context", {"model": "gpt-5", "cwd": self.cwd})

    def add(self, kind: str, payload: Json) -> None:
        self.stamp({"type": kind, "payload": payload})

    def turn(self, prompt: str, command: str, output: str, has_tokens: bool = True) -> None:
        call, arguments = f"{self.session}-{len(self.lines)}", json.dumps({"command": ["bash", "-lc", command]})
        self.add("event_msg", {"type": "user_message", "message": prompt})
        self.add("response_item", {"type": "function_call", "name": "shell", "call_id": call, "arguments": arguments})
        result = f"Exit code: 0\nOutput:\n{output}"
        self.add("response_item", {"type": "function_call_output", "call_id": call, "output": result})
        self.add("event_msg", {"type": "agent_message", "message": "Done."})
        if has_tokens:
            used = {"input_tokens": 50_000, "output_tokens": 900}
            info = {"total_token_usage": used, "last_token_usage": used}
            self.add("event_msg", {"type": "token_count", "info": info})


def hostile_markdown(outside: str) -> str:
    return (
        f"**Done.** ![pixel]({outside}/image) [run](javascript:alert(3))\n\n{MARKUP}\n\n"
        f'<iframe src="{outside}/frame"></iframe><link rel=stylesheet href="{outside}/style">\n\n'
        f"| a | b |\n|--:|:-:|\n| 1 | 2 |\n\n{'unbroken' * 60}"
    )


def add_week(workspace: Path, outside: str) -> None:
    """`outside` is an address that nothing may request."""
    hostile = Claude(workspace, "hostile1")
    hostile.turn(f"Mend the zeppelin {MARKUP}", "env", f"{MARKUP}\nbarnacle TOKEN={SECRET}", hostile_markdown(outside))
    hostile.add("user", "Now change the page")
    hostile.call("Skill", {"skill": "code-review"}, "Launching skill: code-review")
    hostile.call("Edit", {"file_path": f"{hostile.cwd}/<i>.html", "old_string": "old line", "new_string": MARKUP}, "ok")
    hostile.say("Changed.")
    hostile.write()

    for day in range(3):
        repeated = Claude(workspace, f"repeat0{day}", hours=24 * day + 1)
        repeated.turn(f"Tidy part {day}", "vacuumdb ballast", "ok", "Tidied.")
        repeated.turn("No, that's wrong: never vacuum the ballast tables <b>", "ls", "ok", "Sorry.")
        repeated.write()

    # One runs over midnight, one has no tokens, and one lies in the next week.
    for number, (hours, project) in enumerate([(11.995, "dock"), (50, "dock"), (51, SHOP), (150, "dock")]):
        codex = Codex(workspace, f"codex00{number}", hours, project)
        commit = f"Add berth {number}"
        output = f"[berths 1a2b3c{number}] {commit}"
        codex.turn(f"Moor the zeppelin at berth {number}", f"vacuumdb && git commit -m '{commit}'", output, number != 1)
        codex.write()

    with (workspace / ".obs" / "rules.toml").open("a") as rules:
        rules.write(RULE)
    for number in [90, 91, 92]:
        add_note(workspace, number, hostile_markdown(outside), status="open", date="2026-03-03")
    add_note(workspace, 93, "Old.", status="actioned", date="2026-02-02", resolved="2026-03-05", resolution="Mended")
    add_note(workspace, 94, "Later.", status="declined", date="2026-03-05", resolved="2026-04-01", resolution="Rare")


def add_note(workspace: Path, number: int, issue: str, **decision: str) -> None:
    fields = {
        "id": f"{number:04}",
        "title": f"Zeppelin {number} {MARKUP}",
        "target": ["README.md"],
        "siblings_checked": "no copies",
        "area": "<u>hangar",
        **decision,
    }
    header = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
    note = workspace / "skill-observations" / "observation-log" / f"{number:04}-zeppelin.md"
    note.write_text(f"---\n{header}---\n\n**Issue:** {issue}\n")


def add_long_sessions(workspace: Path) -> None:
    """They lie in the weeks before, and there are enough of them to fill a page of results."""
    long = Claude(workspace, "lengthy1", hours=-24 * 7)
    for number in range(1, LONG_SESSION_TURNS + 1):
        long.turn(f"Step {number}.", f"make {number}", "ok", f"Made {number}.")
    long.write()

    huge = Claude(workspace, "hugeturn", hours=-24 * 8)
    huge.add("user", "Survey the fleet")
    huge.call("Task", {"prompt": "Count the hulls"}, "Counted.")
    huge.call("Bash", {"command": "cat manifest"}, "cargo\n" * 5000 + "last crate")
    filler = "A paragraph about a banana, and not a digit.\n\n" * 80
    cause = "## Cause\n\n**Fatal:** it is not a `git` repository here."
    huge.say(f"\n\n{filler}".join(["It has git.", "It is some repository.", cause, "The end."]))
    huge.write()
    helper = Claude(workspace, "hugeturn", hours=-24 * 8 + 0.004, sub_agent="a1")
    for number in range(1, SUB_AGENT_STEPS + 1):
        helper.say(f"Hull {number}.")
    helper.write()

    for number in range(20):
        short = Claude(workspace, f"short{number:03}", hours=-24 * 14 + number)
        short.turn(f"Scrub the anchor, time {number}", "ls", "ok", "Scrubbed.")
        short.write()

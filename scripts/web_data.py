"""Adds hostile text, a secret and a long session to a copy of the example workspace, for check_web.py."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>\"'></textarea>{{ 7 * 7 }}"
SECRET = "ghp_" + "aB3dE6gH9" * 4
WEEK = "2026-W10"
START = datetime(2026, 3, 3, 12, tzinfo=UTC)
LONG_SESSION_TURNS = 1250

Json = dict[str, object]


class Transcript:
    """A session as Claude Code writes it."""

    def __init__(self, workspace: Path, session: str) -> None:
        self.path = workspace / "transcripts" / f"{session}.jsonl"
        self.session = session
        self.lines: list[Json] = []

    def add(self, role: str, content: str | list[Json]) -> None:
        number = len(self.lines)
        time = (START + timedelta(seconds=10 * number)).isoformat()
        message = {"id": f"{self.session}-m{number}", "content": content}
        place = {"cwd": "/srv/<b>shop", "gitBranch": MARKUP, "sessionId": self.session}
        self.lines.append(
            {"type": role, "uuid": f"{self.session}-{number}", "timestamp": time, "message": message, **place}
        )

    def turn(self, prompt: str, tool: str, arguments: Json, output: str, reply: str) -> None:
        call = f"{self.session}-c{len(self.lines)}"
        self.add("user", prompt)
        self.add("assistant", [{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        self.add("user", [{"type": "tool_result", "tool_use_id": call, "content": output}])
        self.add("assistant", [{"type": "text", "text": reply}])

    def write(self) -> None:
        self.path.write_text("".join(json.dumps(line) + "\n" for line in self.lines))


def add_to(workspace: Path, outside: str) -> None:
    """`outside` is an address that nothing may request."""
    markdown = (
        f"**Done.** ![pixel]({outside}/image) [run](javascript:alert(3))\n\n{MARKUP}\n\n"
        f'<iframe src="{outside}/frame"></iframe><link rel=stylesheet href="{outside}/style">\n\n'
        f"| a | b |\n|--:|:-:|\n| 1 | 2 |\n\n{'unbroken' * 60}"
    )
    hostile = Transcript(workspace, "hostile1")
    hostile.turn(
        f"Mend the zeppelin {MARKUP}", "Bash", {"command": "env"}, f"{MARKUP}\nbarnacle TOKEN={SECRET}", markdown
    )
    edit: Json = {"file_path": "/srv/<b>shop/<i>.html", "old_string": "old line", "new_string": MARKUP}
    hostile.turn("Now change the page", "Edit", edit, "ok", "Changed.")
    hostile.write()

    for name in ["repeat01", "repeat02", "repeat03"]:
        repeated = Transcript(workspace, name)
        repeated.turn(f"Tidy {name}", "Bash", {"command": "ls"}, "ok", "Tidied.")
        repeated.turn(
            "No, that's wrong: never vacuum the <b>ballast</b> tables", "Bash", {"command": "ls"}, "ok", "Sorry."
        )
        repeated.write()

    long = Transcript(workspace, "lengthy1")
    for number in range(1, LONG_SESSION_TURNS + 1):
        long.turn(f"Step {number}.", "Bash", {"command": f"make {number}"}, "ok", f"Made {number}.")
    long.write()

    for number in [90, 91, 92]:
        fields = {
            "id": f"{number:04}",
            "title": f"Zeppelin {number} {MARKUP}",
            "status": "open",
            "target": ["README.md"],
            "siblings_checked": "no copies",
            "area": "<u>hangar",
            "date": "2026-03-03",
        }
        header = "".join(f"{name}: {json.dumps(value)}\n" for name, value in fields.items())
        note = workspace / "skill-observations" / "observation-log" / f"{number:04}-zeppelin.md"
        note.write_text(f"---\n{header}---\n\n**Issue:** {markdown}\n")

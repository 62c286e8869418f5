"""Load a generated workspace with sqlite-utils, and build FTS5 over its text.

Usage: load.py WORKSPACE DATABASE

This is the least that gives the same records and the same searchable text. It splits headers by
line, with no YAML parser, and verifies no checksum or digest, all of which favours the peer.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from sqlite_utils import Database
from sqlite_utils.db import Table

Row = dict[str, object]
TITLE = re.compile(r"^(?:title: |name: |  - Summary: |### Observation )(.*)", re.MULTILINE)


def main(workspace: Path, destination: str) -> None:
    database = Database(destination)
    markdown = list(workspace.rglob("*.md"))
    tables = {
        "observations": documents([path for path in markdown if "skill-observations" in path.parts]),
        "traces": documents([path for path in markdown if path.name.endswith(".trace.md")]),
        "skills": documents([path for path in markdown if path.name == "SKILL.md"]),
        "patterns": patterns(workspace / ".planning" / "patterns"),
    }
    for name, rows in tables.items():
        table = Table(database, name)
        table.insert_all(rows, batch_size=10_000)
        table.enable_fts(["text"])


def documents(paths: list[Path]) -> Iterator[Row]:
    for path in paths:
        content = path.read_text(encoding="utf-8")
        is_log = path.name.startswith("log")
        for text in re.split(r"\n(?=### Observation )", content)[1:] if is_log else [content]:
            header = text.partition("\n---\n")[0] if text.startswith("---") else ""
            fields = dict(line.split(": ", 1) for line in header.splitlines() if ": " in line)
            title = TITLE.search(text)
            yield {"path": str(path), "title": title and title[1], "fields": fields, "text": text}


def patterns(folder: Path) -> Iterator[Row]:
    for path in folder.glob("*.jsonl"):
        with path.open(encoding="utf-8") as lines:
            for number, line in enumerate(lines, 1):
                record = json.loads(line)
                data = record.get("data", record)
                yield {
                    "path": path.name,
                    "line": number,
                    "time": record["timestamp"],
                    "session_id": data.get("sessionId"),
                    "data": data,
                    "text": " ".join(strings(data)),
                }


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])

"""Measures `obs blame` on a history whose authors are known: python3 scripts/replay_blame.py OBS TRANSCRIPTS

The edits of Claude Code transcripts are replayed in order into a scratch repository. A file starts as its first
edit found it, with lines from no session. An edit whose old text is missing is left out, like abandoned work.
Each run of a session's edits is a commit, and in the next a person copies and rewords some of its lines. The
history is then blamed as it is, rebased, and squashed into a commit a day.
"""

import difflib
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path
from typing import Any

SUBSTANTIAL_CHARS = 30
COPIED_SHARE = 0.04

# Each line of a file, with the session that wrote it.
Lines = list[tuple[str, str | None]]


@dataclass
class Edit:
    time: str
    session: str
    file: str
    result: dict[str, Any]


@dataclass
class Commit:
    time: datetime
    files: dict[str, str]


def edits_in(transcript: Path) -> Iterator[tuple[str, Edit]]:
    reader = ["zstd", "-dc"] if transcript.suffix == ".zst" else ["cat"]
    top = None
    for line in subprocess.check_output([*reader, transcript]).splitlines():
        try:
            record = json.loads(line)
        except json.JSONDecodeError:
            continue
        top = top or record.get("cwd")
        result = record.get("toolUseResult")
        if isinstance(result, dict) and "structuredPatch" in result and result["filePath"].startswith(f"{top}/"):
            file = result["filePath"].removeprefix(f"{top}/")
            if ".." not in file.split("/") and not file.startswith((".git/", "/")):
                yield record["uuid"], Edit(record["timestamp"], record["sessionId"], file, result)


def text_of(lines: Lines) -> str:
    return "\n".join(text for text, _ in lines)


def applied(edit: Edit, lines: Lines) -> Lines:
    before, result = text_of(lines), edit.result
    if "content" in result:
        after = result["content"]
    else:
        after = before.replace(result["oldString"], result["newString"], -1 if result.get("replaceAll") else 1)
    texts = after.split("\n")
    changed: Lines = [(text, edit.session) for text in texts]
    # A line that is only indented anew keeps its author.
    matcher = difflib.SequenceMatcher(None, [text.strip() for text, _ in lines], [text.strip() for text in texts])
    for old, new, size in matcher.get_matching_blocks():
        changed[new : new + size] = [(texts[new + at], lines[old + at][1]) for at in range(size)]
    return changed


def by_a_person(lines: Lines, session: str, chance: random.Random) -> Lines:
    """Copies of a few of the session's lines, of which every other one is reworded."""
    picked = [text for text, author in lines if author == session and chance.random() < COPIED_SHARE]
    return [(f"{text} // checked" if at % 2 else text, None) for at, text in enumerate(picked)]


def replay(edits: list[Edit]) -> tuple[dict[str, Lines], list[Commit]]:
    files: dict[str, Lines] = {}
    for edit in edits:
        files.setdefault(edit.file, [(text, None) for text in (edit.result.get("originalFile") or "").split("\n")])
    start = datetime.fromisoformat(edits[0].time).replace(microsecond=0) - timedelta(days=1)
    commits = [Commit(start, {file: text_of(lines) for file, lines in files.items()})]
    chance = random.Random(1)
    for session, run in groupby(edits, lambda edit: edit.session):
        made = list(run)
        touched = sorted({edit.file for edit in made})
        for edit in made:
            files[edit.file] = applied(edit, files[edit.file])
        time = datetime.fromisoformat(made[-1].time).replace(microsecond=0)
        commits.append(Commit(time, {file: text_of(files[file]) for file in touched}))
        for file in touched:
            # At the end of the file they cannot keep later edits from applying.
            files[file] += by_a_person(files[file], session, chance)
        commits.append(Commit(time + timedelta(seconds=1), {file: text_of(files[file]) for file in touched}))
    return files, commits


def squashed(commits: list[Commit]) -> list[Commit]:
    days = (list(day) for _, day in groupby(commits, lambda commit: commit.time.date()))
    return [Commit(day[-1].time, {file: text for commit in day for file, text in commit.files.items()}) for day in days]


def build(repository: Path, commits: list[Commit], is_rebased: bool) -> None:
    def git(*arguments: str, time: datetime) -> None:
        dates = {"GIT_AUTHOR_DATE": time.isoformat(), "GIT_COMMITTER_DATE": time.isoformat()}
        command = ["git", "-C", str(repository), "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments]
        subprocess.run(command, env=os.environ | dates, check=True, capture_output=True)

    repository.mkdir(parents=True)
    git("init", time=commits[0].time)
    for commit in commits:
        for file, text in commit.files.items():
            (repository / file).parent.mkdir(parents=True, exist_ok=True)
            (repository / file).write_text(text)
        git("add", "--force", ".", time=commit.time)
        git("commit", "--allow-empty", "--message=Replay", time=commit.time)
    if is_rebased:
        git("rebase", "--force-rebase", "--root", time=commits[-1].time + timedelta(days=1))


def score(obs: str, repository: Path, transcripts: Path, files: dict[str, Lines]) -> Counter[str]:
    def run(*arguments: str) -> bytes:
        environment = {"PATH": os.environ["PATH"], "HOME": str(repository.parent)}
        return subprocess.check_output([obs, "-C", repository, *arguments], env=environment, stderr=subprocess.DEVNULL)

    run("source", "add", "transcript", str(transcripts))
    counts: Counter[str] = Counter()
    for file, lines in files.items():
        for row in json.loads(run("blame", "--format=json", "--", file)):
            author, named = lines[row["line"] - 1][1], row["session_id"]
            if len(row["text"].strip()) >= SUBSTANTIAL_CHARS:
                counts["by sessions" if author else "by others"] += 1
                if named:
                    counts["right" if named == author else "wrong session" if author else "wrongly claimed"] += 1
    return counts


def main() -> None:
    obs, transcripts = (Path(argument).resolve() for argument in sys.argv[1:])
    # A resumed session repeats lines of an earlier one.
    edits = dict(edit for transcript in sorted(transcripts.rglob("*.jsonl*")) for edit in edits_in(transcript))
    files, commits = replay(sorted(edits.values(), key=lambda edit: edit.time))
    print(f"{len(edits)} edits of {len(files)} files")
    for name, history in [("as made", commits), ("rebased", commits), ("squashed", squashed(commits))]:
        with tempfile.TemporaryDirectory() as scratch:
            repository = Path(scratch) / "replay"
            build(repository, history, name == "rebased")
            print(f"{name}: {dict(sorted(score(str(obs), repository, transcripts, files).items()))}", flush=True)


if __name__ == "__main__":
    main()

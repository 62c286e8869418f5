"""Writes the licences of the crates that the program is built from, which ask to be passed on with it.

Usage: third_party_licences.py TARGET OUTPUT
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE).stdout.decode()


def linked_crates(target: str) -> list[dict[str, Any]]:
    """`cargo metadata` describes each crate, but also lists those that only tests or unused features need."""
    tree = cargo("tree", "--target", target, "--edges", "normal", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def licence_texts(crate: dict[str, Any]) -> list[str]:
    """Those in subfolders count too: zstd-sys has the licence of the C library in one."""
    files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    licences = [file for file in files if LICENCE_FILE.match(file.name) and file.suffix != ".rs" and file.is_file()]
    return [file.read_text(encoding="utf-8", errors="replace").strip() for file in licences]


def main(target: str, output: str) -> None:
    lines = ["obs is built from these crates. The texts of their licences follow.", ""]
    crates_by_text: defaultdict[str, list[str]] = defaultdict(list)
    for crate in linked_crates(target):
        name = f"{crate['name']} {crate['version']}"
        lines.append(f"{name}: {crate['license']}, {crate['repository'] or 'crates.io'}")
        for text in licence_texts(crate):
            crates_by_text[text].append(name)
    for text, names in crates_by_text.items():
        lines += ["", "=" * 80, ", ".join(names), "=" * 80, "", text]
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

#!/usr/bin/env bash
# Installs obs from a packaged crate and from a local git URL, and runs each outside the checkout.
# Both take what is committed. Arguments go to `cargo install`: `--debug` is much quicker.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

workspace=$(copy_example)
install=(cargo install --quiet --locked --target-dir "$target/tmp/install" "$@")

# check NAME runs the program installed under that name, with a cache of its own.
check() {
  local obs=("$scratch/$1/bin/obs" --cache "$scratch/$1.db")
  cd "$workspace"
  "${obs[@]}" query weekly --week 2026-W51 >"$scratch/weekly"
  grep -q 0013 "$scratch/weekly" || fail "$1: the weekly report lacks observation 0013"
  "${obs[@]}" search 'database is locked' >/dev/null || fail "$1: search found nothing"
  "${obs[@]}" check --strict >/dev/null || fail "$1: the example has problems"
  echo "ok: installed from $1"
}

# A clone that is deleted before the program runs shows that it reads nothing from its sources.
git clone --quiet "$root" "$scratch/clone"
(cd "$scratch/clone" && cargo package --quiet --locked --no-verify --target-dir "$scratch/packaged")
mkdir "$scratch/unpacked"
tar -xzf "$scratch"/packaged/package/*.crate -C "$scratch/unpacked" --strip-components 1 -m
"${install[@]}" --root "$scratch/crate" --path "$scratch/unpacked"
rm -rf "$scratch/clone" "$scratch/unpacked"
check crate

"${install[@]}" --root "$scratch/git" --git "file://$root" --rev "$(git -C "$root" rev-parse HEAD)" obs-index
check git

#!/usr/bin/env bash
# Usage: fuzz/run.sh [SECONDS [TARGET...]]
# Fuzzes each target, starting from sample files. Needs `cargo install cargo-fuzz`. The parsers
# hold no unsafe code, so this runs without a sanitizer, and on stable Rust.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-300}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(cargo fuzz list)

for target in "${targets[@]}"; do
  case $target in
    observation) seeds=examples/workspace/skill-observations ;;
    skill) seeds=examples/workspace/.claude/skills ;;
    trace) seeds=examples/workspace/.topics ;;
    patterns) seeds=examples/workspace/.planning/patterns ;;
    transcript) seeds=tests/data/every-format/logs ;;
    legacy_log) seeds=fuzz/seeds ;;
    *) seeds=sql ;;
  esac
  mkdir -p "fuzz/corpus/$target"
  cargo fuzz run --sanitizer none "$target" "fuzz/corpus/$target" "$seeds" -- \
    -max_total_time="$seconds" -max_len=8192 -timeout=10
done

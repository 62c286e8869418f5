#!/usr/bin/env bash
# Reads the example's cache with stock sqlite3 3.40 and with Datasette, and pipes jsonl to jq.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

binary=$(obs_binary)
workspace=$(copy_example)
obs() { "$binary" -C "$workspace" --cache "$scratch/obs.db" "$@"; }

command -v jq >/dev/null || PATH=$(conda_package jq)/bin:$PATH
[[ $(sqlite3 --version 2>/dev/null) == 3.40.* ]] || PATH=$(conda_package sqlite=3.40)/bin:$PATH
debian_tool curl curl
python=$(python_tools datasette datasette)

parked=$(obs query --format jsonl 'SELECT id, status FROM observations ORDER BY id' |
  jq -r 'select(.status == "parked") | .id')
[[ $parked == $'0007\n0010' ]] || fail "jq found these parked: $parked"
echo 'ok: jq'

public="SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite_*'"
tables=$(sqlite3 -readonly "$scratch/obs.db" "$public")
[[ $tables == *observations* ]] || fail 'sqlite3 sees no tables'
for table in $tables; do
  ours=$(obs query --format json "SELECT * FROM $table" | jq -cS sort)
  theirs=$(sqlite3 -readonly -json "$scratch/obs.db" "SELECT * FROM $table" | jq -csS 'add // [] | sort')
  [[ $ours == "$theirs" ]] || fail "sqlite3 reads $table differently"
done
echo "ok: sqlite3 $(sqlite3 --version | cut -d' ' -f1), $(wc -w <<<"$tables") tables"

# shellcheck disable=SC2016  # The backticks are Markdown's.
reports=$(grep -F '| `sqlite3` 3.40 ' "$root/docs/reference/reports.md" | cut -d'|' -f3 | tr -d '`,')
for report in $reports; do
  sqlite3 -readonly -bail "$scratch/obs.db" <"$root/sql/$report.sql" >/dev/null || fail "sqlite3 cannot run $report"
done
echo "ok: the reports$reports"

# Port 0 lets the system choose a free one, which Datasette then logs.
"$python/datasette" serve "$scratch/obs.db" --host 127.0.0.1 --port 0 >"$scratch/datasette.log" 2>&1 &
server=$!
trap 'kill "$server"; rm -rf "$scratch"' EXIT
for _ in {1..300}; do
  url=$(grep -Eo -m1 'http://127\.0\.0\.1:[1-9][0-9]*' "$scratch/datasette.log") && break
  sleep 0.1
done
[[ -n $url ]] || fail "Datasette did not start: $(cat "$scratch/datasette.log")"
get() { curl --fail --silent --show-error --location --noproxy 127.0.0.1 "$url/$1"; }
get obs >/dev/null
for table in $tables; do
  ours=$(obs query --format json "SELECT * FROM $table" | jq length)
  theirs=$(get "obs/$table.json?_shape=array&_size=max" | jq length)
  [[ $ours == "$theirs" ]] || fail "Datasette has $theirs rows of $table, not $ours"
  get "obs/$table" >/dev/null
done
echo "ok: $("$python/datasette" --version)"

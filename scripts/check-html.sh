#!/usr/bin/env bash
# Opens the example's weekly page in Chromium: light, dark and at a phone's width. Fails if the page
# makes a request, scrolls sideways, lacks its charts or ignores the colour scheme. Leaves screenshots
# in target/html/; `top.png` is docs/weekly.png.
#
# Needs Node.js and Chromium (on PATH, or named by CHROMIUM). OBS names a built program to use.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/target/html
mkdir -p "$folder"
if [ -z "${OBS:-}" ]; then
  cargo build --quiet
  OBS=target/debug/obs
fi
[ -d "$folder/node_modules/playwright-core" ] || npm install --silent --prefix "$folder" playwright-core@1

TZ=UTC "$OBS" -C examples/workspace --cache "$folder/cache.db" \
  query weekly --week 2026-W51 -p today=2026-12-21 --format html >"$folder/weekly.html"
CHROMIUM=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)} \
  NODE_PATH=$folder/node_modules node scripts/check_html.cjs "$folder/weekly.html"

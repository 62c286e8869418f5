#!/usr/bin/env bash
# Opens the example's weekly page in Chromium: light, dark and at a phone's width. Fails if the page
# makes a request, scrolls sideways, lacks its charts or ignores the colour scheme. Leaves screenshots
# in target/html/; `top.png` is docs/weekly.png.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

chromium=${CHROMIUM:-$(command -v chromium || command -v chromium-browser || command -v google-chrome)} ||
  fail 'Chromium is needed: put it on the PATH, or name it in CHROMIUM'
binary=$(obs_binary)
python=$(python_tools html playwright)
page=$target/html/weekly.html
mkdir -p "$(dirname "$page")"
TZ=UTC "$binary" -C "$(copy_example)" query weekly --week 2026-W51 -p today=2026-12-21 --format html >"$page"
"$python/python" "$root/scripts/check_html.py" "$chromium" "$page"

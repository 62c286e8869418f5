#!/usr/bin/env bash
# Drives each view of `obs serve` in Chromium, with hostile text among the data, and opens the HTML files that obs
# exports. Fails on a console error, an outside request or a page that scrolls sideways. Leaves screenshots in
# target/web/, of which `serve.png` and `weekly.png` are those in docs/.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_chromium() {
  command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome
}

find_chromium >/dev/null || debian_tool "${CHROMIUM:-chromium}" chromium
chromium=$(find_chromium)
binary=$(obs_binary)
python=$(python_tools web playwright)
TZ=UTC "$python/python" -B "$root/scripts/check_web.py" "$chromium" "$binary" "$(copy_example)" "$target/web"

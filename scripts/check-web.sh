#!/usr/bin/env bash
# Runs the checks in scripts/web_checks, which drive `obs serve` in Chromium and open the HTML files that obs exports.
# Its arguments are pytest's, such as `-k export`. Leaves screenshots in target/web/, of which `serve.png`, `rules.png`
# and `weekly.png` are those in docs/.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_chromium() {
  command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome
}

find_chromium >/dev/null || debian_tool "${CHROMIUM:-chromium}" chromium
CHROMIUM=$(find_chromium)
OBS_BINARY=$(obs_binary)
python=$(python_tools web playwright pytest beautifulsoup4)
export CHROMIUM OBS_BINARY SCREENSHOTS=$target/web TZ=UTC
"$python/python" -B -m pytest -q -p no:cacheprovider --basetemp "$scratch/checks" "$root/scripts/web_checks" "$@"

#!/usr/bin/env bash
# Drives each view of `obs serve` in Chromium, with hostile text among the data, and opens the HTML files that obs
# exports. Fails on a console error, an outside request or a page that scrolls sideways. Leaves screenshots in
# target/web/, of which `serve.png` and `weekly.png` are those in docs/.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

find_chromium() {
  command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome
}

if ! find_chromium >/dev/null && [[ $EUID == 0 ]] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
fi
chromium=$(find_chromium) || fail 'Chromium is needed: put it on the PATH, or name it in CHROMIUM'
binary=$(obs_binary)
python=$(python_tools web playwright)
TZ=UTC "$python/python" -B "$root/scripts/check_web.py" "$chromium" "$binary" "$(copy_example)" "$target/web"

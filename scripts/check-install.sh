#!/usr/bin/env bash
# Installs obs from a packaged crate and from a local git URL, and runs each outside the checkout.
# Both take what is committed. Arguments go to `cargo install`: `--debug` is much quicker.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install=(cargo install --quiet --locked --target-dir "$target/tmp/install" "$@")

# A clone that is deleted before the program runs shows that it reads nothing from its sources.
git clone --quiet "$root" "$scratch/clone"
(cd "$scratch/clone" && cargo package --quiet --locked --no-verify --target-dir "$scratch/packaged")
mkdir "$scratch/unpacked"
tar -xzf "$scratch"/packaged/package/*.crate -C "$scratch/unpacked" --strip-components 1 -m
"${install[@]}" --root "$scratch/crate" --path "$scratch/unpacked"
rm -rf "$scratch/clone" "$scratch/unpacked"
try_on_example crate "$scratch/crate/bin/obs"

"${install[@]}" --root "$scratch/git" --git "file://$root" --rev "$(git -C "$root" rev-parse HEAD)" obs-index
try_on_example git "$scratch/git/bin/obs"

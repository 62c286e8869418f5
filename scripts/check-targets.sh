#!/usr/bin/env bash
# Type-checks and lints the library, the program, the tests and the benchmarks for other systems, without their
# C compilers or SDKs. It links and runs nothing.
#
#   rustup target add aarch64-apple-darwin x86_64-pc-windows-msvc
#   scripts/check-targets.sh [TARGET...]
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

(($#)) || set -- aarch64-apple-darwin x86_64-pc-windows-msvc
flags=()
for triple; do
  [[ -d $(rustc --print target-libdir --target "$triple") ]] || fail "run \`rustup target add $triple\` first"
  flags+=(--target "$triple")
  # The build scripts of SQLite and zstd get a compiler and an archiver that do nothing.
  export "CC_${triple//-/_}=true" "AR_${triple//-/_}=true"
done

# A folder of its own keeps those empty builds from a real build for the same target.
clippy=(cargo clippy --locked --keep-going --target-dir "$target/tmp/targets" "${flags[@]}")
"${clippy[@]}" --all-targets -- -D warnings
"${clippy[@]}" --lib --no-default-features -- -D warnings
echo "ok: $*"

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

# The build scripts of SQLite and zstd get a compiler that does nothing, and an archiver that makes empty files.
folder=$target/tmp/targets
mkdir -p "$folder"
cat >"$folder/archiver" <<'END'
#!/bin/sh
for word; do case $word in *.a) touch "${word#-out:}" ;; esac; done
END
chmod +x "$folder/archiver"

flags=()
for triple; do
  [[ -d $(rustc --print target-libdir --target "$triple") ]] || fail "run \`rustup target add $triple\` first"
  flags+=(--target "$triple")
  export "CC_${triple//-/_}=true" "AR_${triple//-/_}=$folder/archiver"
done

# A folder of its own keeps those empty builds from a real build for the same target.
clippy=(cargo clippy --locked --keep-going --target-dir "$folder" "${flags[@]}")
"${clippy[@]}" --all-targets -- -D warnings
"${clippy[@]}" --lib --no-default-features -- -D warnings
echo "ok: $*"

#!/usr/bin/env bash
# Builds the release's two files for this system, in target/dist/: a wheel, and an archive with the same program, its
# completions, man pages and licences. On Linux both run with glibc 2.17 or later.
#
#   scripts/package.sh [PROFILE]    # `release` unless given; `dev` is much quicker
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

profile=${1:-release}
triple=$(rustc --print host-tuple)
folder=$target/tmp/package
dist=$target/dist

# Zig is the C compiler and linker on Linux, because it can link against an older glibc than the system's.
packages=(maturin==1.17.1)
flags=(--profile "$profile" --target "$triple" --target-dir "$folder" --out "$scratch/wheel")
case $triple in
  *-linux-gnu)
    packages+=(ziglang==0.17.1)
    flags+=(--zig --compatibility manylinux2014)
    ;;
  # The program would otherwise need Microsoft's C runtime, which a new Windows lacks.
  *-windows-msvc) export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static" ;;
esac
tools=$(python_tools package "${packages[@]}")

# maturin takes licences only from beside pyproject.toml.
trap 'rm -rf "$scratch" "$root/LICENSE-THIRD-PARTY"' EXIT
"$tools/python" scripts/third_party_licences.py "$triple" LICENSE-THIRD-PARTY
# The wrappers around Zig are written to the cache folder. If that moved, Cargo would build everything again.
PATH=$tools:$PATH XDG_CACHE_HOME=$folder/cache maturin build "${flags[@]}"

"$tools/python" -m zipfile --extract "$scratch"/wheel/*.whl "$scratch/unpacked"
programs=("$scratch"/unpacked/*.data/scripts/obs*)
obs=${programs[0]}
chmod +x "$obs"
name=obs-$("$obs" --version | cut -d' ' -f2)-$triple

mkdir -p "$scratch/$name"/{bin,share/{bash-completion/completions,zsh/site-functions,fish/vendor_completions.d,doc/obs}}
cp "$obs" "$scratch/$name/bin"
cp README.md CHANGELOG.md LICENSE-* "$scratch/$name/share/doc/obs"
# Outside the checkout, the completions offer no workspace's own reports.
cd "$scratch/$name/share"
"$obs" completions bash >bash-completion/completions/obs
"$obs" completions zsh >zsh/site-functions/_obs
"$obs" completions fish >fish/vendor_completions.d/obs.fish
mkdir powershell elvish
"$obs" completions powershell >powershell/obs.ps1
"$obs" completions elvish >elvish/obs.elv
"$obs" completions --man man/man1 >/dev/null

rm -rf "$dist"
mv "$scratch/wheel" "$dist"
cd "$scratch"
case $triple in
  *-windows-*) "$tools/python" -m zipfile --create "$dist/$name.zip" "$name" ;;
  *) "$tools/python" -m tarfile --create "$dist/$name.tar.gz" "$name" ;;
esac
ls "$dist"/*

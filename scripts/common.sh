# shellcheck shell=bash
# Sourced by the check scripts: a scratch folder, and the tools that they need.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The user's own caches, sources and reports stay out of it.
export XDG_CACHE_HOME=$scratch/cache XDG_CONFIG_HOME=$scratch/config
unset OBS_CACHE

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Copies the example workspace out of the checkout, and prints where to.
copy_example() {
  cp -R "$root/examples/workspace" "$scratch/workspace"
  echo "$scratch/workspace"
}

# try_on_example NAME COMMAND... has an installed obs answer from a copy of the example, with a cache of its own.
try_on_example() {
  local workspace=$scratch/workspace
  [[ -d $workspace ]] || copy_example >/dev/null
  local program=("${@:2}" -C "$workspace" --cache "$scratch/$1.db")
  "${program[@]}" query weekly --week 2026-W51 >"$scratch/weekly"
  grep -q 0013 "$scratch/weekly" || fail "$1: the weekly report lacks observation 0013"
  "${program[@]}" search 'database is locked' >/dev/null || fail "$1: search found nothing"
  "${program[@]}" check --strict >/dev/null || fail "$1: the example has problems"
  echo "ok: $1"
}

# Prints the path of the program to check: $OBS_BINARY, else a debug build.
obs_binary() {
  [[ -n ${OBS_BINARY:-} ]] || cargo build --quiet --locked --manifest-path "$root/Cargo.toml" >&2 || return
  realpath "${OBS_BINARY:-$target/debug/obs}"
}

# python_tools NAME PACKAGE... installs packages in an environment of that name, and prints its bin folder.
python_tools() {
  local environment=$target/tmp/python/$1 python=python3 bin=bin
  [[ $OSTYPE != msys && $OSTYPE != cygwin ]] || python=python bin=Scripts
  [[ -x $environment/$bin/pip ]] || "$python" -m venv "$environment" >&2 ||
    fail 'Python 3 with venv is needed (Debian: apt install python3-venv)'
  "$environment/$bin/pip" install --quiet --disable-pip-version-check "${@:2}" >&2 || return
  echo "$environment/$bin"
}

# debian_tool COMMAND PACKAGE... installs Debian's packages if the command is missing and this is root, as in a container.
debian_tool() {
  if ! command -v "$1" >/dev/null && [[ $EUID == 0 ]] && command -v apt-get >/dev/null; then
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${@:2}" >/dev/null
  fi
  command -v "$1" >/dev/null || fail "$1 is needed (Debian: apt install ${*:2})"
}

# node_tools PACKAGE... installs packages from npm, and prints their bin folder.
node_tools() {
  local prefix=$target/tmp/node
  debian_tool npm npm
  npm install --silent --no-audit --no-fund --no-package-lock --prefix "$prefix" "$@" >&2 ||
    fail "cannot install $*"
  echo "$prefix/node_modules/.bin"
}

# conda_package SPEC installs a package from conda-forge, and prints its prefix.
conda_package() {
  local prefix=$target/tmp/conda/${1%%=*}
  [[ -d $prefix/conda-meta ]] || micromamba create --quiet -y -p "$prefix" -c conda-forge "$1" >&2 ||
    fail "$1 is needed: install it, or install micromamba to have it fetched"
  echo "$prefix"
}

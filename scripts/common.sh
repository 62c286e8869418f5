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

# Prints the path of the program to check: $OBS_BINARY, else a debug build.
obs_binary() {
  [[ -n ${OBS_BINARY:-} ]] || cargo build --quiet --locked --manifest-path "$root/Cargo.toml" >&2 || return
  realpath "${OBS_BINARY:-$target/debug/obs}"
}

# python_tools NAME PACKAGE... installs packages in an environment of that name, and prints its bin folder.
python_tools() {
  local environment=$target/tmp/python/$1
  [[ -x $environment/bin/pip ]] || python3 -m venv "$environment" >&2 ||
    fail 'Python 3 with venv is needed (Debian: apt install python3-venv)'
  "$environment/bin/pip" install --quiet --disable-pip-version-check "${@:2}" >&2 || return
  echo "$environment/bin"
}

# node_tools PACKAGE... installs packages from npm, and prints their bin folder.
node_tools() {
  local prefix=$target/tmp/node
  npm install --silent --no-audit --no-fund --no-package-lock --prefix "$prefix" "$@" >&2 ||
    fail "cannot install $*; Node.js with npm is needed"
  echo "$prefix/node_modules/.bin"
}

# conda_tool SPEC installs a package from conda-forge, and prints its bin folder.
conda_tool() {
  local prefix=$target/tmp/conda/${1%%=*}
  [[ -d $prefix/bin ]] || micromamba create --quiet -y -p "$prefix" -c conda-forge "$1" >&2 ||
    fail "$1 is needed: put it on the PATH, or install micromamba to have it fetched"
  echo "$prefix/bin"
}

#!/usr/bin/env bash
# Drives `obs mcp` with the official Python client, after linting the project's Python.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

binary=$(obs_binary)
python=$(python_tools mcp mcp mypy ruff sqlite-utils)
sources=("$root/scripts/mcp_client.py" "$root/benches/compare/load.py")

"$python/ruff" check --quiet --no-cache "${sources[@]}"
"$python/ruff" format --quiet --no-cache --diff "${sources[@]}"
"$python/mypy" --strict --no-error-summary --cache-dir "$target/tmp/mypy" "${sources[@]}"
"$python/python" "$root/scripts/mcp_client.py" "$binary" "$(copy_example)" "$scratch"

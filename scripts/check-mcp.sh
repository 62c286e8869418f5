#!/usr/bin/env bash
# Drives `obs mcp` with the official Python client.
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

binary=$(obs_binary)
python=$(python_tools mcp mcp)
"$python/python" "$root/scripts/mcp_client.py" "$binary" "$(copy_example)" "$scratch"

#!/usr/bin/env bash
# command-reference.sh BIN_DIR: fails if docs/reference/commands.md is not what the programs say.
set -euo pipefail
project=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../..

python3 "$project/scripts/command_reference.py" "$1" | diff "$project/docs/reference/commands.md" - ||
  { echo "docs/reference/commands.md is out of date; run ./dev docs" >&2; exit 1; }

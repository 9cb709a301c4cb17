#!/usr/bin/env bash
# tutorial.sh BIN_DIR [TUTORIAL]: runs every sh block of the tutorial as a new user would, in an empty
# home folder with nothing of the checkout on the PATH, and checks what the text says will happen.
set -euo pipefail
programs=$(realpath "$1")
tutorial=$(realpath "${2:-$(dirname "${BASH_SOURCE[0]}")/../../docs/tutorial.md}")
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"

{
  # shellcheck disable=SC2016  # The script expands it.
  echo 'trap '\''kill $(jobs -p) 2>/dev/null || true; wait'\'' EXIT'
  awk '/^```$/ { inside = 0 } inside; /^```sh$/ { inside = 1 }' "$tutorial"
} >commands.sh

fail() { cat output >&2; echo "tutorial: $1" >&2; exit 1; }

env -i HOME="$home" PATH="$programs:/usr/bin:/bin" PERFLAB_HOST_LOCK="$home/lock" \
  timeout 420 bash -e commands.sh >output 2>&1 </dev/null || fail "a command failed, or took too long"

culprit=$(git -C numbers log --format=%H --grep='Simplify the search' | cut -c 1-10)
expect() { grep -qE "$1" output || fail "nothing in the output matches '$1'"; }
expect '^find +Slower +0\.[0-9]+ '
expect "^Commit +$culprit"
expect "found the culprit: $culprit Simplify the search"
echo "tutorial: $programs/perflab found the slow commit by hand and in a lab"

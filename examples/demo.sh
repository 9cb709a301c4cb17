#!/usr/bin/env bash
# Starts a lab in a temporary folder, and has it compare two commits of the example in words/.
# Usage: demo.sh PERFLAB [FLAG OF `perflab run`]...
set -euo pipefail

perflab=$(realpath "$1")
examples=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
work=$(mktemp -d)
lab=

finish() {
  if [[ -n $lab ]] && kill "$lab" 2>/dev/null; then wait "$lab" || true; fi
  rm -rf "$work"
}
trap finish EXIT

# Keeps the demo's lab apart from any of the user's own.
export HOME=$work PERFLAB_CONNECTION=$work/lab/connection.json

"$examples/make-repository.sh" "$work/words"
cd "$work/words"

echo "\$ perflab up" >&2
"$perflab" up --data "$work/lab" --listen 127.0.0.1:0 2>"$work/lab.log" &
lab=$!
until [[ -e $PERFLAB_CONNECTION ]]; do
  if ! kill -0 "$lab" 2>/dev/null; then
    cat "$work/lab.log" >&2
    exit 1
  fi
  sleep 0.1
done

echo "\$ perflab run --base HEAD~1 --diff HEAD --rounds 40" >&2
"$perflab" run --base HEAD~1 --diff HEAD --rounds 40 "${@:2}"

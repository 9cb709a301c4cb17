#!/usr/bin/env bash
# Starts a lab in a temporary folder. It compares two commits of the example in words/, and then
# watches a branch of 40 and finds the slow one by itself.
# Usage: demo.sh PERFLAB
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

"$examples/make-repository.sh" "$work/words" 26 12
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

show() {
  printf '\n$ perflab %s\n' "$*" >&2
  "$perflab" "$@"
}

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 600))
  echo "Waiting for $1." >&2
  until "${@:2}"; do
    if ((SECONDS > deadline)); then
      cat "$work/lab.log" >&2
      echo "demo: gave up waiting for $1" >&2
      exit 1
    fi
    sleep 1
  done
}

has_baseline() {
  (($("$perflab" history --project words --filter LookUp --metric time --format jsonl 2>/dev/null |
    wc -l) >= 10))
}

find_alert() {
  alert=$("$perflab" alerts --project words --format jsonl |
    sed -En '/"culprit": ?"[0-9a-f]{40}".*"LookUp"/s/.*"id": ?([0-9]+).*/\1/p')
  [[ -n $alert ]]
}

show run --base main~39 --diff main

git branch stable main~30
show watch --branch stable --configuration gcc --backfill 10 --poll 1s
await "the first 10 commits to be measured" has_baseline

echo $'\n$ git branch --force stable main     # 30 commits land at once' >&2
git branch --force stable main
await "the lab to measure the last of them, suspect it, confirm it and bisect" find_alert
show alert log "$alert"
show alert show "$alert"

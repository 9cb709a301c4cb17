# shellcheck shell=bash
# What the demos share: a lab in the temporary folder $work. Their one argument is the perflab program.

perflab=$(realpath "$1")
work=$(mktemp -d)
lab=

finish() {
  if [[ -n $lab ]] && kill "$lab" 2>/dev/null; then wait "$lab" || true; fi
  rm -rf "$work"
}
trap finish EXIT

# Keeps the demo's lab apart from any of the user's own.
export HOME=$work PERFLAB_CONNECTION=$work/lab/connection.json

start_lab() {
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
}

show() {
  printf '\n$ perflab %s\n' "$*" >&2
  "$perflab" "$@"
}

# await WHAT COMMAND...
await() {
  local deadline=$((SECONDS + 3600))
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

# has_history PROJECT POINTS
has_history() {
  (($("$perflab" history --project "$1" --filter '*LookUp' --metric time --format jsonl 2>/dev/null |
    wc -l) >= $2))
}

# find_alert PROJECT: sets $alert, once one has its culprit.
find_alert() {
  alert=$("$perflab" alerts --project "$1" --format jsonl |
    sed -En '/"culprit": ?"[0-9a-f]{40}".*LookUp"/s/.*"id": ?([0-9]+).*/\1/p' | head -n 1)
  [[ -n $alert ]]
}

# follow_slowdown PROJECT MEASURED LANDING FLAG...: watches a branch that ends LANDING commits before
# main, and moves it to main once MEASURED commits have been.
follow_slowdown() {
  git branch stable "main~$3"
  show watch --branch stable --backfill "$2" --poll 1s "${@:4}"
  await "the first $2 commits to be measured" has_history "$1" "$2"

  printf '\n$ git branch --force stable main     # %d commits land at once\n' "$3" >&2
  git branch --force stable main
  await "the lab to measure the last of them, suspect it, confirm it and bisect" find_alert "$1"
  show alert log "$alert"
  show alert show "$alert"
}

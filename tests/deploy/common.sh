# What the deployment tests share: a temporary folder, processes that end with the test, and checks.
# A test sources this with its own arguments, of which the first is the folder of perflab's programs.
# shellcheck shell=bash
set -euo pipefail

if [[ ! -x ${1:-}/perflab || ! -x $1/perflab-agent ]]; then
  echo "Usage: $0 BIN_DIR, the folder of perflab and perflab-agent" >&2
  exit 2
fi
PATH=$(realpath "$1"):$PATH
# shellcheck disable=SC2034 # The tests use it.
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(realpath "$(mktemp -d)")
readonly patience=300
declare -A pids=()
started=()
passed=0

# Keeps the test from the user's own lab, settings and proxy.
unset "${!PERFLAB_@}" "${!GIT_@}"
export HOME=$work/home PERFLAB_HOST_LOCK=$work/host.lock no_proxy='*' NO_PROXY='*'
unset {http,https,all,grpc}_proxy {HTTP,HTTPS,ALL}_PROXY
mkdir "$HOME" "$work/logs"
touch "$work/ports"
cd "$work"

finish() {
  local status=$? index
  set +e
  ((status == 0)) || tail --verbose --lines=25 "$work"/logs/* >&2
  if declare -F before_finish >/dev/null; then before_finish; fi
  for ((index = ${#started[@]} - 1; index >= 0; index--)); do stop "${started[index]}"; done
  rm -rf "$work"
  echo "$passed passed, $((status != 0)) failed"
  exit "$status"
}
trap finish EXIT
trap 'exit 130' INT TERM

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

pass() {
  echo "ok: $1"
  passed=$((passed + 1))
}

# need PROGRAM...
need() {
  local program
  for program; do command -v "$program" >/dev/null || fail "$program is not on the PATH"; done
}

# expect WHAT WANTED ACTUAL
expect() {
  [[ $3 == "$2" ]] || fail "$1: wanted '$2', but got '$3'"
  pass "$1"
}

# check WHAT COMMAND...
check() {
  ("${@:2}") >"$work/logs/check" 2>&1 || fail "$1"
  pass "$1"
}

# await WHAT COMMAND...: repeats it until it succeeds, unless a started process dies first.
await() {
  local deadline=$((SECONDS + patience)) name
  until ("${@:2}") >"$work/logs/await" 2>&1; do
    for name in "${!pids[@]}"; do
      kill -0 "${pids[$name]}" 2>/dev/null || fail "$name ended while waiting until $1"
    done
    ((SECONDS < deadline)) || fail "gave up waiting until $1"
    sleep 0.3
  done
  pass "$1"
}

# prints TEXT COMMAND...
prints() {
  local actual
  actual=$("${@:2}") || return
  echo "$actual"
  [[ $actual == "$1" ]]
}

# start NAME COMMAND...: runs it in the background, with its output in logs/NAME.
start() {
  "${@:2}" >>"$work/logs/$1" 2>&1 </dev/null &
  pids[$1]=$!
  started+=("$1")
}

# stop NAME [SIGNAL]: if it is running. Whatever outlasts the signal by 30 seconds is killed.
stop() {
  local pid=${pids[$1]:-} deadline=$((SECONDS + 30))
  [[ -n $pid ]] || return 0
  unset "pids[$1]"
  {
    kill "-${2:-TERM}" "$pid" || true
    while kill -0 "$pid"; do
      ((SECONDS < deadline)) || kill -KILL "$pid" || true
      sleep 0.1
    done
    wait "$pid" || true
  } 2>/dev/null
}

# A port that nothing uses, that the kernel does not hand out, and that was not given before.
free_port() {
  local port
  while port=$((20000 + SRANDOM % 12000)); do
    grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp /proc/net/tcp6 "$work/ports" || break
  done
  printf ':%04X \n' "$port" >>"$work/ports"
  echo "$port"
}

# The name and state of each machine that has an agent.
machines() {
  perflab machines --format json | jq -r '.[] | select(.state != "imported") | "\(.name) \(.state)"'
}

# measure SELECTOR COMMAND: has the lab time a shell command on the selected machines.
measure() {
  local project=$work/project
  if [[ ! -d $project ]]; then
    git init --quiet --initial-branch=main "$project"
    git -C "$project" -c user.name=test -c user.email=test@example.com \
      commit --quiet --allow-empty --message=First
  fi
  cat >"$project/perflab.toml" <<END
project = "measured"
repository = "."
[suites.command]
format = "command"
run = '''$2'''
END
  timeout "$patience" perflab run --config "$project/perflab.toml" --revision main --rounds 2 --on "$1"
}

# The machines that `measure` has results from.
measured_on() { perflab export --project measured --format jsonl | jq -rs 'map(.machine) | unique[]'; }

#!/usr/bin/env bash
# Measures each example suite in a temporary lab: whole, and then with --filter. It uses no network.
# `./dev deploy examples` installs what it needs, and runs it.
# Usage: examples.sh BIN_DIR
set -euo pipefail

perflab=$(realpath "${1:?usage: examples.sh BIN_DIR}")/perflab
examples=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../examples")
tools=$(realpath "$examples/../build-tools")
jars=/usr/share/maven-repo
work=$(mktemp -d)
lab=
passed=0

finish() {
  if [[ -n $lab ]] && kill "$lab" 2>/dev/null; then wait "$lab" || true; fi
  rm -rf "$work"
}
trap finish EXIT

fail() {
  echo "examples: $*" >&2
  exit 1
}

# Jobs inherit all this from the agent.
isolate() {
  # Debian's Rust, and a copy of the Criterion that it has compiled.
  export PATH=/usr/bin:$PATH CARGO_HOME=$tools/criterion/cargo CARGO_TARGET_DIR=$work/target
  export HOME=$work MAVEN_OPTS=-Duser.home=$work GOPROXY=off
  export PERFLAB_CONNECTION=$work/lab/connection.json PERFLAB_HOST_LOCK=$work/host.lock
  # Only names are checked, so a busy machine does not matter.
  export PERFLAB_MAX_LOAD=1000
}

start_lab() {
  local deadline=$((SECONDS + 60))
  "$perflab" up --data "$work/lab" --listen 127.0.0.1:0 >"$work/lab.log" 2>&1 &
  lab=$!
  until [[ -n $("$perflab" machines --format jsonl 2>/dev/null) ]]; do
    ((SECONDS < deadline)) || fail "the lab did not start: $(<"$work/lab.log")"
    sleep 0.2
  done
}

# Makes a repository of an example, and goes there.
enter() {
  cp -R "$examples/$1" "$work/example-$1"
  cd "$work/example-$1"
  git init --quiet --initial-branch=main
  git add --all
  git -c user.name=perflab -c user.email=perflab@invalid commit --quiet --message "Add $1"
}

# expect FILTER LAUNCHES NAME...: with that filter, or with none if it is empty, the harness is
# launched so many times, and the matrix has just these.
expect() {
  local run launches names
  run=$("$perflab" run --revision HEAD --rounds 1 ${1:+--filter "$1"} --detach 2>"$work/run.log") ||
    fail "$(<"$work/run.log")"
  "$perflab" run --attach "$run" --format csv >"$work/matrix.csv" 2>"$work/run.log" ||
    fail "$(<"$work/run.log")"
  "$perflab" logs "$run" >"$work/job.log"
  launches=$(grep -c '^== round' "$work/job.log" || true)
  names=$(sed -n 's/,time,ns,.*,ok,.*//p' "$work/matrix.csv" | LC_ALL=C sort | paste -sd ' ')
  [[ $launches == "$2" && $names == "${*:3}" ]] ||
    fail "${PWD##*-} with filter '$1': expected $2 launches of ${*:3}; got $launches of $names"
  echo "ok: ${PWD##*-} ${1:-whole}"
  passed=$((passed + 1))
}

# The lab drops results that were not asked for, so only the harness's own log shows that it obeyed.
expect_not_run() {
  if grep -F "$1" "$work/job.log" >&2; then fail "${PWD##*-} ran $1 in spite of the filter"; fi
}

check_go() {
  local name=example.com/words.Benchmark
  enter go
  expect '' 2 "$name"{Count/sentences={10,1000},Longest}
  expect '*Longest*' 1 "${name}Longest"
}

check_rust() {
  cp -a "$tools/criterion/target" "$CARGO_TARGET_DIR"
  enter rust
  expect '' 3 count/10 count/1000 longest
  expect count/10 1 count/10
  expect_not_run count/1000
}

check_jmh() {
  local name=words.WordsBenchmark
  mkdir "$HOME/.m2"
  echo '<settings><offline>true</offline></settings>' >"$HOME/.m2/settings.xml"
  cp -Rs "$jars" "$HOME/.m2/repository"
  cp -Rsf "$tools/jmh$jars/org/openjdk" "$HOME/.m2/repository/org"
  enter jmh
  expect '' 2 "$name".{count,longest}"(sentences="{10,1000}")"
  expect '*.count*' 1 "$name.count(sentences="{10,1000}")"
  expect_not_run "$name.longest"
}

isolate
# Go adds the number of processors to a name, unless that is 1.
export GOMAXPROCS=1
start_lab

check_go
check_rust
check_jmh

echo "$passed passed, 0 failed"

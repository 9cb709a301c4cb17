#!/usr/bin/env bash
# Lints the example suites, and measures each in a temporary lab: whole, and then with --filter.
# It uses no network, and skips a suite whose tools are not on the PATH or whose harness is missing:
#
#   go     golang-go
#   rust   cargo, rustfmt, librust-criterion-dev
#   jmh    default-jdk-headless, maven, libmaven-{compiler,jar,resources,shade}-plugin-java, junit5,
#          libcommons-math3-java, libjoptsimple-java, libjmh-java
#
# Debian 12 has no libjmh-java. Unpack Debian unstable's with `dpkg -x`, and name the folder in
# JMH_ROOT.
# Usage: examples.sh BIN_DIR
set -euo pipefail

perflab=$(realpath "${1:?usage: examples.sh BIN_DIR}")/perflab
examples=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../examples")
crates=/usr/share/cargo/registry
jars=/usr/share/maven-repo
jmh=$(realpath -m "${JMH_ROOT:-}$jars/org/openjdk")
work=$(mktemp -d)
lab=
passed=0
skipped=0

finish() {
  if [[ -n $lab ]] && kill "$lab" 2>/dev/null; then wait "$lab" || true; fi
  rm -rf "$work"
}
trap finish EXIT

fail() {
  echo "examples: $*" >&2
  exit 1
}

skip() {
  echo "examples: skipped $1, which needs $2" >&2
  skipped=$((skipped + 1))
}

has() { hash "$@" 2>/dev/null; }

# Jobs inherit all this from the agent.
isolate() {
  export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
  export HOME=$work CARGO_HOME=$work/cargo MAVEN_OPTS=-Duser.home=$work GOPROXY=off
  export PERFLAB_CONNECTION=$work/lab/connection.json PERFLAB_HOST_LOCK=$work/host.lock
  # Only names are checked, so neither a busy machine nor slow code matters.
  export PERFLAB_MAX_LOAD=1000 CARGO_PROFILE_BENCH_OPT_LEVEL=0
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
  local name=example.com/words.Benchmark unformatted
  enter go
  unformatted=$(gofmt -d .)
  [[ -z $unformatted ]] || fail "$unformatted"
  go vet ./...
  expect '' 2 "$name"{Count/sentences={10,1000},Longest}
  expect '*Longest*' 1 "${name}Longest"
}

check_rust() {
  mkdir "$CARGO_HOME"
  cat >"$CARGO_HOME/config.toml" <<END
source.crates-io.replace-with = "debian"
source.debian.directory = "$crates"
net.offline = true
END
  enter rust
  rustfmt --check --edition 2021 src/*.rs benches/*.rs
  expect '' 3 count/10 count/1000 longest
  expect count/10 1 count/10
  expect_not_run count/1000
}

check_jmh() {
  local name=words.WordsBenchmark
  mkdir "$HOME/.m2"
  echo '<settings><offline>true</offline></settings>' >"$HOME/.m2/settings.xml"
  cp -Rs "$jars" "$HOME/.m2/repository"
  cp -Rsf "$jmh" "$HOME/.m2/repository/org"
  enter jmh
  expect '' 2 "$name".{count,longest}"(sentences="{10,1000}")"
  expect '*.count*' 1 "$name.count(sentences="{10,1000}")"
  expect_not_run "$name.longest"
}

isolate
# Go adds the number of processors to a name, unless that is 1.
export GOMAXPROCS=1
start_lab

if has go gofmt; then check_go; else skip go "go and gofmt"; fi
if has cargo rustfmt && compgen -G "$crates/criterion-[0-9]*" >/dev/null; then
  check_rust
else
  skip rust "cargo, rustfmt and librust-criterion-dev"
fi
if has mvn javac && [[ -d $jmh/jmh ]]; then check_jmh; else skip jmh "mvn, javac and libjmh-java"; fi

echo "$passed passed, 0 failed, $skipped skipped"
((passed > 0)) || fail "no suite could be run"

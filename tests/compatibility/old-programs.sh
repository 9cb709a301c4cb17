#!/usr/bin/env bash
# old-programs.sh BIN_DIR [OLD_BIN_DIR]: has each release's client and agent complete runs against the
# lab of BIN_DIR. They are built from git's history into build-released/, unless OLD_BIN_DIR has
# the programs of one release.
set -euo pipefail
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
root=$(realpath "$here/../..")
olds=()

# build COMMIT
build() {
  local folder=$root/build-released/$1
  if [[ ! -d $folder ]]; then
    git -C "$root" cat-file -e "$1^{commit}" ||
      { echo "$0: this clone lacks commit $1; run git fetch --unshallow" >&2; exit 2; }
    rm -rf "$folder.part"
    mkdir -p "$folder.part"
    git -C "$root" archive "$1" | tar --extract --directory "$folder.part"
    mv "$folder.part" "$folder"
  fi
  # A later compiler may warn of more than the release's did.
  cmake -S "$folder" --preset client -DCMAKE_COMPILE_WARNING_AS_ERROR=OFF --log-level=WARNING >/dev/null
  CCACHE_BASEDIR=$folder cmake --build "$folder/build-client" --target perflab perflab-agent \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
  olds+=("$folder/build-client/bin")
}

if (($# > 1)); then
  olds=("$(realpath "$2")")
elif (($# == 1)); then
  for release in "$here"/releases/*; do build "$(<"$release/commit")"; done
fi
# shellcheck source=tests/deploy/common.sh
source "$here/../deploy/common.sh"
# shellcheck source=tests/compatibility/helpers.sh
source "$here/helpers.sh"
need curl git jq
new=$(dirname "$(command -v perflab)")
export PERFLAB_CONNECTION=$PWD/lab/connection.json PERFLAB_MAX_LOAD=9999
export GIT_{AUTHOR,COMMITTER}_NAME=perflab GIT_{AUTHOR,COMMITTER}_EMAIL=perflab@invalid

make_repository() {
  local cost
  git init --quiet --initial-branch=main repository
  cp "$here"/project/* repository
  sed -i 's|^repository = .*|repository = "."|' repository/perflab.toml
  # These use what the protocol has gained: the result of a launch that exits with an error, and
  # a job's hint that a suite lists nothing.
  cat >repository/failing.toml <<'TOML'
project = "failing"
repository = "."
[suites.failing]
format = "go"
batch = "all"
run = "printf 'BenchmarkGood 1 100 ns/op\\n--- FAIL: BenchmarkBad\\nFAIL\\n'; exit 1"
[suites.unlisted]
format = "google-benchmark"
run = "cp result.json {output}; true {args}"
TOML
  jq -n '{context: {}, benchmarks: [{name: "sound", iterations: 1, real_time: 50, cpu_time: 50, time_unit: "ns"}]}' \
    >repository/result.json
  for cost in 100 200; do
    echo "$cost" >repository/cost
    git -C repository add --all
    git -C repository commit --quiet --message="Cost $cost"
  done
}

is_idle() { machines | grep -x "$1 idle"; }

# pair NAME CLIENT_DIR AGENT_DIR: each pair has a machine and projects of its own, so that its client
# pushes every commit and its agent fetches them.
pair() {
  local name=$1 client=$2/perflab status=0 code
  code=$("$client" token create --role join 2>>logs/client)
  start "$name" "$3/perflab-agent" --join "${code##* }" --data "$name" --name "$name"
  await "$name: the agent joins" is_idle "$name"
  sed -i "s/^project = .*/project = \"$name\"/" repository/{perflab,failing}.toml
  echo placeholder | "$client" secret set FEED --project "$name" 2>>logs/client
  local run=(timeout 300 "$client" run --on "name=$name" --base HEAD~1 --diff HEAD --format json)

  "${run[@]}" --config repository/perflab.toml --fail-on-regression >matrix.json 2>>logs/client || status=$?
  expect "$name: the gate finds a regression" 1 "$status"
  expect "$name: the matrix has both benchmarks" "rest 50 50 Same,work 100 200 Slower" \
    "$(jq -r 'map("\(.benchmark) \(.base + 0) \(.diff + 0) \(.verdict)") | sort | join(",")' matrix.json)"
  "$client" logs >logs/run
  check "$name: the client reads the log" grep -q 'in step build' logs/run

  status=0
  "${run[@]}" --config repository/failing.toml --rounds 2 >matrix.json 2>>logs/client || status=$?
  # An agent that cannot send what a failed launch left fails its job.
  check "$name: a run with a failing harness ends" test "$status" = 0 -o "$status" = 3
  check "$name: that failure is shown, and the other suite measured" jq -e \
    'any(.status == "failed") and any(.benchmark == "sound" and .diff == 50)' matrix.json
  expect "$name: the client was sent a hint" true \
    "$(web "/api/v1/Controller/ListRuns?project=$name" | jq '.runs[0].jobs[0].hints | length > 0')"
  stop "$name"
}

make_repository
start lab perflab up --data lab --listen 127.0.0.1:0 --no-agent
await "today's lab is ready" perflab project list
for index in "${!olds[@]}"; do
  old=${olds[index]}
  echo "with $old"
  if cmp -s "$old/perflab" "$new/perflab"; then fail "the old programs are today's"; fi
  pair "old-client-$index" "$old" "$new"
  pair "old-agent-$index" "$new" "$old"
  pair "both-old-$index" "$old" "$old"
done
check "the store is sound" perflab check

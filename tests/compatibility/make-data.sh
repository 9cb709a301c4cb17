#!/usr/bin/env bash
# make-data.sh BIN_DIR RELEASE_DIR: has a release's programs fill a lab with every kind of record.
# Packs its folder, a backup and the agents' folders as data.tar.gz, without what is private.
set -euo pipefail
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

# Agents and RocksDB store the host's name, so these processes get one of their own.
if [[ ${1:-} != --renamed ]]; then
  # shellcheck disable=SC2016 # The inner shell expands them.
  exec unshare --user --map-root-user --uts sh -c 'hostname lab-host && exec "$0" --renamed "$@"' "$0" "$@"
fi
shift
release=$(realpath "${2:?Usage: $0 BIN_DIR RELEASE_DIR}")
# shellcheck source=tests/deploy/common.sh
source "$here/../deploy/common.sh"
# shellcheck source=tests/compatibility/helpers.sh
source "$here/helpers.sh"
need curl git jq protoc

export PERFLAB_CONNECTION=$work/lab/connection.json PERFLAB_MAX_LOAD=9999
export GIT_{AUTHOR,COMMITTER}_NAME=perflab GIT_{AUTHOR,COMMITTER}_EMAIL=perflab@invalid
readonly century=36500d
# Commands store some paths as they are given, and this one says nothing of the machine.
readonly cwd=/proc/self/cwd

start_lab() {
  start lab perflab up --data lab --listen 127.0.0.1:0 --no-agent --lease 1h
  await "the lab is ready" perflab project list
}

is_idle() { machines | grep -x "$1 idle"; }

# Its jobs get profilers that fail, since a real one's output names the machine's libraries.
start_agent() {
  start "$1" env PATH="$work/tools" PERFLAB_HOST_LOCK="$work/$1.lock" "$(command -v perflab-agent)" \
    --connection lab/join.json --data "agents/$1" --name "$1" --label "role=$1"
  await "$1 has joined" is_idle "$1"
}

make_repository() {
  local day=0 cost
  git init --quiet --initial-branch=main repository
  git config --global "url.file://$work/repository.insteadOf" file://repository
  cp "$here"/project/* repository
  for cost in 100 100 200; do
    echo "$cost" >repository/cost
    git -C repository add --all
    day=$((day + 1))
    GIT_COMMITTER_DATE=2024-01-0${day}T00:00Z GIT_AUTHOR_DATE=2024-01-0${day}T00:00Z \
      git -C repository commit --quiet --allow-empty --message="Cost $cost"
  done
  git -C repository tag v1 main~2
  git -C repository update-ref refs/pull/7/head "$(git -C repository commit-tree -p v1 -m Propose 'main^{tree}')"
}

run() { perflab run --config repository/perflab.toml --queue-timeout $century "$@"; }

# request_with FIELDS: a comparison like run 1, with fields that no flag gives.
request_with() {
  web /api/v1/Controller/GetRun?id=1 | jq --compact-output --arg timeout "$((36500 * 86400))s" \
    "{config: .request.config, arms: .request.arms, queue_timeout: \$timeout} + $1"
}

submit() { web /api/v1/Controller/SubmitRun --data-binary @- | jq --exit-status .id; }

inspect() {
  request_with "{filters: [\"work\"], platforms: [{machine: \"$1\", configuration: \"default\"}], inspection: {}}" |
    submit
}

has_succeeded() { perflab runs "$1" --format json | jq -e '.[0].state == "succeeded"'; }

add_credentials() {
  echo placeholder | perflab secret set FEED --project scripted
  echo placeholder | perflab secret set GIT --project scripted --url https://git.invalid/
  perflab token create --role viewer --name reader --expires $century >/dev/null
  perflab token create --role uploader --name revoked >/dev/null
  perflab token revoke "$(perflab token list --format json | jq '.[] | select(.name == "revoked").id')"
}

# The restore gives the store, and so the leases in the spools, an epoch.
back_up_and_restore() {
  perflab backup $cwd/backup
  stop lab
  rm -r lab
  perflab restore $cwd/backup --data lab
  start_lab
  await "the agent is back" is_idle idle
}

add_runs() {
  local head
  inspect idle
  head=$(git -C repository rev-parse refs/pull/7/head)
  request_with "{rounds: 1, request_id: \"once\", pull_request: {number: 7, head: \"$head\", base_branch: \"main\"}}" |
    tee "$release/pull-request.json" | submit
  await "the pull request is measured" has_succeeded 3
  (
    cd repository
    echo 300 >cost
    cat >local.toml <<'TOML'
project = "scripted"
repository = "."
[suites.timed]
format = "command"
run = ["cat", "cost"]
[suites.broken]
run = "echo no luck >&2; exit 3"
[configurations.fast]
env = { MODE = "fast" }
TOML
    perflab run --config $cwd/local.toml --base main --diff . --rounds 1 || (($? == 3))
  )
  perflab watch --config repository/perflab.toml --on name=idle --rounds 1
  await "the watched branch is measured" has_succeeded 5
  perflab bisect --config repository/perflab.toml --good v1 --bad main --filter work
}

add_imports() {
  # It has a step in two benchmarks, and a machine that falls silent.
  cp "$release/history.csv" .
  perflab import --project imported --history history.csv
  perflab alerts --project imported
  perflab alert defer 1 --milestone 2.0 --to owner --note 'after the release'
  perflab mute 'Sockets.*' --project imported --for $century --reason 'a new network card'

  printf 'benchmark,value,kind,status,message\nsampled,5,,,\nstated,6,summary,,\nlost,,,failed,it threw\n' >small.csv
  perflab import --project files --revision v1 --date 2024-03-01 --branch stable --machine m1 \
    --configuration gcc --os 'Windows 11' --arch x86 --processor Made-up small.csv
  # Stored in parts, and its file as a blob.
  awk 'BEGIN { print "benchmark,value"; for (row = 0; row < 150000; row++) print "large," 7 + row % 2 }' >large.csv
  perflab import --project files --revision v2 --date 2024-03-02 --machine m1 large.csv
}

# Whether an agent's last report ends its stage or gives its job up: fields 6 and 7 of a Report.
has_spooled_all() {
  local last
  last=$(find "agents/$1/spool" -type f -printf '%f\n' | sort -n | tail -n 1)
  protoc --decode_raw <"agents/$1/spool/$last" | grep -E '^  [67]: '
}

# Each of these agents is in another step when the controller goes, and spools the rest of its stage.
leave_jobs_open() {
  local -A steps=([building]=build [measuring]=run [inspecting]=trace [faulty]=run)
  local name
  for name in building measuring inspecting faulty; do
    start_agent $name
    touch "$HOME/hold-$name-${steps[$name]}"
  done
  run --detach --on name=building --revision v1 --rounds 1
  run --detach --on name=measuring --base v1 --diff main --rounds 2
  inspect inspecting
  run --detach --on name=faulty --revision v1 --rounds 1
  for name in "${!steps[@]}"; do await "$name is held" test -e "$HOME/held-$name"; done
  run --detach --on name=building --revision v1 --rounds 1 # It stays queued.
  perflab cancel "$(run --detach --on name=building --revision main)"
  perflab machine label idle quiet pool=small
  perflab alerts --project scripted
  perflab check
  stop lab
  rm "$HOME"/hold-*
  for name in "${!steps[@]}"; do
    await "$name has spooled its stage" has_spooled_all "$name"
    stop "$name"
  done
  stop idle
}

pack() {
  local identity
  for identity in agents/*/identity.json; do
    jq '.connection |= map_values("")' "$identity" >emptied.json
    mv emptied.json "$identity"
  done
  rm lab/secrets/* backup/secrets/* lab/*.json lab/port lab/store/LOG* lab/mirrors/*/FETCH_HEAD agents/*/perflab-launcher
  echo 0 >backup/port
  tar --create --sort=name --numeric-owner --owner=0 --group=0 lab backup agents | gzip -9n >"$release/data.tar.gz"
}

mkdir tools
for tool in cat sh sleep; do ln -s "$(command -v $tool)" tools; done
for tool in perf valgrind; do ln -s "$(type -P false)" tools/$tool; done
make_repository
start_lab
start_agent idle
add_credentials
# Checking the regression again takes rounds beyond the run's own.
run --base v1 --diff main --fail-on-regression || (($? == 1))
back_up_and_restore
add_runs
add_imports
# Opening the store moves its log into tables, so what follows stays in the log.
stop lab
start_lab
leave_jobs_open
pack

#!/usr/bin/env bash
# Unpacks what ./dev package made, outside the checkout, and checks each part. It also installs the
# last commit from a clone.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
project=$PWD
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

# finds_slowdown BIN_FOLDER: the main job, with nothing of the checkout on the PATH.
finds_slowdown() (
  HOME=$(mktemp -d -p "$root")
  cd "$HOME"
  export HOME PATH=$1:/usr/bin:/bin PERFLAB_HOST_LOCK=$HOME/lock
  git init -q repository && cd repository
  printf '%s\n' 'project = "p"' 'repository = "."' '[suites.nap]' 'format = "command"' \
    'run = ["sh", "nap"]' >perflab.toml
  for length in 0.01 0.2; do
    echo "sleep $length" >nap
    git add . && git -c user.name=perflab -c user.email=perflab@invalid commit -qm "Nap $length"
  done
  perflab run --local --base HEAD~1 --diff HEAD --rounds 10 --format json 2>"$HOME/log" |
    jq -e '.[] | select(.metric == "time") | .verdict == "Slower"' >/dev/null
  echo "packages: $1 finds the slowdown"
)

for package in build/packages/perflab*.deb; do dpkg-deb -x "$package" "$root/deb"; done
tests/docs/tutorial.sh "$root/deb/usr/bin" "$root/deb/usr/share/doc/perflab/docs/tutorial.md"

# The other way to install, from a clone that is gone by the time its programs run.
git clone --quiet "file://$project" "$root/clone"
"$root/clone/dev" install "$root/prefix" 2>"$root/install.log" || { cat "$root/install.log" >&2; exit 1; }
rm -rf "$root/clone"
tests/docs/tutorial.sh "$root/prefix/bin" "$root/prefix/share/doc/perflab/docs/tutorial.md"

mkdir "$root/tar" "$root/static"
tar -xf build/packages/perflab-[0-9]*.tar.gz -C "$root/tar" --strip-components=1
tar -xf build/packages/perflab-agent-*-static.tar.gz -C "$root/static" --strip-components=1
file "$root/static/bin/perflab-agent" | grep -q 'statically linked'
cp "$root/static/bin/perflab-agent" "$root/tar/bin"
finds_slowdown "$root/tar/bin"

# systemd looks for a bare name only in the system's own folders.
mkdir "$root/units"
for unit in "$root"/deb/usr/lib/systemd/system/*; do
  sed "s|^ExecStart=|&$root/deb/usr/bin/|" "$unit" >"$root/units/${unit##*/}"
done
complaints=$(systemd-analyze verify --recursive-errors=no "$root"/units/* 2>&1)
[[ -z $complaints ]] || { echo "$complaints" >&2; exit 1; }
systemd-sysusers --dry-run "$root"/deb/usr/lib/sysusers.d/* 2>/dev/null
xmllint --noout --nonet "$project/deploy/launchd/perflab.agent.plist"

for program in perflab perflab-agent; do
  page=$(MANWIDTH=200 man --warnings -l "$root/deb/usr/share/man/man1/$program.1" 2>"$root/warnings")
  [[ $page == *--connection* && ! -s $root/warnings ]]
done

# shellcheck source=deploy/completion.bash
source "$root/deb/usr/share/bash-completion/completions/perflab"
completes() {
  COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
  _perflab "$root/deb/usr/bin/$2"
  [[ ${COMPREPLY[*]} == "$1" ]]
}
completes bisect perflab bis
completes '--fail-on-regression --fail-on-inconclusive' perflab run --fail
completes --service perflab-agent --serv
echo "packages: units, man pages and completion are sound"

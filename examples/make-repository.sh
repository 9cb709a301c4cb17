#!/usr/bin/env bash
# Makes FOLDER a git repository with two commits: words/, then slowdown.patch.
# Usage: make-repository.sh FOLDER
set -euo pipefail

examples=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
mkdir -p "$1"
cp -R "$examples/words/." "$1"
cd "$1"

commit() {
  git add --all
  git -c user.name=perflab -c user.email=perflab@invalid -c commit.gpgSign=false \
    commit --quiet --no-verify --message "$1"
}

git init --quiet --initial-branch=main
commit "Add a small text library"
git apply "$examples/slowdown.patch"
commit "Simplify the dictionary lookup"

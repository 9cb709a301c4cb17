#!/usr/bin/env bash
# Makes FOLDER a git repository: words/, then slowdown.patch. Around that go BEFORE and AFTER harmless
# commits, if those are given.
# Usage: make-repository.sh FOLDER [BEFORE AFTER]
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

# add_rules FIRST LAST
add_rules() {
  local length
  for ((length = $1; length <= $2; length++)); do
    printf '\nbool IsLongerThan%d(std::string_view word) { return word.size() > %d; }\n' \
      "$length" "$length" >>words.cc
    commit "Add a rule for words of over $length letters"
  done
}

git init --quiet --initial-branch=main
commit "Add a small text library"
add_rules 1 "${2:-0}"
git apply "$examples/slowdown.patch"
commit "Simplify the dictionary lookup"
add_rules $((${2:-0} + 1)) $((${2:-0} + ${3:-0}))

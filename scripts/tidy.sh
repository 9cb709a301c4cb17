#!/usr/bin/env bash
# tidy.sh FILE: runs clang-tidy on one file of build/compile_commands.json, unless it has passed with
# the same flags, checks and contents, its headers' included.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/perflab-tidy
# Clang takes GCC 12's own stable_sort for a use of a deprecated function; the build reports real ones.
tidy=(clang-tidy-19 -quiet -p build -extra-arg=-Wno-{unknown-warning-option,deprecated-declarations})

compile=$(jq -r --arg file "$1" 'first(.[] | select(.file == $file)).command' build/compile_commands.json)
key=$({
  clang-tidy-19 --version | head -n 1
  echo "${tidy[*]} ${compile//$PWD/}"
  sh -c "${compile% -o *} -M \"\$0\"" "$1" | sed -e '1s/^[^:]*://' -e 's/\\$//' | xargs cat .clang-tidy
} | sed "s|$PWD||g" | sha256sum | cut -d ' ' -f 1)
[[ -e $cache/$key ]] && exit

echo "clang-tidy ${1#"$PWD"/}" >&2
findings=$("${tidy[@]}" "$1" 2>&1) || { echo "$findings" >&2; exit 1; }
mkdir -p "$cache"
touch "$cache/$key"

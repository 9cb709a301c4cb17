#!/usr/bin/env bash
# record.sh VERSION COMMIT BIN_DIR: fills releases/VERSION from that commit's programs in BIN_DIR.
# It needs build/tests/record_release. docs/compatibility.md says when and how to use it.
set -euo pipefail
if (($# != 3)); then
  echo "Usage: $0 VERSION COMMIT BIN_DIR" >&2
  exit 2
fi
programs=$(realpath "$3")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
release=tests/compatibility/releases/$1
source=$(mktemp -d)
trap 'rm -rf "$source"' EXIT

if [[ $("$programs/perflab" --version) != "perflab $1" ]]; then
  echo "$0: $programs/perflab is not version $1" >&2
  exit 2
fi
if [[ ! -e $release/commands.txt ]]; then
  echo "$0: first copy the last release's folder to $release, and add what is new to it" >&2
  exit 2
fi

git archive "$2" proto config controller/store/keys.h | tar --extract --directory "$source"
git rev-parse "$2^{commit}" >"$release/commit"
sed -nE "s/^ +(k[A-Za-z]+) = '(.)',.*/\\1 \\2/p" "$source/controller/store/keys.h" >"$release/tables.txt"

# No program lists the keys that it reads, so the parser's tables are searched for them.
grep -hoE '\{"[a-z_]+", [A-Za-z]' "$source"/config/parse*.cc | cut -d '"' -f 2 | while read -r key; do
  grep -qE "^($key =|\\[${key}[].])" "$release/every-key.toml" ||
    { echo "$0: add the key \"$key\" to $release/every-key.toml" >&2; exit 2; }
done

tests/compatibility/make-data.sh "$programs" "$release"
build/tests/record_release "$release" "$programs" "$source/proto"

#!/usr/bin/env bash
# Puts an optimised Criterion 0.5 into build-tools, once. Debian 12's takes whole seconds only, so this
# is Debian 13's. It needs a Rust of that age on the PATH.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
folder=$root/build-tools/criterion-0.5
[[ ! -e $folder/done ]] || exit 0
# shellcheck source=tests/harnesses/debian.bash
source "$root/tests/harnesses/debian.bash"

echo "dev: installing Criterion 0.5 into $folder" >&2
use_release trixie "$folder/apt"
mapfile -t crates < <(apt-get "${options[@]}" install --no-install-recommends --print-uris librust-criterion-dev |
  awk '$2 ~ /^librust-/ { sub(/_.*/, "", $2); print $2 }')
(cd "$folder/apt" && apt-get "${options[@]}" download "${crates[@]}")
for package in "$folder"/apt/*.deb; do dpkg-deb -x "$package" "$folder"; done
rm -r "$folder/apt"

mkdir -p "$folder/cargo" "$folder/src"
cat >"$folder/cargo/config.toml" <<END
source.crates-io.replace-with = "debian"
source.debian.directory = "$folder/usr/share/cargo/registry"
net.offline = true
END
cat >"$folder/Cargo.toml" <<'END'
[package]
name = "holder"
version = "0.0.0"
edition = "2021"

[dependencies]
criterion = "0.5"
END
: >"$folder/src/lib.rs"
(cd "$folder" && CARGO_HOME=$folder/cargo cargo build --quiet --release)
ln -sf "$folder"/target/release/deps/libcriterion-*.rlib "$folder/libcriterion.rlib"
touch "$folder/done"

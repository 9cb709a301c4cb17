# shellcheck shell=bash
# Fetches Debian's packages without touching this machine's own package state.

# private_apt NAME KIND ARCH ARGUMENT...: apt-get, for the "deb" or "deb-src" packages of ARCH.
private_apt() {
  local state=$cross/apt-$1 mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian} options
  options=(-qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/nonexistent
    -o "APT::Architecture=$3" -o "APT::Architectures=$3" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$state/lists/partial" "$state/archives/partial"
  touch "$state/status"
  echo "$2 [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror bookworm main" \
    >"$state/sources.list"
  apt-get "${options[@]}" update
  apt-get "${options[@]}" "${@:4}"
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cross=$(realpath -m "$here/../../build-cross")

# shellcheck shell=bash
# Sourced. Gets packages of another Debian release from this machine's own mirror, and leaves the
# machine's package state alone.

# use_release RELEASE FOLDER: keeps apt's state in that folder, and sets `options` for apt-get.
use_release() {
  local state=$2 mirror release
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt fills this in.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
  [[ -n $mirror ]] || { echo "apt has no mirror of $release, to get packages of $1 from" >&2; exit 1; }
  mkdir -p "$state/lists/partial" "$state/none"
  : >"$state/status"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror $1 main" \
    >"$state/sources.list"
  options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
    -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" --error-on=any update
}

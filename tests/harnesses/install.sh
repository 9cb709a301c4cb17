#!/usr/bin/env bash
# Puts JMH and a compiled Criterion into build-tools, once. `./dev harnesses` first installs the
# Debian packages that this needs.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
tools=$root/build-tools

# Only Debian unstable has JMH, whose jars need nothing else of it. It comes from this machine's own
# mirror, and the machine's package state is left alone.
install_jmh() {
  local state=$tools/jmh/apt mirror release options
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # apt fills this in.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n 1p)
  [[ -n $mirror ]] || { echo "install.sh: apt has no mirror of $release, to get JMH from" >&2; exit 1; }
  mkdir -p "$state/lists/partial" "$state/none"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] $mirror unstable main" \
    >"$state/sources.list"
  options=(-qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/none"
    -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" --error-on=any update
  (cd "$state" && apt-get "${options[@]}" download libjmh-java)
  dpkg-deb -x "$state"/libjmh-java_*.deb "$tools/jmh"
  rm -r "$state"
  # With these, the folder is all of JMH's class path.
  mkdir -p "$tools/jmh/lib"
  cp "$tools"/jmh/usr/share/java/jmh-{core,generator-annprocess}.jar \
    /usr/share/java/{commons-math3,joptsimple}.jar "$tools/jmh/lib"
}

# Criterion takes minutes to compile, so tests link against this copy. They must use the same
# compiler, which is Debian's.
install_criterion() {
  mkdir -p "$tools/criterion/cargo"
  cat >"$tools/criterion/cargo/config.toml" <<'END'
source.crates-io.replace-with = "debian"
source.debian.directory = "/usr/share/cargo/registry"
net.offline = true
profile.bench.opt-level = 0
END
  cp -R "$root/examples/rust/." "$tools/criterion"
  (cd "$tools/criterion" && PATH=/usr/bin:$PATH CARGO_HOME=$PWD/cargo \
    cargo bench --quiet --no-run --bench words --target-dir target)
  ln -sf "$tools"/criterion/target/release/deps/libcriterion-*.rlib "$tools/criterion/libcriterion.rlib"
}

for harness in jmh criterion; do
  [[ -e $tools/$harness/done ]] && continue
  echo "dev: installing $harness into $tools/$harness" >&2
  "install_$harness" >&2
  touch "$tools/$harness/done"
done

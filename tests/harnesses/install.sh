#!/usr/bin/env bash
# Puts JMH and a compiled Criterion into build-tools, once. `./dev harnesses` first installs the
# Debian packages that this needs.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
tools=$root/build-tools
# shellcheck source=tests/harnesses/debian.bash
source "$root/tests/harnesses/debian.bash"

# Only Debian unstable has JMH, whose jars need nothing else of it.
install_jmh() {
  local state=$tools/jmh/apt options
  use_release unstable "$state"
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

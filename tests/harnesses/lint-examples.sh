#!/usr/bin/env bash
# Lints examples/go, examples/rust and examples/jmh, and their like in tests/bench/suites, after
# `./dev harnesses`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../../examples"
tools=$(realpath ../build-tools)
suites=../tests/bench/suites
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The Rust that compiled Criterion.
PATH=/usr/bin:$PATH

gofmt -d go $suites | tee "$work/unformatted"
[[ ! -s $work/unformatted ]]
(cd go && GOPROXY=off go vet ./...)
GO111MODULE=off go vet $suites/work_test.go

rustfmt --check --edition 2021 rust/src/*.rs rust/benches/*.rs $suites/work.rs
clippy=(clippy-driver --sysroot /usr --edition 2021 --deny warnings --emit metadata --out-dir "$work")
"${clippy[@]}" --crate-type lib --crate-name words rust/src/lib.rs
for bench in rust/benches/words.rs $suites/work.rs; do
  "${clippy[@]}" --crate-name bench --extern "words=$work/libwords.rmeta" \
    --extern "criterion=$tools/criterion/libcriterion.rlib" -L "$tools/criterion/target/release/deps" "$bench"
done

java=(jmh/src/main/java/words/*.java "$suites/Work.java")
clang-format-19 --dry-run --Werror --style='{BasedOnStyle: Google, BreakAfterJavaFieldAnnotations: true}' "${java[@]}"
# Debian's jars name others in their manifests, which are not needed.
javac -proc:none -Xlint:all,-path -Werror -cp "$tools/jmh/lib/*" -d "$work" "${java[@]}"

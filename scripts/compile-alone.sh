#!/usr/bin/env bash
# Compiles each C++ file by itself, since a unity build hides a missing #include. It only checks
# syntax, and ccache skips a file that has passed with the same contents, its headers' included.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

flags=(-std=c++20 -fsyntax-only -w -I. -isystem build/generated -isystem build-tools/harnesses/include
  -idirafter /usr/lib/llvm-19/lib/clang/19/include -DPERFLAB_SERVER -DTOML_HEADER_ONLY=0
  -DCPPHTTPLIB_OPENSSL_SUPPORT -DPERFLAB_{VERSION,BINARY_DIR,SOURCE_DIR}'=""')

# A header is proved by its own source file, if that includes it before anything else.
is_proved_by_source() {
  [[ $1 == *.h && -e ${1%.h}.cc && $(grep -m 1 '^#include' "${1%.h}.cc") == "#include \"$1\"" ]]
}

# Other systems' files are left to tests/cross/compile.sh, which compiles them together.
git ls-files --cached --others --exclude-standard '*.cc' '*.h' | grep -vE '/(macos|windows)/' |
  while read -r file; do [[ ! -e $file ]] || is_proved_by_source "$file" || echo "$file"; done |
  xargs -d '\n' -n 1 -P "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ccache g++ "${flags[@]}" -x c++ -c

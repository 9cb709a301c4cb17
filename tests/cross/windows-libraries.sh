#!/usr/bin/env bash
# Builds the agent's and the client's libraries for Windows from Debian's sources, once. They are not optimised,
# which halves the time; releases take theirs from vcpkg.
set -euo pipefail
# shellcheck source=tests/cross/debian.sh
source "$(dirname "${BASH_SOURCE[0]}")/debian.sh"
prefix=$cross/windows-libraries
sources=$cross/sources
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# once NAME COMMAND...
once() {
  [[ -e $prefix/$1.done ]] && return
  echo "cross: $1 for Windows; the log is $prefix/$1.log" >&2
  "${@:2}" >"$prefix/$1.log" 2>&1
  touch "$prefix/$1.done"
}

fetch() (
  cd "$sources"
  private_apt sources deb-src amd64 source abseil grpc icu libarchive openssl protobuf re2 \
    pugixml simdjson
  # Debian leaves out what can be generated.
  make -C re2-*/ REBUILD_TABLES=1 re2/{perl_groups,unicode_casefold,unicode_groups}.cc
)

# with_cmake FOLDER OPTION...
with_cmake() {
  local build
  build=$sources/build/$(basename "$1")
  cmake -S "$1" -B "$build" -G Ninja --toolchain "$here/windows.cmake" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O0 -DNDEBUG -w" -DCMAKE_CXX_STANDARD=17 -DBUILD_TESTING=OFF \
    -DBUILD_SHARED_LIBS=OFF -DCMAKE_INSTALL_PREFIX="$prefix" "${@:2}"
  cmake --build "$build" --parallel "$jobs" --target install
}

openssl() (
  cd "$sources"/openssl-*/
  ./Configure mingw64 --cross-compile-prefix=x86_64-w64-mingw32- --prefix="$prefix" --libdir=lib -O0 \
    no-{asm,cms,cmp,ct,legacy,module,shared,srp,tests,ts}
  make -j "$jobs" install_dev
)

# CMake 3.25 crashes on its CMakeLists.txt.
libarchive() (
  cd "$sources"/libarchive-*/
  ./configure --host=x86_64-w64-mingw32 --prefix="$prefix" CFLAGS=-O0 \
    --disable-{acl,bsdcat,bsdcpio,bsdtar,dependency-tracking,maintainer-mode,shared,xattr} \
    --without-{bz2lib,cng,expat,iconv,libb2,lz4,lzma,openssl,xml2,zstd}
  make -j "$jobs" install
)

# These are the same for every system.
headers_only() {
  ln -sf /usr/include/{boost,CLI,nlohmann,toml++} "$prefix/include"
  mkdir -p "$prefix"/share/cmake/{Boost,tomlplusplus}
  cp -r /usr/share/cmake/{CLI11,nlohmann_json} "$prefix/share/cmake"
  for target in Boost::headers tomlplusplus::tomlplusplus; do
    echo "add_library($target INTERFACE IMPORTED)" >"$prefix/share/cmake/${target%::*}/${target%::*}Config.cmake"
  done
}

mkdir -p "$prefix" "$sources"
once sources fetch
once abseil with_cmake "$sources"/abseil-*/
once re2 with_cmake "$sources"/re2-*/ -DRE2_BUILD_TESTING=OFF
once protobuf with_cmake "$sources"/protobuf-*/ -Dprotobuf_{BUILD_TESTS,BUILD_PROTOC_BINARIES,WITH_ZLIB}=OFF
once openssl openssl
once grpc with_cmake "$here/libraries" -DGRPC="$(echo "$sources"/grpc-*/)" -DICU="$(echo "$sources"/icu-*/)"
once libarchive libarchive
once pugixml with_cmake "$sources"/pugixml-*/
once simdjson with_cmake "$sources"/simdjson-*/ -DSIMDJSON_DEVELOPER_MODE=OFF
once headers headers_only

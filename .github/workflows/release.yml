name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check the tag
        run: |
          if ! grep -qF "project(perflab VERSION ${GITHUB_REF_NAME#v} " CMakeLists.txt; then
            echo "::error::$GITHUB_REF_NAME is not the version in CMakeLists.txt"
            exit 1
          fi

  linux:
    needs: version
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    container:
      image: debian:12
      # The tests kill process trees, so something must reap the orphans.
      options: --init
    timeout-minutes: 120
    steps:
      - name: Install git
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # Debian's is older than package.json asks for.
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: ./dev test
      - run: ./dev package
      # deploy/NOTICE.txt promises it.
      - name: Pack the source of the LGPL libraries that are linked statically
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          sed -i 's/^Types: deb$/Types: deb deb-src/' /etc/apt/sources.list.d/debian.sources
          apt-get update -qq
          mapfile -t sources < <(dpkg-query -W -f '${source:Package}=${source:Version}\n' \
            libc6-dev libacl1-dev nettle-dev)
          mkdir build/lgpl-sources
          (cd build/lgpl-sources && apt-get source --download-only "${sources[@]}")
          tar -cf "build/packages/perflab-lgpl-sources-$PLATFORM.tar" -C build lgpl-sources
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: |
            build/packages/perflab*.deb
            build/packages/perflab*.tar
            build/packages/perflab*.tar.gz
          if-no-files-found: error

  vcpkg:
    needs: version
    strategy:
      matrix:
        include:
          - platform: windows-x64
            runner: windows-2025
            triplet: x64-mingw-static
            cc: gcc
            cxx: g++
            link: -static
          - platform: macos-arm64
            runner: macos-26
            triplet: arm64-osx
            cc: clang
            cxx: clang++
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 360
    env:
      PLATFORM: ${{ matrix.platform }}
      TRIPLET: ${{ matrix.triplet }}
      MACOSX_DEPLOYMENT_TARGET: "14.0"
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Read vcpkg's baseline
        id: baseline
        run: jq -j '"commit=" + ."builtin-baseline" + "\n"' vcpkg.json >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v6
        with:
          repository: microsoft/vcpkg
          ref: ${{ steps.baseline.outputs.commit }}
          path: vcpkg
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - name: Install what the port of ICU needs
        if: runner.os == 'macOS'
        run: brew install autoconf autoconf-archive automake libtool
      # Debug libraries double the time, and gRPC's are too big for MinGW's assembler.
      - name: Leave out debug libraries
        run: |
          mkdir triplets
          find vcpkg/triplets -name "$TRIPLET.cmake" -exec cp {} triplets \;
          printf '\nset(VCPKG_BUILD_TYPE release)\n' >>"triplets/$TRIPLET.cmake"
      - name: Build
        env:
          C_COMPILER: ${{ matrix.cc }}
          CXX_COMPILER: ${{ matrix.cxx }}
          LINK_FLAGS: ${{ matrix.link }}
        run: |
          pkgconf=$PWD/build/vcpkg_installed/$TRIPLET/tools/pkgconf/pkgconf
          if [[ $RUNNER_OS == Windows ]]; then pkgconf+=.exe; fi
          cmake -B build -G Ninja --toolchain "$PWD/vcpkg/scripts/buildsystems/vcpkg.cmake" \
            -DCMAKE_BUILD_TYPE=Release -DPERFLAB_BUILD_SERVER=OFF \
            -DCMAKE_C_COMPILER="$C_COMPILER" -DCMAKE_CXX_COMPILER="$CXX_COMPILER" \
            -DCMAKE_EXE_LINKER_FLAGS="$LINK_FLAGS" -DPKG_CONFIG_EXECUTABLE="$pkgconf" \
            -DVCPKG_TARGET_TRIPLET="$TRIPLET" -DVCPKG_HOST_TRIPLET="$TRIPLET" \
            -DVCPKG_OVERLAY_TRIPLETS="$PWD/triplets" -DVCPKG_INSTALL_OPTIONS=--clean-after-build
          cmake --build build
      - name: Install
        run: |
          name=perflab-${GITHUB_REF_NAME#v}-$PLATFORM
          echo "NAME=$name" >>"$GITHUB_ENV"
          cmake --install build --strip --prefix "$PWD/$name"
          mkdir -p "$name/share/licenses"
          for notice in "build/vcpkg_installed/$TRIPLET"/share/*/copyright; do
            cp "$notice" "$name/share/licenses/$(basename "$(dirname "$notice")").txt"
          done
      # The test suite needs the server, which runs on Linux only.
      - name: Try the installed programs
        run: |
          printf '%s\n' benchmark,launch,value sort,{1..9},10{1..3} >base.csv
          printf '%s\n' benchmark,launch,value sort,{1..9},20{1..3} >diff.csv
          # judge FILE VERDICT STATUS. With no PATH, a library that was not linked in is missed.
          judge() {
            local status=0
            PATH='' "$NAME/bin/perflab" compare --base base.csv --diff "$1" --fail-on-regression \
              --format jsonl >verdict.json || status=$?
            cat verdict.json
            [[ $status == "$3" ]] || return 1
            jq -e --arg verdict "$2" '.verdict == $verdict' verdict.json
          }
          judge diff.csv Slower 1
          judge base.csv Same 0
          PATH='' "$NAME/bin/perflab-agent" doctor
      - name: Pack
        run: |
          mkdir packages
          if [[ $RUNNER_OS == Windows ]]; then
            cmake -E tar cf "packages/$NAME.zip" --format=zip "$NAME"
          else
            cmake -E tar czf "packages/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.platform }}
          path: packages
          if-no-files-found: error

  # The only job that may write. It runs none of the project's code.
  publish:
    needs: [linux, vcpkg]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum perflab* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            --title "perflab ${GITHUB_REF_NAME#v}" perflab* SHA256SUMS

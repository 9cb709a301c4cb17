#!/bin/sh
# What the steps of a BenchmarkDotNet suite run. Driver/Program.cs lists the commands.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# A lab's folder may lie inside somebody's repository, whose settings must not reach these projects.
build() {
  [ -f "$here/$1/built" ] || (
    cd "$here/$1" &&
      dotnet build -c Release -o bin/out --disable-build-servers -p:ImportDirectoryBuildProps=false \
        -p:ImportDirectoryBuildTargets=false -p:ImportDirectoryPackagesProps=false >&2 &&
      touch built
  )
}

case $1 in
  prepare) build Driver || true ;;
  profile) build Profiler ;;
esac
[ ! -f "$here/Driver/built" ] || exec dotnet "$here/Driver/bin/out/Driver.dll" "$@"

# A machine without an SDK can still run a prebuilt program, in process.
case $1 in
  prepare | list | prebuild | launch) wanted=${PERFLAB_DOTNET_RUNTIME:+a \"runtime\"} ;;
  *) wanted=evidence ;;
esac
if [ -n "$wanted" ]; then
  echo "perflab: $wanted needs the .NET SDK, version 8 or later, on the agent's PATH" >&2
  exit 1
fi
case $1 in
  list | launch) shift && echo '*' | "$@" ;;
esac

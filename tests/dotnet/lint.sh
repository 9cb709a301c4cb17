#!/usr/bin/env bash
# lint.sh [--fix]: checks the format of every C# project, and builds it with the analyzers' warnings as
# errors. With --fix, it only formats.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
artifacts=$(mktemp -d)
trap 'rm -rf "$artifacts"' EXIT

check=(--verify-no-changes)
[[ ${1:-} != --fix ]] || check=()
for folder in drivers examples tests/bench/suites/dotnet; do dotnet format whitespace "$folder" --folder "${check[@]}"; done
[[ ${1:-} != --fix ]] || exit 0

git ls-files --cached --others --exclude-standard '*.csproj' | while read -r project; do
  dotnet build "$project" --artifacts-path "$artifacts" --disable-build-servers --verbosity quiet -warnaserror \
    -p:EnableNETAnalyzers=true -p:AnalysisLevel=latest -p:AnalysisMode=Recommended -p:NuGetAudit=false </dev/null
done

#!/usr/bin/env bash
# Starts a lab in a temporary folder. It runs one build of dotnet-runtimes/ on four .NET runtimes, and
# then watches a branch of benchmarkdotnet/ and finds the slow commit, and its method, by itself.
# Usage: demo-dotnet.sh PERFLAB
set -euo pipefail
examples=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# NuGet keeps the user's settings and packages.
export DOTNET_CLI_HOME=${DOTNET_CLI_HOME:-$HOME}
# shellcheck source=examples/demo-lab.bash
source "$examples/demo-lab.bash"

cp -R "$examples/dotnet-runtimes" "$work/runtimes"
cd "$work/runtimes"
git init --quiet --initial-branch=main
git add --all
git -c user.name=perflab -c user.email=perflab@invalid commit --quiet --message "Add benchmarks"
start_lab
show run --base 3.1 --diff 5.0 --diff 8.0 --diff 10.0 --rounds 8
show matrix --project runtimes --base 3.1 --diff 5.0 --metric time
show matrix --project runtimes --base 8.0 --diff 10.0 --metric time

"$examples/make-repository.sh" "$work/words" 9 1 dotnet
cd "$work/words"
# The lab also shows that the commits around the culprit are within the threshold. At 5%, a noisy
# machine needs up to 80 rounds for each, and a round of BenchmarkDotNet takes seconds.
printf '\n[alerts]\nthreshold = "50%%"\n' | tee -a perflab.toml >&2
follow_slowdown words-dotnet 8 4 --filter '*LookUp' --rounds 2

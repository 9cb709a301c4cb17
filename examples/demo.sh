#!/usr/bin/env bash
# Starts a lab in a temporary folder. It compares two commits of the example in words/, and then
# watches a branch of 40 and finds the slow one by itself.
# Usage: demo.sh PERFLAB
set -euo pipefail
examples=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
# shellcheck source=examples/demo-lab.bash
source "$examples/demo-lab.bash"

"$examples/make-repository.sh" "$work/words" 26 12
cd "$work/words"
start_lab
show run --base main~39 --diff main
follow_slowdown words 10 30 --configuration gcc

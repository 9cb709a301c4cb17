#!/bin/sh
# step.sh STEP [BENCHMARK OUTPUT]: a suite with made-up results. "work" takes as many nanoseconds as
# the file `cost` says, and "rest" takes 50.
set -eu
machine=${PERFLAB_AGENT_FOLDER##*/}
workspace=${PWD%/*}
echo "$machine ${workspace##*/} $1" >>"$HOME/steps"

# Lets make-data.sh stop the controller in the middle of a job.
if [ -e "$HOME/hold-$machine-$1" ]; then
  : >"$HOME/held-$machine"
  while [ -e "$HOME/hold-$machine-$1" ]; do sleep 0.1; done
  # To the agent, the loss of its launcher is a fault of the machine.
  [ "$machine" != faulty ] || kill -KILL "$PPID"
fi

echo "in step $1" >&2
case $1 in
  build) cat cost >product ;;
  list) printf 'work\nrest\n' ;;
  run)
    [ "$2" = work ] && value=$(cat product) || value=50
    printf 'benchmark,value\n%s,%s\n' "$2" "$value" >"$3"
    ;;
  trace) echo "a trace of $2" >"$3" ;;
  disassemble) printf '0000000000001000 <work>:\n    1000:\tadd $%s,%%eax\n    1003:\tret\n' "$(cat product)" ;;
esac

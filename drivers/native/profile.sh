#!/bin/sh
# profile.sh FILES TOOL COMMAND...: runs a launch's command under a tool, and leaves in FILES what
# the tool and the command wrote. If the tool cannot run, FILES/problem.txt says why.
#
# TOOL is count, callgrind, counters, perf, pprof or jfr. The controller also sets:
#   PERFLAB_COUNTING    what tells an operation: launch, loop, go or rate
#   PERFLAB_CALLGRIND   Callgrind's options
#   PERFLAB_CLOCK       for a loop, the source of counter_clock.cc
#   PERFLAB_STARTER     go or cargo, if that starts the program, and is not to be profiled itself
#   PERFLAB_BY_SHELL    not empty if COMMAND is a shell's, and passes "$@" on
#   PERFLAB_BENCHMARK   the one result that is wanted, if any
#
# shellcheck disable=SC2016 # The scripts that launch() writes expand their variables.

files=$1
tool=$2
shift 2
[ -z "${PERFLAB_BY_SHELL:-}" ] || set -- "$@" sh
export PERFLAB_FILES="$files" PERFLAB_PACKAGE=
case ${PERFLAB_BENCHMARK:-} in
  Benchmark*) ;;
  *.Benchmark*) PERFLAB_PACKAGE=${PERFLAB_BENCHMARK%%.Benchmark*} ;;
esac

refuse() {
  echo "$*" | tee "$files/problem.txt" >&2
  exit 127
}

need() { command -v "$1" >/dev/null || refuse "$1 is not installed on this machine; $2"; }

need_perf() { need perf 'install linux-perf (Debian), linux-tools-generic (Ubuntu) or perf'; }

# A line for each kind of core.
try_counters() { perf stat -x';' -e instructions:u true 2>&1 | grep instructions; }

has_counters() { try_counters | grep -q '^[1-9][0-9]*;'; }

# launch SCRIPT COMMAND...: the script gets the benchmark's program and arguments as "$@".
launch() {
  mkdir -p "$files/bin" "$PERFLAB_FILES"
  # Several of Go's packages may have a benchmark of one name.
  only='[ -z "$PERFLAB_PACKAGE" ] || [ "$PERFLAB_PACKAGE" = "$(go list)" ] || exit 0'
  [ "${PERFLAB_STARTER:-}" = go ] || only=
  printf '#!/bin/sh\nset -f\n%s\n%s\n' "$only" "$1" >"$files/bin/perflab-run"
  chmod +x "$files/bin/perflab-run"
  shift
  case ${PERFLAB_STARTER:-} in
    go) PATH=$files/bin:$PATH GOFLAGS="$(go env GOFLAGS) -exec=perflab-run" "$@" ;;
    cargo)
      target=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z.-' 'A-Z__')
      env "PATH=$files/bin:$PATH" "CARGO_TARGET_${target}_RUNNER=perflab-run" "$@"
      ;;
    *) "$files/bin/perflab-run" "$@" ;;
  esac >"$PERFLAB_FILES/stdout"
  status=$?
  cat "$PERFLAB_FILES/stdout"
  rm -r "${files:?}/bin"
  return "$status"
}

under_callgrind() {
  need valgrind 'install the package valgrind'
  # Callgrind loses track of Go's stacks when a signal preempts a goroutine.
  launch 'GODEBUG=${GODEBUG:+$GODEBUG,}asyncpreemptoff=1 exec valgrind $PERFLAB_CALLGRIND \
    "--callgrind-out-file=%q{PERFLAB_FILES}/callgrind.out.%p" -- "$@"' "$@"
}

under_counters() {
  launch 'exec perf stat -x";" -e instructions:u,task-clock ${PERFLAB_INTERVAL:+-I 100} --append \
    -o "$PERFLAB_FILES/counters.csv" -- "$@"' "$@"
}

# Fails, and leaves nothing, unless the harness has read the counter in place of its clock.
under_counter_clock() {
  { [ -n "${PERFLAB_CLOCK_EVENT:-}" ] || { has_counters && [ "$(try_counters | grep -c .)" = 1 ]; }; } &&
    printf '%s' "$PERFLAB_CLOCK" | c++ -O2 -shared -fPIC -o "$files/clock.so" -x c++ - &&
    launch 'LD_PRELOAD=$PERFLAB_FILES/clock.so${LD_PRELOAD:+:$LD_PRELOAD} exec "$@"' "$@" &&
    [ -e "$files/clock.txt" ] && rm "$files/clock.so" && return
  rm -rf "$files/clock.so" "$files/clock.txt" "$files/output"
  return 1
}

# Selects one of Go's results, whose name may end in the number of processors.
go_pattern() {
  printf '%s\n' "$1" |
    sed -e '/^Benchmark/!s/.*\.Benchmark/Benchmark/' -e 's/[][\\.*+?^$(){}|]/\\&/g' -e 's/-[0-9]*$/(&)?/' -e 's|/|$/^|g' -e 's/.*/-test.bench=^&$/'
}

# Callgrind cannot see where Go's timed loop starts, and counters never can. So each benchmark is
# launched with few operations and with many, and the difference is theirs.
count_go() {
  counter=$1
  shift
  [ -z "${PERFLAB_BENCHMARK:-}" ] || set -- "$@" "$(go_pattern "$PERFLAB_BENCHMARK")"
  launch 'exec "$@"' "$@"
  first_status=$?
  LC_ALL=C awk '$1 == "pkg:" { package = $2 }
    $1 ~ /^Benchmark/ && $4 == "ns/op" && !seen[package, $1]++ {
      printf "%d %.0f %s %s\n", NR, ($3 > 0.2 ? 4e7 / $3 : 2e8) + 1, $1, package }' \
    "$files/stdout" >"$files/operations.txt"
  while read -r number operations name PERFLAB_PACKAGE; do
    for size in few many; do
      [ "$size" = few ] && count=2 || count=$((operations + 2))
      PERFLAB_FILES=$files/$number-$size
      # With one processor, no thread spins in search of work.
      GOMAXPROCS=1 "$counter" "$@" "$(go_pattern "$name")" "-test.benchtime=${count}x" \
        -test.count=1 -test.cpu=1 </dev/null >/dev/null || return
    done
  done <"$files/operations.txt"
  return "$first_status"
}

count() {
  counter=under_callgrind
  if has_counters; then counter=under_counters; fi
  case $PERFLAB_COUNTING in
    loop) under_counter_clock "$@" || under_callgrind "$@" ;;
    go) count_go "$counter" "$@" ;;
    launch) "$counter" "$@" ;;
    rate)
      has_counters || refuse "on a JIT or an interpreter, counting instructions needs hardware" \
        "counters and perf, and \`perf stat -e instructions:u true\` counts none on this machine"
      PERFLAB_INTERVAL=1 under_counters "$@"
      ;;
  esac
}

sample_with_perf() {
  need_perf
  launch 'exec perf record -q -e cpu-clock:u -F 999 --call-graph dwarf,8192 -N \
    -o "$PERFLAB_FILES/perf.data" -- "$@"' "$@" &&
    perf script -i "$files/perf.data" --no-demangle --no-inline >"$files/perf.txt"
  status=$?
  rm -f "$files/perf.data"
  return "$status"
}

sample_with_pprof() {
  need go 'its pprof reads the profile, so install Go'
  set -- "$@" "$(go_pattern "$PERFLAB_BENCHMARK")" -test.benchtime=2s -test.count=1 -test.benchmem
  if [ "${PERFLAB_STARTER:-}" = go ]; then
    # `go test` refuses to profile several packages, so each program is told by itself.
    launch 'exec "$@" "-test.cpuprofile=$PERFLAB_FILES/cpu-$$.pprof"' "$@"
  else
    launch 'exec "$@"' "$@" "-test.cpuprofile=$files/cpu.pprof"
  fi || return
  for profile in "$files"/cpu*.pprof; do
    go tool pprof -traces -lines -unit=ms "$profile" >"${profile%.pprof}.traces.txt" || return
  done
}

sample_with_jfr() {
  jfr=$(command -v jfr || echo "$(dirname "$(realpath "$(command -v java)")")/jfr")
  [ -x "$jfr" ] || refuse 'jfr is not installed on this machine; it comes with a JDK of version 11 or later'
  on='<setting name="enabled">true</setting><setting name="stackTrace">true</setting>'
  {
    echo '<?xml version="1.0" encoding="UTF-8"?><configuration version="2.0">'
    echo "<event name=\"jdk.ExecutionSample\">$on<setting name=\"period\">1 ms</setting></event>"
    for wait in ThreadSleep ThreadPark JavaMonitorWait JavaMonitorEnter; do
      echo "<event name=\"jdk.$wait\">$on<setting name=\"threshold\">200 us</setting></event>"
    done
    echo '</configuration>'
  } >"$files/settings.jfc"
  launch 'exec "$@"' "$@" -prof "jfr:dir=$files/recording;configName=$files/settings.jfc" || return
  recording=$(find "$files/recording" -name '*.jfr' | sort | head -n 1)
  [ -n "$recording" ] || refuse 'JMH made no recording, as when it is told not to fork'
  mv "$recording" "$files/profile.jfr"
  rm -r "$files/recording" "$files/settings.jfc"
  "$jfr" summary "$files/profile.jfr" >"$files/jfr.txt" &&
    "$jfr" -J-Duser.language=en print --stack-depth 48 "$files/profile.jfr" >>"$files/jfr.txt"
}

case $tool/${PERFLAB_COUNTING:-} in
  count/*) count "$@" ;;
  callgrind/go) count_go under_callgrind "$@" ;;
  callgrind/*) under_callgrind "$@" ;;
  counters/*)
    # What perf says of a machine without them is left for the report.
    if has_counters; then
      count "$@"
    else
      perf stat -e instructions:u true >"$files/no-counters.txt" 2>&1 || true
    fi
    ;;
  perf/*) sample_with_perf "$@" ;;
  pprof/*) sample_with_pprof "$@" ;;
  jfr/*) sample_with_jfr "$@" ;;
esac
status=$?
# The controller reads one file of results.
if [ "$tool" = count ] && [ -d "$files/output" ]; then
  tar -cf "$files/output.tar" -C "$files/output" . && rm -r "$files/output" && mv "$files/output.tar" "$files/output"
fi
exit "$status"

#!/usr/bin/env bash
# record-launches.sh FOLDER [LAUNCHES]: launches each of three unchanged suites again and
# again, as a person would by hand, and writes FOLDER/HARNESS.csv.gz with a row for each sample.
set -euo pipefail
folder=$(realpath "$1")
launches=${2:-24}
source=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$source"/tests/bench/suites/*.* .

c++ -std=c++20 -O2 -I"$source" google_benchmark.cc -lbenchmark -o native
GO111MODULE=off go test -c -o go-test work_test.go
javac -cp "$source/build-tools/jmh/lib/*" -d classes \
  -processor org.openjdk.jmh.generators.BenchmarkProcessor Work.java

# Each prints one launch as "benchmark,value" in ns.
launch_google-benchmark() {
  BENCHMARKS=48 ./native --benchmark_min_time=0.03 --benchmark_repetitions=5 --benchmark_format=json |
    jq -r '.benchmarks[] | select(.run_type == "iteration") | "\(.name),\(.real_time)"'
}

launch_go() {
  ./go-test -test.bench=. -test.benchtime=40ms -test.count=5 |
    awk '$4 == "ns/op" { print $1 "," $3 }'
}

launch_jmh() {
  java -cp "classes:$source/build-tools/jmh/lib/*" org.openjdk.jmh.Main -bm avgt -tu ns -f 1 \
    -wi 3 -i 5 -w 200ms -r 150ms -jvmArgs -Xmx64m -rf json -rff jmh.json >/dev/null
  jq -r '.[] | .benchmark as $name | .primaryMetric.rawData[0][] | "\($name),\(.)"' jmh.json
}

for ((launch = 0; launch < launches; ++launch)); do
  for harness in google-benchmark go jmh; do
    "launch_$harness" | awk -F, -v launch=$launch '{ printf "%s,%d,%.5g\n", $1, launch, $2 }' >>"$harness.csv"
    { echo benchmark,launch,value; cat "$harness.csv"; } | gzip -9n >"$folder/$harness.csv.gz"
  done
done

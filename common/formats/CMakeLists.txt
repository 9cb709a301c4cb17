perflab_library(formats
  SOURCES
    collector.cc document.cc expand.cc folder_rules.cc harness.cc history.cc load.cc
    action_history.cc dotnet_paths.cc dotnet_runs.cc leftovers.cc metric_names.cc pattern.cc
    platform_names.cc read.cc reader.cc reconcile.cc revision_order.cc timing.cc units.cc
    unreadable.cc
    harnesses/benchmarkdotnet.cc
    harnesses/catch2.cc
    harnesses/command_line.cc
    harnesses/criterion.cc
    harnesses/go.cc
    harnesses/google_benchmark.cc
    harnesses/jmh.cc
    harnesses/pytest_benchmark.cc
    readers/androidx.cc
    readers/asv.cc
    readers/bencher.cc
    readers/benchmarkdotnet.cc
    readers/benchmarkdotnet_csv.cc
    readers/benchmarkdotnet_markdown.cc
    readers/cargo.cc
    readers/catch2.cc
    readers/catch2_console.cc
    readers/criterion.cc
    readers/criterion_console.cc
    readers/dotnet_perf_lab.cc
    readers/fields.cc
    readers/github_action_benchmark.cc
    readers/go.cc
    readers/go_events.cc
    readers/go_lines.cc
    readers/google_benchmark.cc
    readers/google_benchmark_console.cc
    readers/google_benchmark_csv.cc
    readers/google_benchmark_rows.cc
    readers/hyperfine.cc
    readers/hyperfine_csv.cc
    readers/jmh.cc
    readers/jmh_csv.cc
    readers/jmh_text.cc
    readers/jmh_trials.cc
    readers/k6.cc
    readers/libtest.cc
    readers/mitata.cc
    readers/plain_csv.cc
    readers/plain_csv_doubts.cc
    readers/pyperf.cc
    readers/pytest_benchmark.cc
    readers/tinybench.cc
    readers/vitest.cc
    readers/wrk.cc
    syntax/csv_table.cc syntax/dates.cc syntax/json.cc syntax/json_parser.cc syntax/lookalikes.cc
    syntax/logs.cc syntax/measured_rows.cc
    syntax/numbers.cc syntax/source.cc syntax/xml.cc
  DEPENDS perflab_archive perflab_system perflab_text absl::flat_hash_map absl::flat_hash_set
          absl::time re2::re2)
target_link_libraries(perflab_formats PRIVATE ICU::uc simdjson::simdjson pugixml::pugixml Boost::headers)

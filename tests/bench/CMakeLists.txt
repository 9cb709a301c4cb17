function(perflab_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(bench_${name} PRIVATE ${arg_DEPENDS})
  set_target_properties(bench_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

perflab_bench(speed SOURCES agent.cc compare.cc comparison.cc detection.cc dispatch.cc growth.cc
  speed.cc store.cc
  DEPENDS perflab_analyzer_alerts perflab_common_grpc_client perflab_world RocksDB::rocksdb-shared)
perflab_bench(verdicts SOURCES live.cc live_cost.cc live_counts.cc live_errors.cc live_lab.cc
  live_services.cc verdicts.cc
  DEPENDS perflab_recorded_lab perflab_world)

# bench_verdicts compiles these itself. They are named here so that the linter knows their flags.
add_library(perflab_linted_suites OBJECT EXCLUDE_FROM_ALL suites/catch2.cc suites/google_benchmark.cc)
target_link_libraries(perflab_linted_suites PRIVATE perflab_options)
target_include_directories(perflab_linted_suites SYSTEM PRIVATE
  ${PROJECT_SOURCE_DIR}/build-tools/harnesses/include)
set_target_properties(perflab_linted_suites PROPERTIES UNITY_BUILD OFF)

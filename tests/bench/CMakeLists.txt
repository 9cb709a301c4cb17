find_package(benchmark CONFIG REQUIRED)

function(perflab_bench name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(bench_${name} PRIVATE ${arg_DEPENDS})
  set_target_properties(bench_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

perflab_bench(speed SOURCES agent.cc compare.cc contest.cc detection.cc dispatch.cc speed.cc store.cc
  DEPENDS perflab_alerts perflab_rpc perflab_world RocksDB::rocksdb-shared)
perflab_bench(subject SOURCES subject.cc DEPENDS perflab_options benchmark::benchmark)
perflab_bench(verdicts SOURCES verdicts.cc DEPENDS perflab_recorded_lab perflab_world)
add_dependencies(bench_verdicts bench_subject)

# The `fuzz` preset compiles everything with clang, coverage and sanitizers. Each NAME_fuzzer starts
# from corpus/NAME.
add_custom_target(fuzzers)
foreach(name read harness config alert investigation)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE perflab_analyzer_investigate perflab_analyzer_report)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name}_fuzzer)
endforeach()

# The preset has no controller, of which the series store needs only these.
set(series_store series/point_reader.cc series/point_writer.cc store/records.cc store/store.cc)
list(TRANSFORM series_store PREPEND ${PROJECT_SOURCE_DIR}/controller/)
target_sources(alert_fuzzer PRIVATE ${series_store})
target_link_libraries(alert_fuzzer PRIVATE perflab_common_rpc)

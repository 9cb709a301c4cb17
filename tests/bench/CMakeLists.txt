add_executable(perflab_bench EXCLUDE_FROM_ALL bench.cc)
target_link_libraries(perflab_bench PRIVATE
  perflab_formats perflab_output perflab_statistics perflab_world simdjson::simdjson)
set_target_properties(perflab_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_library(perflab_releases STATIC protocol.cc release.cc replay.cc transcript.cc)
target_link_libraries(perflab_releases PUBLIC perflab_credentials perflab_lab perflab_world)
target_compile_options(perflab_releases PRIVATE -O0)

# Part of record.sh.
add_executable(record_release record_release.cc)
target_link_libraries(record_release PRIVATE perflab_releases)
target_compile_options(record_release PRIVATE -O0)
set_target_properties(record_release PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

perflab_test(compatibility
  SOURCES messages.cc migration_test.cc privacy_test.cc protocol_test.cc raw_store.cc store_test.cc surface_test.cc
          takeover_test.cc
  DEPENDS perflab_agent_work perflab_releases re2::re2)

# Run by ./dev cross, which first builds what it needs.
add_executable(cross_test EXCLUDE_FROM_ALL cross_test.cc)
target_link_libraries(cross_test PRIVATE perflab_world)
set_target_properties(cross_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(perflab_test_support INTERFACE)
target_link_libraries(perflab_test_support INTERFACE perflab_common_system GTest::gmock_main GTest::gmock)
target_compile_definitions(perflab_test_support INTERFACE
  PERFLAB_SOURCE_DIR="${PROJECT_SOURCE_DIR}" PERFLAB_BINARY_DIR="${PROJECT_BINARY_DIR}")

# perflab_test(NAME [SOURCES ...] DEPENDS ... [PROPERTIES ...]) defines NAME_test. Without SOURCES
# it is made of every source file in the folder.
function(perflab_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS;PROPERTIES")
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS *.cc)
  endif()
  add_executable(${name}_test ${arg_SOURCES})
  perflab_use_precompiled_headers(${name}_test)
  target_link_libraries(${name}_test PRIVATE perflab_test_support ${arg_DEPENDS})
  # Optimising tests takes far longer than it saves. Nothing that is timed may do without: the linker
  # would take these unoptimised templates for every library's.
  target_compile_options(${name}_test PRIVATE -O0)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 ${arg_PROPERTIES})
endfunction()

# The release guards in compatibility/ are never edited, and know these libraries by other names.
add_library(perflab_agent_work ALIAS perflab_agent)
add_library(perflab_credentials ALIAS perflab_common_rpc)
add_library(perflab_lab ALIAS perflab_controller_upkeep)

foreach(folder agent analyzer bench cli common compatibility controller cross docs dotnet end_to_end
               formats harnesses tracking)
  add_subdirectory(${folder})
endforeach()

add_test(NAME Web COMMAND node_modules/.bin/playwright test --config tests/web --project tests
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(Web PROPERTIES TIMEOUT 900 COST 1000
  ENVIRONMENT PERFLAB_BIN=${PROJECT_BINARY_DIR}/bin)

# Other builds compile these. They are named here so that the linter knows their flags.
add_library(perflab_only_linted OBJECT EXCLUDE_FROM_ALL
  cross/subject.cc fuzz/alert_fuzzer.cc fuzz/config_fuzzer.cc fuzz/harness_fuzzer.cc
  fuzz/investigation_fuzzer.cc fuzz/read_fuzzer.cc ../examples/words/bench.cc ../examples/words/words.cc
  ../examples/service/server.cc ../drivers/native/counter_clock.cc)
target_link_libraries(perflab_only_linted PRIVATE perflab_analyzer_investigate PkgConfig::httplib)
# libFuzzer's header comes with clang, and tidy.sh has GCC list a file's headers.
target_compile_options(perflab_only_linted PRIVATE -idirafter/usr/lib/llvm-19/lib/clang/19/include)
set_target_properties(perflab_only_linted PROPERTIES UNITY_BUILD OFF)

cmake_minimum_required(VERSION 3.25)
project(perflab VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A performance lab: benchmark jobs on mixed hardware, regression matrices")

option(PERFLAB_BUILD_SERVER "Build the controller and analyzer, which need RocksDB" ON)
option(PERFLAB_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(PERFLAB_FUZZ "Build the libFuzzer targets, which need clang" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(agent)
add_subdirectory(analyzer)
add_subdirectory(web)
if(PERFLAB_BUILD_SERVER)
  add_subdirectory(controller)
endif()
add_subdirectory(cli)

if(PERFLAB_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PERFLAB_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/package.cmake)

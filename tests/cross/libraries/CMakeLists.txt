# The parts of gRPC and ICU that perflab calls. Their own builds make several times as much.
cmake_minimum_required(VERSION 3.25)
project(libraries C CXX)

file(GLOB icu_sources ${ICU}/source/common/*.cpp ${ICU}/source/stubdata/stubdata.cpp)
add_library(icuuc STATIC ${icu_sources})
target_include_directories(icuuc PRIVATE ${ICU}/source/common)
target_compile_definitions(icuuc PRIVATE U_COMMON_IMPLEMENTATION)
install(TARGETS icuuc)
install(DIRECTORY ${ICU}/source/common/unicode TYPE INCLUDE)

set(gRPC_INSTALL OFF CACHE BOOL "")
set(gRPC_BUILD_CODEGEN OFF CACHE BOOL "")
set(gRPC_DOWNLOAD_ARCHIVES OFF CACHE BOOL "")
set(gRPC_CARES_PROVIDER none CACHE STRING "")
foreach(name ABSL PROTOBUF RE2 SSL ZLIB)
  set(gRPC_${name}_PROVIDER package CACHE STRING "")
endforeach()
set(Protobuf_PROTOC_LIBRARY unused CACHE STRING "")
add_compile_definitions(GRPC_ARES=0 GRPC_NO_BINDER GRPC_NO_RLS)
add_subdirectory(${GRPC} grpc EXCLUDE_FROM_ALL)

# Most of the time goes into parsing these, once for each of 500 files.
set(common_headers <grpc/support/port_platform.h> <algorithm> <atomic> <functional> <map> <memory>
  <random> <set> <string> <vector> <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h>
  <absl/container/inlined_vector.h> <absl/functional/any_invocable.h> <absl/status/statusor.h>
  <absl/strings/str_format.h> <absl/strings/str_join.h> <absl/strings/str_split.h>
  <absl/types/variant.h>)
list(TRANSFORM common_headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
target_precompile_headers(grpc PRIVATE ${common_headers})
target_precompile_headers(grpc++ PRIVATE ${common_headers})

add_custom_target(wanted ALL DEPENDS grpc++)
install(TARGETS grpc++ grpc gpr address_sorting upb EXPORT gRPCTargets)
install(EXPORT gRPCTargets NAMESPACE gRPC:: DESTINATION lib/cmake/grpc)
install(DIRECTORY ${GRPC}/include/ TYPE INCLUDE)
file(WRITE ${PROJECT_BINARY_DIR}/gRPCConfig.cmake [[
find_package(absl CONFIG)
find_package(OpenSSL)
find_package(re2 CONFIG)
find_package(ZLIB)
include(${CMAKE_CURRENT_LIST_DIR}/gRPCTargets.cmake)
]])
install(FILES ${PROJECT_BINARY_DIR}/gRPCConfig.cmake DESTINATION lib/cmake/grpc)

# With PERFLAB_PRECOMPILE, the headers that most files include are parsed once for the whole build.
if(PERFLAB_PRECOMPILE)
  # A precompiled header fits only files that have its flags, and some libraries ask for this one.
  target_compile_options(perflab_options INTERFACE -pthread)

  set(empty_source ${PROJECT_BINARY_DIR}/generated/precompiled.cc)
  file(CONFIGURE OUTPUT ${empty_source} CONTENT "\n")
  add_library(perflab_precompiled STATIC ${empty_source})
  target_link_libraries(perflab_precompiled PUBLIC perflab_options perflab_proto_services)
  list(TRANSFORM perflab_api_headers REPLACE ".+" "<perflab/v1/\\0>" OUTPUT_VARIABLE api_headers)
  target_precompile_headers(perflab_precompiled PRIVATE
    <algorithm> <cmath> <filesystem> <functional> <future> <ranges> <span> <sstream> <thread>
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
    <absl/strings/str_format.h> <absl/strings/str_join.h> <absl/strings/str_split.h>
    <nlohmann/json.hpp> <re2/re2.h> ${api_headers})

  # Protobuf's code cannot be a unity file, and need not wait for all of the above.
  target_precompile_headers(perflab_proto_messages PRIVATE
    <google/protobuf/generated_message_reflection.h> <google/protobuf/map_field_inl.h>
    <google/protobuf/reflection_ops.h> <google/protobuf/wire_format.h>)
endif()

function(perflab_use_precompiled_headers target)
  if(PERFLAB_PRECOMPILE)
    target_precompile_headers(${target} REUSE_FROM perflab_precompiled)
    target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
  endif()
endfunction()

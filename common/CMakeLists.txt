perflab_folder(common/status)
perflab_folder(common/text USES common/status LINKS ICU::uc)
perflab_folder(common/command USES common/text proto/messages LINKS re2::re2)
perflab_folder(common/system
  USES common/text
  LINKS Threads::Threads absl::time nlohmann_json::nlohmann_json)
perflab_folder(common/archive USES common/system LINKS LibArchive::LibArchive)
perflab_folder(common/protocol USES common/system proto/messages)
perflab_folder(common/rpc USES common/protocol LINKS OpenSSL::Crypto)
perflab_folder(common/grpc_client USES common/rpc proto/services)

if(PERFLAB_BUILD_CLIENT)
  perflab_folder(common/git USES common/system)
  perflab_folder(common/output USES common/system LINKS nlohmann_json::nlohmann_json)
endif()

if(PERFLAB_BUILD_SERVER)
  perflab_folder(common/grpc_server USES common/rpc proto/services LINKS gRPC::grpc++_reflection)
  perflab_folder(common/http USES common/rpc LINKS ${CMAKE_DL_LIBS} OpenSSL::SSL PkgConfig::httplib)
  # Only its headers: see http/libcurl.h.
  target_include_directories(perflab_common_http SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
endif()

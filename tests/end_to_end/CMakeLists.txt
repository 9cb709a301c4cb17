add_library(perflab_world STATIC world.cc)
target_link_libraries(perflab_world PUBLIC perflab_test_support nlohmann_json::nlohmann_json)
add_dependencies(perflab_world perflab perflab-agent)

add_library(perflab_fake_hosts STATIC fake_github.cc fake_gitlab.cc fake_host.cc)
target_link_libraries(perflab_fake_hosts PUBLIC perflab_common_grpc_client perflab_world PkgConfig::httplib)
target_compile_options(perflab_fake_hosts PRIVATE -O0)

perflab_test(code_hosts SOURCES filing_test.cc pull_request_test.cc request_test.cc
  DEPENDS perflab_fake_hosts)

perflab_test(end_to_end
  SOURCES access_test.cc failures_test.cc files_test.cc import_test.cc lab_test.cc suites_test.cc
          chaos_test.cc fleet_test.cc sources_test.cc upkeep_test.cc
          gate_test.cc history_test.cc http_test.cc adaptive_test.cc bisect_test.cc
          watch_test.cc builds_test.cc local_test.cc methods_test.cc
          damage_test.cc explain_test.cc isolation_test.cc service_test.cc
          load_machine_test.cc sizes_test.cc release_test.cc
  DEPENDS perflab_fake_hosts perflab_formats_files LibArchive::LibArchive)

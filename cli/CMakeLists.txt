perflab_folder(cli/command_line USES common/output config)
perflab_folder(cli/project
  USES cli/command_line common/git
  LINKS nlohmann_json::nlohmann_json re2::re2)
perflab_folder(cli/result_files USES analyzer/matrix cli/command_line)
perflab_folder(cli/display USES analyzer/html analyzer/release cli/command_line)
perflab_folder(cli/client USES analyzer/experiment cli/display cli/project common/grpc_client)
perflab_folder(cli/commands USES analyzer/evidence cli/client cli/result_files)
# Commands only call the libraries, so optimising them costs build time and gains nothing.
perflab_optimize(perflab_cli_client 1)
perflab_optimize(perflab_cli_commands 1)

if(PERFLAB_BUILD_SERVER)
  perflab_folder(cli/server USES analyzer analyzer/pacing cli/client controller LINKS re2::re2)
  perflab_folder(cli/server_commands USES cli/server)
  perflab_optimize(perflab_cli_server 1)
  perflab_optimize(perflab_cli_server_commands 1)
  target_compile_definitions(perflab_cli_server_commands INTERFACE PERFLAB_SERVER)
endif()

perflab_program(perflab cli COMPONENT client EXCEPT allocator.cc
  USES cli/commands
  SERVER_USES cli/server cli/server_commands)
if(PERFLAB_QUICK_START AND PERFLAB_BUILD_SERVER)
  # A large matrix is millions of small allocations, and takes a seventh longer with glibc's.
  find_library(jemalloc libjemalloc_pic.a REQUIRED)
  target_sources(perflab PRIVATE allocator.cc)
  target_link_libraries(perflab PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,${jemalloc}>)
endif()

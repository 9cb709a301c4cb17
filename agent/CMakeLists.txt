if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "The agent has no implementation of agent/platform.h for ${CMAKE_SYSTEM_NAME}")
endif()

add_executable(perflab-launcher linux/launcher.cc)
target_include_directories(perflab-launcher PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(perflab-launcher PRIVATE ${perflab_warnings} -fno-exceptions -fno-sanitize=all)
target_link_options(perflab-launcher PRIVATE -s -fno-sanitize=all LINKER:--as-needed)
set_target_properties(perflab-launcher PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(launcher_bytes ${PROJECT_BINARY_DIR}/generated/launcher_bytes.cc)
add_custom_command(OUTPUT ${launcher_bytes} DEPENDS perflab-launcher VERBATIM
  COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:perflab-launcher> -DOUTPUT=${launcher_bytes}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_launcher.cmake)
set_source_files_properties(${launcher_bytes} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

perflab_library(agent_work
  SOURCES build_cache.cc doctor.cc host_lock.cc inbox.cc log_filter.cc log_reader.cc outbox.cc
          quiet.cc spool.cc task_runner.cc worker.cc linux/facts.cc linux/job_user.cc
          linux/process_tree.cc linux/vitals.cc ${launcher_bytes}
  DEPENDS perflab_archive perflab_command perflab_system)
perflab_library(agent
  SOURCES agent.cc identity.cc session.cc
  DEPENDS perflab_agent_work perflab_rpc)

add_executable(perflab-agent main.cc)
target_link_libraries(perflab-agent PRIVATE perflab_agent CLI11::CLI11)
# Flag parsing is slow to optimise and quick to run.
target_compile_options(perflab-agent PRIVATE -O0)
install(TARGETS perflab-agent COMPONENT agent)

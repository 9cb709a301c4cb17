if(NOT WIN32)
  add_executable(perflab-launcher machine/posix/launcher.cc)
  target_include_directories(perflab-launcher PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(perflab-launcher PRIVATE ${perflab_warnings} -fno-exceptions -fno-sanitize=all)
  target_link_options(perflab-launcher PRIVATE -s -fno-sanitize=all ${perflab_link_options})
  if(LINUX)
    # A command's peak memory is never less than the launcher's, which a shared C library doubles.
    target_link_options(perflab-launcher PRIVATE -static)
  endif()
  set_target_properties(perflab-launcher PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

  set(launcher_bytes ${PROJECT_BINARY_DIR}/generated/launcher_bytes.cc)
  add_custom_command(OUTPUT ${launcher_bytes} DEPENDS perflab-launcher VERBATIM
    COMMAND ${CMAKE_COMMAND} -DINPUT=$<TARGET_FILE:perflab-launcher> -DOUTPUT=${launcher_bytes}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed_launcher.cmake)
endif()

perflab_folder(agent/machine
  USES common/command common/protocol
  GENERATED ${launcher_bytes}
  EXCEPT posix/launcher.cc)
perflab_folder(agent USES common/rpc)
perflab_folder(agent/tasks
  USES agent/machine common/archive common/rpc
  LINKS Boost::headers OpenSSL::SSL $<$<PLATFORM_ID:Windows>:ws2_32>
        $<$<PLATFORM_ID:Windows>:mswsock>)
perflab_folder(agent/workspaces USES agent/tasks)
perflab_folder(agent/worker USES agent agent/workspaces)

perflab_program(perflab-agent agent/daemon COMPONENT agent USES agent/worker common/grpc_client)

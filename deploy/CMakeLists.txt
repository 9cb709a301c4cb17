if(APPLE)
  install(FILES launchd/perflab.agent.plist
    DESTINATION ${CMAKE_INSTALL_DATADIR}/perflab COMPONENT agent)
elseif(LINUX)
  install(FILES systemd/perflab-agent.service DESTINATION lib/systemd/system COMPONENT agent)
  install(FILES systemd/perflab-agent.conf DESTINATION lib/sysusers.d COMPONENT agent)
endif()
if(PERFLAB_BUILD_SERVER)
  install(FILES systemd/perflab-controller.service systemd/perflab-analyzer.service
    DESTINATION lib/systemd/system COMPONENT client)
  install(FILES systemd/perflab.conf DESTINATION lib/sysusers.d COMPONENT client)
endif()

# Two Debian packages, so that a lab machine needs neither RocksDB nor the client.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_CONTACT "The perflab authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_CLIENT_PACKAGE_NAME perflab)
set(CPACK_DEBIAN_CLIENT_DESCRIPTION "The client commands, the controller and the analyzer.")
set(CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS "git, perflab-agent (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_AGENT_PACKAGE_NAME perflab-agent)
set(CPACK_DEBIAN_AGENT_DESCRIPTION "The agent, which builds and measures on a lab machine.")

install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT client)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT client)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR}-agent COMPONENT agent)

include(CPack)

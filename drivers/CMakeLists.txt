file(GLOB dotnet_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dotnet
  dotnet/*.sh dotnet/path/* dotnet/*/*.cs dotnet/*/*.csproj)
list(TRANSFORM dotnet_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/dotnet/ OUTPUT_VARIABLE dotnet_paths)
set(dotnet_source ${PROJECT_BINARY_DIR}/generated/dotnet_driver.cc)
add_custom_command(OUTPUT ${dotnet_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${dotnet_files}" -DOUTPUT=${dotnet_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_driver.cmake
  DEPENDS ${dotnet_paths} ${PROJECT_SOURCE_DIR}/cmake/embed_driver.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/dotnet)

set(pytest_source ${PROJECT_BINARY_DIR}/generated/pytest_plugin.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pytest/perflab_pytest.py)
file(READ pytest/perflab_pytest.py pytest_plugin)
file(CONFIGURE OUTPUT ${pytest_source} @ONLY CONTENT [[#include "drivers/pytest.h"
const char* perflab::drivers::PytestPlugin() { return R"python(@pytest_plugin@)python"; }
]])

perflab_library(drivers SOURCES ${dotnet_source} ${pytest_source})
set_target_properties(perflab_drivers PROPERTIES UNITY_BUILD OFF)

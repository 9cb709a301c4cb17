file(GLOB dotnet_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dotnet
  dotnet/*.sh dotnet/path/* dotnet/*/*.cs dotnet/*/*.csproj)
list(TRANSFORM dotnet_files PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/dotnet/ OUTPUT_VARIABLE dotnet_paths)
set(dotnet_source ${PROJECT_BINARY_DIR}/generated/dotnet_driver.cc)
add_custom_command(OUTPUT ${dotnet_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DFILES=${dotnet_files}" -DOUTPUT=${dotnet_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_driver.cmake
  DEPENDS ${dotnet_paths} ${PROJECT_SOURCE_DIR}/cmake/embed_driver.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/dotnet)

set(scripts_source ${PROJECT_BINARY_DIR}/generated/driver_scripts.cc)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  pytest/perflab_pytest.py native/profile.sh native/counter_clock.cc native/profile_server.sh
  python/sitecustomize.py)
file(READ pytest/perflab_pytest.py pytest_plugin)
file(READ native/profile.sh profile_script)
file(READ native/counter_clock.cc counter_clock)
file(READ native/profile_server.sh server_script)
file(READ python/sitecustomize.py python_sampler)
file(CONFIGURE OUTPUT ${scripts_source} @ONLY CONTENT [[#include "drivers/scripts.h"
const char* perflab::drivers::PytestPlugin() { return R"driver(@pytest_plugin@)driver"; }
const char* perflab::drivers::ProfileScript() { return R"driver(@profile_script@)driver"; }
const char* perflab::drivers::CounterClock() { return R"driver(@counter_clock@)driver"; }
const char* perflab::drivers::ServerScript() { return R"driver(@server_script@)driver"; }
const char* perflab::drivers::PythonSampler() { return R"driver(@python_sampler@)driver"; }
]])

perflab_folder(drivers GENERATED ${dotnet_source} ${scripts_source})

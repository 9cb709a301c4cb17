set(perflab_warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports impossible overlaps inside std::string at -O2.
  list(APPEND perflab_warnings -Wno-restrict)
endif()

if(PERFLAB_STATIC)
  set(perflab_link_options -static)
elseif(LINUX)
  set(perflab_link_options LINKER:--as-needed,--gc-sections)
endif()

add_library(perflab_options INTERFACE)
target_include_directories(perflab_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(perflab_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${perflab_warnings}>")
target_compile_definitions(perflab_options INTERFACE PERFLAB_VERSION="${PROJECT_VERSION}")
target_link_options(perflab_options INTERFACE ${perflab_link_options})
if(WIN32)
  # Windows 10, and no macros called min, max or ERROR.
  target_compile_definitions(perflab_options INTERFACE
    _WIN32_WINNT=0x0A00 NOGDI NOMINMAX= WIN32_LEAN_AND_MEAN=)
endif()
target_link_libraries(perflab_options INTERFACE absl::statusor absl::strings absl::str_format)

# perflab_library(NAME SOURCES ... DEPENDS ...) defines perflab_NAME.
#
# The default preset compiles and lints each library as one unity file, so that heavy headers are
# parsed once. File-local names must therefore differ within a library.
function(perflab_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;DEPENDS")
  add_library(perflab_${name} STATIC ${arg_SOURCES})
  target_link_libraries(perflab_${name} PUBLIC perflab_options ${arg_DEPENDS})
endfunction()

# perflab_program(NAME COMPONENT ... SOURCES ... DEPENDS ...) defines and installs a program.
function(perflab_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "COMPONENT" "SOURCES;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_DEPENDS} CLI11::CLI11)
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/common/system/windows/program.rc)
  endif()
  install(TARGETS ${name} COMPONENT ${arg_COMPONENT})

  # Only a program that runs here can be asked for its help.
  if(WIN32 OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(page ${PROJECT_BINARY_DIR}/generated/${name}.1)
  add_custom_command(TARGET ${name} POST_BUILD VERBATIM
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${name}> -DOUTPUT=${page}
            -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake)
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${arg_COMPONENT})
  install(FILES ${PROJECT_SOURCE_DIR}/deploy/completion.bash RENAME ${name}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${arg_COMPONENT})
endfunction()

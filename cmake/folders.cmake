# Each source folder is one build target, which declares the folders that it may include.

set(perflab_systems linux macos posix windows)
if(WIN32)
  set(perflab_own_systems windows)
elseif(APPLE)
  set(perflab_own_systems posix macos)
elseif(LINUX)
  set(perflab_own_systems posix linux)
else()
  message(FATAL_ERROR "perflab has no system layer for ${CMAKE_SYSTEM_NAME}")
endif()

# perflab_glob(RESULT FOLDER PATTERN [SUBFOLDER...]) lists the files of a folder and those subfolders.
function(perflab_glob result folder pattern)
  list(TRANSFORM ARGN REPLACE ".+" "${PROJECT_SOURCE_DIR}/${folder}/\\0/${pattern}" OUTPUT_VARIABLE more)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/${pattern} ${more})
  set(${result} ${files} PARENT_SCOPE)
endfunction()

# perflab_sources(RESULT FOLDER [FILE...]) lists what this system compiles of a folder, but for those files.
function(perflab_sources result folder)
  perflab_glob(sources ${folder} *.cc ${perflab_own_systems})
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/${folder}/ OUTPUT_VARIABLE excluded)
  list(REMOVE_ITEM sources "" ${excluded})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Links `target` to the folders that it uses, and has the build refuse an #include of any folder
# that those do not lead to.
function(perflab_use_folders target folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "USES;NOT_BUILT")
  set(allowed ${folder} ${arg_NOT_BUILT})
  foreach(used ${arg_USES})
    string(REPLACE / _ used_target perflab_${used})
    # A folder can use only those before it, so no cycle can be declared.
    if(NOT TARGET ${used_target})
      message(FATAL_ERROR "${folder} uses ${used}, which is not declared before it")
    endif()
    target_link_libraries(${target} PUBLIC ${used_target})
    get_target_property(indirect ${used_target} PERFLAB_ALLOWED_FOLDERS)
    list(APPEND allowed ${indirect})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(${target} PROPERTIES PERFLAB_ALLOWED_FOLDERS "${allowed}")

  list(TRANSFORM allowed REPLACE "/.*" "" OUTPUT_VARIABLE parts)
  list(FILTER parts INCLUDE REGEX "^(agent|analyzer|controller)$")
  list(REMOVE_DUPLICATES parts)
  list(LENGTH parts count)
  if(count GREATER 1 AND NOT folder MATCHES "^cli(/|$)")
    message(FATAL_ERROR "${folder} joins ${parts}, which only cli may put together")
  endif()

  perflab_glob(sources ${folder} *.cc ${perflab_systems})
  perflab_glob(headers ${folder} *.h ${perflab_systems})
  set(script ${PROJECT_SOURCE_DIR}/cmake/check_includes.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.checked)
  add_custom_command(OUTPUT ${stamp} DEPENDS ${script} ${sources} ${headers} VERBATIM
    COMMENT "Checking the includes of ${folder}"
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFOLDER=${folder} "-DALLOWED=${allowed}"
            "-DFILES=${sources};${headers}" -DSTAMP=${stamp} -P ${script})
  target_sources(${target} PRIVATE ${stamp})
endfunction()

# perflab_folder(FOLDER [USES FOLDER...] [LINKS LIBRARY...] [GENERATED FILE...] [EXCEPT FILE...])
#
# Defines the library of every source file in a folder: analyzer/matrix is perflab_analyzer_matrix.
# Most presets compile it as one unity file, so file-local names must differ within a folder.
function(perflab_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS;GENERATED;EXCEPT")
  string(REPLACE / _ target perflab_${folder})
  perflab_sources(sources ${folder} ${arg_EXCEPT})
  set_source_files_properties(${arg_GENERATED} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

  add_library(${target} STATIC ${sources} ${arg_GENERATED})
  # A folder may hold only headers.
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC perflab_options ${arg_LINKS})
  perflab_use_folders(${target} ${folder} USES ${arg_USES})
  perflab_use_precompiled_headers(${target})
endfunction()

# perflab_program(NAME FOLDER COMPONENT ... USES FOLDER... [SERVER_USES FOLDER...] [EXCEPT FILE...])
#
# Defines and installs the program whose main() is in a folder. It links the folders of SERVER_USES
# only in a build with the server.
function(perflab_program name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "COMPONENT" "USES;SERVER_USES;EXCEPT")
  perflab_sources(sources ${folder} ${arg_EXCEPT})
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE CLI11::CLI11)
  if(PERFLAB_BUILD_SERVER)
    perflab_use_folders(${name} ${folder} USES ${arg_USES} ${arg_SERVER_USES})
  else()
    perflab_use_folders(${name} ${folder} USES ${arg_USES} NOT_BUILT ${arg_SERVER_USES})
  endif()
  perflab_use_precompiled_headers(${name})
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/common/system/windows/program.rc)
  endif()
  install(TARGETS ${name} COMPONENT ${arg_COMPONENT})

  # Only a program that runs here can be asked for its help.
  if(WIN32 OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(page ${PROJECT_BINARY_DIR}/generated/${name}.1)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_COMMAND}\"
    \"-DPROGRAM=$<TARGET_FILE:${name}>\" \"-DOUTPUT=${page}\"
    -P \"${PROJECT_SOURCE_DIR}/cmake/man_page.cmake\")" COMPONENT ${arg_COMPONENT})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${arg_COMPONENT})
  install(FILES ${PROJECT_SOURCE_DIR}/deploy/completion.bash RENAME ${name}
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT ${arg_COMPONENT})
endfunction()

# cmake -DROOT=. -DFOLDER=config "-DALLOWED=config;model" "-DFILES=a;b" -DSTAMP=file -P check_includes.cmake
# Fails if one of a folder's files includes a header from a folder that is not allowed.
cmake_minimum_required(VERSION 3.25)
string(REGEX REPLACE "/.*" "" part ${FOLDER})

foreach(file ${FILES})
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "#include \"([^\"]+)\".*" "\\1")
  foreach(header ${includes})
    cmake_path(GET header PARENT_PATH used)
    string(REGEX REPLACE "/(linux|macos|posix|windows)$" "" used "${used}")
    if(header MATCHES "\\.grpc\\.pb\\.h$")
      set(used proto/services)
    elseif(header MATCHES "\\.pb\\.h$")
      set(used proto/messages)
    elseif(NOT EXISTS ${ROOT}/${header})
      continue()  # A library's.
    endif()
    if(NOT used IN_LIST ALLOWED)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${ROOT} OUTPUT_VARIABLE name)
      message(FATAL_ERROR "${name} includes ${header}, but ${FOLDER} does not use ${used}. "
                          "If it should, add that to its USES in ${part}/CMakeLists.txt.")
    endif()
  endforeach()
endforeach()
file(TOUCH ${STAMP})

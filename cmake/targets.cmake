set(perflab_warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 reports impossible overlaps inside std::string at -O2.
  list(APPEND perflab_warnings -Wno-restrict)
endif()

add_library(perflab_options INTERFACE)
target_include_directories(perflab_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(perflab_options INTERFACE ${perflab_warnings})
target_compile_definitions(perflab_options INTERFACE PERFLAB_VERSION="${PROJECT_VERSION}")
target_link_options(perflab_options INTERFACE LINKER:--as-needed)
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

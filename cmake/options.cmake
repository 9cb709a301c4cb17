# perflab_options holds the flags of everything that is built.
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

# perflab_optimize(TARGET LEVEL) sets a lower level for code that gains nothing from a higher one.
function(perflab_optimize target level)
  if(NOT PERFLAB_PRECOMPILE)  # Those builds are not optimised at all.
    target_compile_options(${target} PRIVATE -O${level})
  endif()
endfunction()

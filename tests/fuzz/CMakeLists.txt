# The `fuzz` preset compiles everything with clang, coverage and sanitizers. Each NAME_fuzzer starts
# from corpus/NAME.
foreach(name read harness)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_link_libraries(${name}_fuzzer PRIVATE perflab_formats)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
add_custom_target(fuzzers DEPENDS read_fuzzer harness_fuzzer)

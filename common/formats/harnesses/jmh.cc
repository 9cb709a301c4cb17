// JMH runs what any of its patterns includes, so another pattern could only add to the user's.
// Excluding everything else narrows them.
#include "absl/strings/str_cat.h"
#include "common/formats/harnesses/adapters.h"
#include "common/formats/harnesses/command_line.h"

namespace perflab::formats {
namespace jmh_harness {
namespace {

bool Recognises(absl::string_view command) { return FlagValue(command, {"-rff"}).has_value(); }

Invocation List(absl::string_view /*command*/) { return {{"-l"}}; }

std::vector<std::string> ParseList(absl::string_view output) {
  const size_t heading = output.find("Benchmarks:");
  return NamesInLines(absl::ClippedSubstr(output, heading), DottedNameIn);
}

Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  return {{"-e", absl::StrCat("^(?!", ExactlyOneOf(listed), ").*")}};
}

bool Wanted(absl::string_view glob, absl::string_view listed) {
  return GlobReaches(glob, listed, "(:");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(listed, benchmark, "(: ");
}

}  // namespace
}  // namespace jmh_harness

Adapter JmhAdapter() {
  return {{"jmh", jmh_harness::Recognises, jmh_harness::List, jmh_harness::ParseList,
           jmh_harness::Select, jmh_harness::Wanted, jmh_harness::Produces}};
}

}  // namespace perflab::formats

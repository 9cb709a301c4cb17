// BenchmarkDotNet lists each method once. The program must pass its arguments to BenchmarkSwitcher.
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "common/formats/harnesses/adapters.h"
#include "common/formats/harnesses/command_line.h"

namespace perflab::formats {
namespace benchmarkdotnet_harness {
namespace {

bool Recognises(absl::string_view command) {
  return absl::StrContains(command, "dotnet") && FlagValue(command, {"--exporters"}) &&
         FlagValue(command, {"--artifacts"});
}

// A second --filter cannot narrow the first. Before "--", dotnet's own -f names a framework.
bool CanNarrow(absl::string_view command) {
  const absl::string_view own = absl::StrContains(command, "dotnet run")
                                    ? absl::ClippedSubstr(command, command.find(" -- "))
                                    : command;
  return !FlagValue(command, {"--filter"}) && !FlagValue(own, {"-f"});
}

Invocation List(absl::string_view /*command*/) { return {{"--list", "flat"}}; }

std::vector<std::string> ParseList(absl::string_view output) {
  return NamesInLines(output, DottedNameIn);
}

// Depending on the version, a filter sees a method's name with its arguments or without.
Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  Invocation invocation{{"--filter"}};
  for (const std::string& name : listed) {
    invocation.arguments.push_back(name);
    invocation.arguments.push_back(name + "(*");
  }
  return invocation;
}

// Results put a plus before a nested type, where the list may have a dot.
std::string Dotted(absl::string_view name) { return absl::StrReplaceAll(name, {{"+", "."}}); }

bool Wanted(absl::string_view glob, absl::string_view listed) {
  return GlobReaches(Dotted(glob), Dotted(listed), "(:");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(Dotted(listed), Dotted(benchmark), "(: ");
}

}  // namespace
}  // namespace benchmarkdotnet_harness

Adapter BenchmarkDotNetAdapter() {
  return {{"benchmarkdotnet", benchmarkdotnet_harness::Recognises, benchmarkdotnet_harness::List,
           benchmarkdotnet_harness::ParseList, benchmarkdotnet_harness::Select,
           benchmarkdotnet_harness::Wanted, benchmarkdotnet_harness::Produces},
          benchmarkdotnet_harness::CanNarrow};
}

}  // namespace perflab::formats

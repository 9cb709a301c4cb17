// BenchmarkDotNet lists each method once, and reports it for each set of parameters and each job.
#include "formats/harnesses/benchmarkdotnet.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/harnesses/adapters.h"
#include "formats/harnesses/command_line.h"

namespace perflab::formats {
namespace benchmarkdotnet_harness {
namespace {

bool Recognises(absl::string_view command) {
  return FlagValue(command, {"--exporters"}) && FlagValue(command, {"--artifacts"});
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

// Drops the type arguments that end `name`, which may hold others.
void DropTypeArguments(std::string& name) {
  for (int depth = 0; !name.empty() && (depth > 0 || name.back() == '>'); name.pop_back())
    depth += name.back() == '>' ? 1 : (name.back() == '<' ? -1 : 0);
}

// One spelling for the list's "Space.Outer.G<System.Byte[]>" and a result's
// "Space.Outer+G<Byte[]>". An array of a generic type is "List<System.Int32>[]" in one and
// "List`1[]" in the other.
std::string Plain(absl::string_view name) {
  const absl::string_view parameters = absl::ClippedSubstr(name, name.find_first_of("(:"));
  name.remove_suffix(parameters.size());
  std::string plain;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    const char character = name[at] == '+' ? '.' : name[at];
    depth += character == '<' ? 1 : (character == '>' ? -1 : 0);
    if (depth > 0 && character == '.') {
      plain.erase(plain.find_last_of("< ") + 1);
    } else if (character == '`') {
      while (at + 1 < name.size() && absl::ascii_isdigit(name[at + 1])) ++at;
    } else {
      if (depth > 0 && character == '[') DropTypeArguments(plain);
      plain += character;
    }
  }
  return plain.append(parameters.data(), parameters.size());
}

// Depending on the version, a filter sees a name as it is listed, or as it is reported.
Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  Invocation invocation{{"--filter"}};
  for (const std::string& name : listed) {
    invocation.arguments.push_back(name);
    const std::string reported = Plain(name);
    if (reported != name) invocation.arguments.push_back(reported);
    invocation.arguments.push_back(reported + "(*");
  }
  return invocation;
}

bool Wanted(absl::string_view glob, absl::string_view listed) {
  return GlobReaches(Plain(glob), Plain(listed), "(:");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(Plain(listed), Plain(benchmark), "(: ");
}

// drivers/dotnet ends the log with these lines. In process, it does not know a method's namespace.
std::vector<LoggedOutcome> Mishaps(absl::string_view log, std::span<const std::string> known) {
  std::vector<LoggedOutcome> outcomes_in_log;
  for (absl::string_view line : absl::StrSplit(log, '\n')) {
    if (!absl::ConsumePrefix(&line, "perflab: ")) continue;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(" failed: ", 1));
    if (parts.second.empty()) continue;
    LoggedOutcome& mishap = outcomes_in_log.emplace_back(LoggedOutcome{.cause = std::string(parts.second)});
    const std::string ending = "." + Plain(parts.first);
    for (const std::string& name : known) {
      const std::string method = name.substr(0, name.find_first_of("(:"));
      if (absl::EndsWith("." + Plain(method), ending)) mishap.benchmark = method;
    }
  }
  return outcomes_in_log;
}

// A job that the command chooses, such as Short, has a length of its own.
std::vector<TimingFlag> Flags(absl::Duration length, bool /*cpu_time*/) {
  return {{{"--iterationTime", "--job", "-j", "--invocationCount", "--runOncePerIteration",
            "--strategy"},
           InMilliseconds(length),
           true},
          {{"--warmupCount", "--minWarmupCount", "--maxWarmupCount"}, "8"},
          {{"--iterationCount", "--minIterationCount", "--maxIterationCount"}, "5"}};
}

constexpr Timing kTiming = {.lengths = {.shortest = absl::Milliseconds(25),
                                        .steady = absl::Milliseconds(100),
                                        .check = absl::Milliseconds(100),
                                        .longest = absl::Milliseconds(400)},
                            .flags = Flags,
                            .lengths_spent = 30,
                            .start = absl::Seconds(2)};

}  // namespace
}  // namespace benchmarkdotnet_harness

Adapter BenchmarkDotNetAdapter() {
  return {{.format = kBenchmarkDotNet,
           .recognises = benchmarkdotnet_harness::Recognises,
           .list = benchmarkdotnet_harness::List,
           .parse_list = benchmarkdotnet_harness::ParseList,
           .select = benchmarkdotnet_harness::Select,
           .matches_glob = benchmarkdotnet_harness::Wanted,
           .produces = benchmarkdotnet_harness::Produces,
           .listing_advice = "have its program pass on its arguments, as in "
                             "BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(args)",
           .outcomes_in_log = benchmarkdotnet_harness::Mishaps,
           .timing = &benchmarkdotnet_harness::kTiming},
          benchmarkdotnet_harness::CanNarrow};
}

}  // namespace perflab::formats

// BenchmarkDotNet lists each method once, and reports it for each set of parameters and each job.
#include "formats/harnesses/benchmarkdotnet.h"

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "formats/harnesses/command_line.h"
#include "formats/harnesses/harness.h"
#include "formats/harnesses/listed_names.h"
#include "formats/harnesses/timing.h"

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

// 1 if it opens type arguments, -1 if it closes them, and else 0.
int NestingChange(char character) {
  if (character == '<') return 1;
  return character == '>' ? -1 : 0;
}

// Drops the type arguments that end `name`, which may hold others.
void DropTypeArguments(std::string& name) {
  for (int depth = 0; !name.empty() && (depth > 0 || name.back() == '>'); name.pop_back())
    depth -= NestingChange(name.back());
}

// One spelling for the list's "Space.Outer.G<System.Byte[]>" and a result's
// "Space.Outer+G<Byte[]>". An array of a generic type is "List<System.Int32>[]" in one and
// "List`1[]" in the other.
std::string CanonicalName(absl::string_view name) {
  const absl::string_view parameters = absl::ClippedSubstr(name, name.find_first_of("(:"));
  name.remove_suffix(parameters.size());
  std::string canonical;
  int depth = 0;
  for (size_t at = 0; at < name.size(); ++at) {
    const char character = name[at] == '+' ? '.' : name[at];
    depth += NestingChange(character);
    if (depth > 0 && character == '.') {
      canonical.erase(canonical.find_last_of("< ") + 1);
    } else if (character == '`') {
      while (at + 1 < name.size() && absl::ascii_isdigit(name[at + 1])) ++at;
    } else {
      if (depth > 0 && character == '[') DropTypeArguments(canonical);
      canonical += character;
    }
  }
  return canonical.append(parameters.data(), parameters.size());
}

// Depending on the version, a filter sees a name as it is listed, or as it is reported.
Invocation Select(absl::string_view /*command*/, std::span<const std::string> listed) {
  Invocation invocation{{"--filter"}};
  for (const std::string& name : listed) {
    invocation.arguments.push_back(name);
    const std::string reported = CanonicalName(name);
    if (reported != name) invocation.arguments.push_back(reported);
    invocation.arguments.push_back(reported + "(*");
  }
  return invocation;
}

bool MatchesGlob(absl::string_view glob, absl::string_view listed) {
  return GlobMayMatch(CanonicalName(glob), CanonicalName(listed), "(:");
}

bool Produces(absl::string_view listed, absl::string_view benchmark) {
  return IsNameOrVariant(CanonicalName(listed), CanonicalName(benchmark), "(: ");
}

// drivers/dotnet ends the log with these lines. In process, it does not know a method's namespace.
std::vector<LoggedOutcome> OutcomesInLog(absl::string_view log,
                                         std::span<const std::string> known) {
  std::vector<LoggedOutcome> outcomes;
  for (absl::string_view line : absl::StrSplit(log, '\n')) {
    if (!absl::ConsumePrefix(&line, "perflab: ")) continue;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(" failed: ", 1));
    const auto [failed_name, cause] = parts;
    if (cause.empty()) continue;
    LoggedOutcome& failure = outcomes.emplace_back(LoggedOutcome{.cause = std::string(cause)});
    const std::string ending = "." + CanonicalName(failed_name);
    for (const std::string& name : known) {
      const std::string method = name.substr(0, name.find_first_of("(:"));
      if (absl::EndsWith("." + CanonicalName(method), ending)) failure.benchmark = method;
    }
  }
  return outcomes;
}

// A job that the command chooses, such as Short, has a length of its own.
std::vector<TimingFlag> TimingFlags(absl::Duration length, bool /*cpu_time*/) {
  return {{{"--iterationTime", "--job", "-j", "--invocationCount", "--runOncePerIteration",
            "--strategy"},
           InMilliseconds(length),
           /*sets_length=*/true},
          {{"--warmupCount", "--minWarmupCount", "--maxWarmupCount"}, "8"},
          {{"--iterationCount", "--minIterationCount", "--maxIterationCount"}, "5"}};
}

constexpr Timing kTiming = {.lengths = {.shortest = absl::Milliseconds(25),
                                        .steady = absl::Milliseconds(100),
                                        .check = absl::Milliseconds(100),
                                        .longest = absl::Milliseconds(400)},
                            .flags = TimingFlags,
                            .lengths_spent = 30,
                            .start = absl::Seconds(2)};

}  // namespace
}  // namespace benchmarkdotnet_harness

Harness BenchmarkDotNetHarness() {
  return {.format = kBenchmarkDotNet,
          .recognises = benchmarkdotnet_harness::Recognises,
          .can_narrow = benchmarkdotnet_harness::CanNarrow,
          .list = benchmarkdotnet_harness::List,
          .parse_list = benchmarkdotnet_harness::ParseList,
          .select = benchmarkdotnet_harness::Select,
          .matches_glob = benchmarkdotnet_harness::MatchesGlob,
          .produces = benchmarkdotnet_harness::Produces,
          .listing_advice =
              "have its program pass on its arguments, as in "
              "BenchmarkSwitcher.FromAssembly(typeof(Program).Assembly).Run(args)",
          .outcomes_in_log = benchmarkdotnet_harness::OutcomesInLog,
          .timing = &benchmarkdotnet_harness::kTiming};
}

}  // namespace perflab::formats

#include "formats/profiles/sampling_profilers.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/time.h"
#include "common/text/escape.h"
#include "formats/profiles/function_names.h"
#include "formats/syntax/regex.h"

namespace perflab::profiles {
namespace {

using formats::Match;
using formats::Search;

struct Sample {
  std::vector<CodeLocation> frames;  // The innermost first.
  double time_ns = 0;
  bool waits = false;
};

// A sample outside the benchmark's thread counts only if `keeps_other` says so, or none is inside.
void AddSamples(const std::vector<Sample>& samples, bool (*keeps_other)(const Stack&),
                Profile& profile) {
  struct TrimmedSample {
    const Sample* sample;
    Stack stack;
    bool inside;  // The benchmark's thread.
  };
  std::vector<TrimmedSample> trimmed;
  for (const Sample& sample : samples) {
    Stack stack;
    for (const CodeLocation& frame : std::views::reverse(sample.frames))
      stack.push_back(frame.function);
    if (stack.empty() || IsHarnessWork(stack)) continue;
    const bool inside = TrimToBenchmark(stack);
    trimmed.push_back({&sample, std::move(stack), inside});
  }
  const bool any_inside = std::ranges::any_of(trimmed, &TrimmedSample::inside);
  for (const auto& [sample, stack, inside] : trimmed) {
    if (any_inside && !inside && !keeps_other(stack)) continue;
    Costs costs;
    costs[kTimeNs] = sample->time_ns;
    costs[kWaitingNs] = sample->waits ? sample->time_ns : 0;
    profile.stacks[stack] += costs;
    const std::string& owner = profile.InnermostUserFunction(stack);
    if (!profile.IsLibrary(owner))
      profile.locations[*std::ranges::find(sample->frames, owner, &CodeLocation::function)] +=
          costs;
  }
}

uint32_t LineNumber(absl::string_view digits) {
  uint32_t line = 0;
  return absl::SimpleAtoi(digits, &line) ? line : 0;
}

// A function of Node.js or .NET, by a name that is the same in every build and at every tier.
CodeLocation AddJitFunction(absl::string_view symbol, Profile& profile) {
  static const RE2 javascript(R"(\w+:[*~^+]?'?(.*?) ?(\S*?([^/\s]+)):(\d+):\d+)");
  static const RE2 dotnet(R"((?:.*? )?\[([^\]]+)\] (.*?)(?:\[\w+\])?)");
  std::array<absl::string_view, 4> parts;
  CodeLocation location{std::string(symbol)};
  bool library = true;
  auto& [name, path, file_name, line] = parts;
  if (Match(symbol, javascript, name, path, file_name, line)) {
    location = {absl::StrCat(name.empty() ? "anonymous" : name, " in ", file_name),
                std::string(path), LineNumber(line)};
    library = absl::StartsWith(path, "node:") || absl::StrContains(path, "/node_modules/");
  } else if (absl::string_view assembly; Match(symbol, dotnet, assembly, name)) {
    location.function = std::string(name);
    library = absl::StartsWith(assembly, "System.") || absl::StartsWith(assembly, "Microsoft.");
  }
  profile.functions[location.function].library = library;
  return location;
}

// "3.10 ms", "1.22s".
double Nanoseconds(absl::string_view written) {
  absl::Duration time;
  const bool read = absl::ParseDuration(absl::StrReplaceAll(written, {{" ", ""}}), &time);
  return read && time < absl::InfiniteDuration() ? std::max(0.0, absl::ToDoubleNanoseconds(time))
                                                 : 0;
}

}  // namespace

Profile ReadPerfScript(absl::string_view text) {
  static const RE2 frame(R"(\s+[0-9a-f]+ (.+?)(?:\+0x([0-9a-f]+))? \((.*)\))");
  constexpr double kPeriodNs = 1e6;
  constexpr const char* kKernel = "the kernel";
  Profile profile{.addresses_are_offsets = true};
  std::vector<Sample> samples;
  const std::string valid = text::ValidUtf8(text);
  for (const absl::string_view line : absl::StrSplit(valid, '\n', absl::SkipWhitespace())) {
    absl::string_view symbol;
    absl::string_view offset;
    absl::string_view object;
    if (line.front() != '\t') {
      samples.push_back({.time_ns = kPeriodNs});
    } else if (!samples.empty() && Match(line, frame, symbol, offset, object) &&
               object != "[unknown]") {
      if (symbol != "[unknown]" && absl::StartsWith(object, "/tmp/perf-")) {
        samples.back().frames.push_back(AddJitFunction(symbol, profile));
        continue;
      }
      if (object == "[kernel.kallsyms]") {
        if (samples.back().frames.empty()) samples.back().frames.push_back({kKernel});
        profile.functions[kKernel].library = true;
        continue;
      }
      const std::string own(symbol == "[unknown]" ? "" : symbol);
      CodeLocation& location =
          samples.back().frames.emplace_back(own.empty() ? UnnamedCodeIn(object) : Demangled(own));
      if (!absl::SimpleHexAtoi(offset, &location.address)) location.address = 0;
      if (!profile.functions.contains(location.function)) {
        profile.functions[location.function] = {own, std::string(object),
                                                IsLibraryCode(location.function, object, "")};
      }
    }
  }
  // Unwinding often stops short, so a sample is not judged by whether it reaches the harness.
  AddSamples(samples, [](const Stack&) { return true; }, profile);
  profile.samples = profile.Total()[kTimeNs] / kPeriodNs;
  return profile;
}

Profile ReadGoTraces(absl::string_view text) {
  static const RE2 heading(R"(Duration: ([0-9.]+\w+),)");
  static const RE2 frame(R"(\s*(?:([0-9.]+ms)\s+)?(\S+) (.+):(\d+)(?: \(inline\))?\s*)");
  constexpr double kPeriodNs = 1e7;
  Profile profile;
  std::vector<Sample> samples;
  const std::string valid = text::ValidUtf8(text);
  // The standard library lies wherever the runtime does.
  static const RE2 runtime(R"(\s(?:runtime|testing)\.\S+ (.*/src/)(?:runtime|testing)/\w+\.go:)");
  absl::string_view root = "\n";
  Search(valid, runtime, root);
  for (const absl::string_view line : absl::StrSplit(valid, '\n')) {
    absl::string_view time;
    absl::string_view function;
    absl::string_view file;
    absl::string_view number;
    if (!Match(line, frame, time, function, file, number)) continue;
    if (!time.empty()) samples.push_back({.time_ns = Nanoseconds(time)});
    if (samples.empty()) continue;
    samples.back().frames.push_back({std::string(function), std::string(file), LineNumber(number)});
    profile.functions[std::string(function)].library =
        absl::StartsWith(file, root) || IsLibraryCode(function, "", file);
  }
  AddSamples(
      samples, [](const Stack& stack) { return std::ranges::any_of(stack, IsAllocator); }, profile);
  profile.samples = profile.Total()[kTimeNs] / kPeriodNs;

  // It samples no goroutine that waits, and takes a fifth of a second to stop.
  absl::string_view duration;
  Search(valid, heading, duration);
  const double busy = profile.Total()[kTimeNs];
  if (const double idle = Nanoseconds(duration) - busy; idle > Nanoseconds(duration) / 3) {
    Costs& waiting = profile.stacks[{kOffProcessor}];
    waiting[kTimeNs] = waiting[kWaitingNs] = idle;
    profile.samples += idle / kPeriodNs;
  }
  return profile;
}

Profile ReadFlightRecording(absl::string_view text) {
  static const RE2 frame(R"(\s+(([\w.$]+)\.[^.(]+)\(.*\)(?: line: (\d+))?\s*)");
  static const RE2 duration(R"(\s+duration = (.+?)\s*)");
  static const RE2 whole(R"(Duration: (\d+ s))");
  Profile profile;
  std::vector<Sample> samples;
  const std::string valid = text::ValidUtf8(text);
  for (const absl::string_view line : absl::StrSplit(valid, '\n')) {
    absl::string_view method;
    absl::string_view type;
    absl::string_view number;
    if (absl::StartsWith(line, "jdk.")) {
      samples.push_back({.waits = !absl::StartsWith(line, "jdk.ExecutionSample")});
    } else if (!samples.empty() && Match(line, duration, number)) {
      samples.back().time_ns = Nanoseconds(number);
    } else if (!samples.empty() && Match(line, frame, method, type, number)) {
      const std::string file = absl::StrReplaceAll(type.substr(0, type.find('$')), {{".", "/"}});
      samples.back().frames.push_back({std::string(method), file + ".java", LineNumber(number)});
      profile.functions[std::string(method)].library =
          IsLibraryCode(method, "", "") || absl::StrContains(method, "_jmhTest");
    }
  }
  std::erase_if(samples, [](const Sample& one) {
    return std::ranges::none_of(one.frames, [](const CodeLocation& location) {
      return absl::StrContains(location.function, "_jmhStub");
    });
  });
  // The recorder keeps to no period, so the samples share whatever time was not spent waiting.
  absl::string_view recorded;
  Search(valid, whole, recorded);
  double busy = Nanoseconds(recorded);
  for (const Sample& sample : samples) busy -= sample.time_ns;
  const auto running = static_cast<double>(std::ranges::count(samples, false, &Sample::waits));
  for (Sample& sample : samples) {
    if (!sample.waits) sample.time_ns = std::max(busy / running, 1e6);
  }
  AddSamples(samples, [](const Stack&) { return false; }, profile);
  profile.samples = static_cast<double>(samples.size());
  return profile;
}

}  // namespace perflab::profiles

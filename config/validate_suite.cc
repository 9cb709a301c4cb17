#include "config/validate_suite.h"

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/command/placeholders.h"
#include "common/command/ready_url.h"
#include "common/status/status.h"
#include "common/text/escape.h"
#include "common/text/suggest.h"
#include "config/machine_selector.h"
#include "config/split_suites.h"
#include "config/validate.h"
#include "formats/files/read.h"
#include "formats/harnesses/benchmarkdotnet.h"
#include "formats/harnesses/harness.h"

namespace perflab::config {
namespace {

constexpr int kMostSizes = 1000;
constexpr uint32_t kLargestBatch = 200;
constexpr int64_t kLongestTimeoutSeconds = int64_t{7} * 24 * 3600;

struct OptionalKey {
  const char* name;
  bool is_given;
};

// The name of the first that is given, or null.
const char* FirstGiven(std::initializer_list<OptionalKey> keys) {
  const auto* given = std::ranges::find(keys, true, &OptionalKey::is_given);
  return given == keys.end() ? nullptr : given->name;
}

absl::Status CheckLoadOn(const v1::Suite& suite) {
  if (suite.load_on().empty()) return absl::OkStatus();
  RETURN_IF_ERROR(WithContext("\"load_on\"", MachineSelector::Parse(suite.load_on()).status()));
  const bool in_env = std::ranges::any_of(
      suite.env(), [](const auto& entry) { return absl::StrContains(entry.second, "{host}"); });
  for (const auto& [os, run] : suite.run().by_os()) {
    if (in_env || command::UsesPlaceholder(run, "host")) continue;
    return BadInput(
        R"(with "load_on", "run" must name the server as {host}, in place of 127.0.0.1)");
  }
  return absl::OkStatus();
}

absl::Status CheckSizedPath(const std::string& path) {
  const std::vector<absl::string_view> parts = absl::StrSplit(path, absl::ByAnyChar("/\\"));
  if (!parts.front().empty() && !absl::EndsWith(parts.front(), ":") &&
      std::ranges::count(parts, "..") == 0 && text::Printable(path) == path)
    return absl::OkStatus();
  return BadInput("\"sizes\" has ", text::Quoted(path),
                  R"(; it takes paths within the checkout, such as "build/server")");
}

absl::Status CheckServer(const v1::Suite& suite) {
  if (!HasServer(suite)) {
    const char* key = FirstGiven({{"ready", !suite.ready().empty()},
                                  {"ready_timeout", suite.has_ready_timeout()},
                                  {"warm_up", suite.has_warm_up()},
                                  {"max_errors", suite.max_errors() != 0},
                                  {"load_on", !suite.load_on().empty()}});
    return key == nullptr ? absl::OkStatus()
                          : BadInput("\"", key, R"(" is for a suite that has a "server")");
  }
  if (!HasRun(suite)) {
    return BadInput(R"(a "server" needs its load as "run", such as )",
                    R"(run = "wrk -d1s --latency http://127.0.0.1:{port}/")");
  }
  if (suite.ready().empty()) {
    return BadInput(R"("ready" is missing; add a URL that answers once the server can take load, )",
                    R"(such as ready = "http://127.0.0.1:{port}/health")");
  }
  if (suite.measure() == v1::MEASURE_INSTRUCTIONS)
    return BadInput(R"(a server's instructions cannot be counted; leave out "measure")");
  if (!(suite.max_errors() >= 0 && suite.max_errors() < 1))
    return BadInput("\"max_errors\" must be at least 0% and under 100%");
  RETURN_IF_ERROR(command::ReadyUrl::Parse(suite.ready(), /*port=*/1).status());
  return CheckLoadOn(suite);
}

absl::Status CheckBuildMeasures(const v1::Suite& suite) {
  if (suite.build_time() && suite.build().by_os().empty())
    return BadInput(R"("build_time" needs a "build" command)");
  if (suite.sizes_size() > kMostSizes)
    return BadInput("\"sizes\" may have at most ", kMostSizes, " paths; name a folder, or use *");
  std::set<std::string> seen;
  for (const std::string& path : suite.sizes()) {
    RETURN_IF_ERROR(CheckSizedPath(path));
    if (!seen.insert(path).second) return BadInput("\"sizes\" has ", text::Quoted(path), " twice");
  }
  if (HasRun(suite)) return absl::OkStatus();
  if (suite.sizes().empty() && !suite.build_time())
    return BadInput(R"("run" is missing; add one such as run = "./bench {output}")");
  const char* key = FirstGiven({{"setup", !suite.setup().by_os().empty()},
                                {"list", !suite.list().by_os().empty()},
                                {"pattern", !suite.pattern().empty()},
                                {"format", !suite.format().empty()},
                                {"runtime", !suite.runtime().empty()},
                                {"measure", suite.measure() == v1::MEASURE_INSTRUCTIONS}});
  return key == nullptr ? absl::OkStatus()
                        : BadInput("\"", key, R"(" is for a suite that has a "run")");
}

absl::Status CheckCommand(absl::string_view key, const v1::OsCommand& by_os) {
  for (const auto& [os, command] : by_os.by_os()) {
    const std::string text = command::TextOf(command);
    if (absl::StripAsciiWhitespace(text).empty()) return BadInput("\"", key, "\" is empty");
    if (absl::StrContains(text, '\0')) return BadInput("\"", key, "\" holds a NUL character");
  }
  return absl::OkStatus();
}

absl::Status CheckTimeout(absl::string_view key, const google::protobuf::Duration& timeout) {
  if (timeout.seconds() < 0 || timeout.nanos() < 0 || timeout.seconds() > kLongestTimeoutSeconds) {
    return BadInput("\"", key, "\" must be more than zero and at most 7 days");
  }
  return absl::OkStatus();
}

absl::Status CheckListing(const v1::Suite& suite) {
  if (suite.batch() > kLargestBatch) {
    return BadInput("\"batch\" may be at most ", kLargestBatch,
                    "; write batch = \"all\" to launch the suite whole");
  }
  const bool lists = !suite.list().by_os().empty();
  if (lists && suite.batch() == 0) return BadInput(R"("list" has no use with batch = "all")");
  if (suite.format() == kCommandFormat && suite.batch() > 1) {
    return BadInput("a timed command is one benchmark, so \"batch\" must be 1");
  }
  for (const auto& [os, run] : suite.run().by_os()) {
    if (lists && !command::UsesPlaceholder(run, "benchmark")) {
      return BadInput(R"(with "list", "run" must say where a name goes, with {benchmark})");
    }
    if (!lists && command::UsesPlaceholder(run, "benchmark")) {
      return BadInput("{benchmark} needs a \"list\" command that prints one name a line");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckSuite(const v1::Suite& suite) {
  RETURN_IF_ERROR(CheckName("suite", suite.name()));
  RETURN_IF_ERROR(CheckServer(suite));
  RETURN_IF_ERROR(CheckBuildMeasures(suite));
  RETURN_IF_ERROR(CheckCommand("fetch", suite.fetch()));
  RETURN_IF_ERROR(CheckCommand("build", suite.build()));
  RETURN_IF_ERROR(CheckCommand("setup", suite.setup()));
  RETURN_IF_ERROR(CheckCommand("list", suite.list()));
  RETURN_IF_ERROR(CheckCommand("run", suite.run()));
  RETURN_IF_ERROR(CheckCommand("server", suite.server()));
  RETURN_IF_ERROR(CheckCommand("trace", suite.trace()));
  RETURN_IF_ERROR(CheckCommand("disassemble", suite.disassemble()));
  if (!suite.secrets().empty() && suite.fetch().by_os().empty()) {
    return BadInput("secrets reach only a suite's fetch command, and this one has none");
  }
  RETURN_IF_ERROR(CheckEnvironment(suite.env()));
  RETURN_IF_ERROR(CheckTimeout("timeout", suite.timeout()));
  RETURN_IF_ERROR(CheckTimeout("build_timeout", suite.build_timeout()));
  RETURN_IF_ERROR(CheckTimeout("ready_timeout", suite.ready_timeout()));
  RETURN_IF_ERROR(CheckTimeout("warm_up", suite.warm_up()));
  std::vector<std::string> known = formats::FormatNames();
  known.insert(known.end(), {std::string(kCommandFormat), std::string(formats::kPatternFormat)});
  if (!suite.format().empty() && std::ranges::find(known, suite.format()) == known.end()) {
    return BadInput("unknown format ", text::Quoted(suite.format()), "; ",
                    text::Suggest(suite.format(), known));
  }
  RETURN_IF_ERROR(formats::CheckPattern(suite.format(), suite.pattern()));
  RETURN_IF_ERROR(CheckRuntime(suite.runtime(), IsBenchmarkDotNet(suite)));
  return CheckListing(suite);
}

absl::Status CheckEnvironment(const google::protobuf::Map<std::string, std::string>& env) {
  for (const auto& [name, value] : env) {
    if (name.empty() || absl::StrContains(name, '=') || absl::StrContains(name + value, '\0')) {
      return BadInput(text::Quoted(name), " cannot be an environment variable");
    }
  }
  return absl::OkStatus();
}

bool IsBenchmarkDotNet(const v1::Suite& suite) {
  return HasRun(suite) && std::ranges::all_of(suite.run().by_os(), [&](const auto& run) {
           return formats::FormatOfSuite(suite.format(), command::TextOf(run.second)) ==
                  formats::kBenchmarkDotNet;
         });
}

absl::Status CheckRuntime(const std::string& runtime, bool is_used) {
  if (absl::StrContains(runtime, '\0')) return BadInput("\"runtime\" holds a NUL character");
  if (runtime.empty() || is_used) return absl::OkStatus();
  return BadInput(R"("runtime" is for a BenchmarkDotNet suite: one whose "run" has )",
                  R"(--exporters json --artifacts {output}, or with format = "benchmarkdotnet")");
}

}  // namespace perflab::config

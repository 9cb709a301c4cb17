#include "config/validate_suite.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "common/command/ready_url.h"
#include "config/machine_selector.h"
#include "config/split_suites.h"
#include "common/status/status.h"
#include "common/text/escape.h"

namespace perflab::config {
namespace {

constexpr int kMostSizes = 1000;

// The first of these keys that is given.
const char* FirstGiven(std::initializer_list<std::pair<const char*, bool>> keys) {
  const auto* given = std::ranges::find(keys, true, &std::pair<const char*, bool>::second);
  return given == keys.end() ? nullptr : given->first;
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

}  // namespace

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

}  // namespace perflab::config
